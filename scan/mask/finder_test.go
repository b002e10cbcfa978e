package mask

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func find(t *testing.T, f *Finder, r io.Reader) string {
	t.Helper()
	var places []string
	if err := f.Find(r, func(name string, line int) { places = append(places, fmt.Sprint(name, ":", line)) }); err != nil {
		t.Error(err)
	}
	return strings.Join(places, " ")
}

func TestFind(t *testing.T) {
	f := NewFinder(append([]Secret{{Name: "COPY", Value: apiKey}, {Name: "PASSWORD", Value: "FAKEpw9/x7Qz"}}, samples...))
	var all sync.WaitGroup
	for _, c := range []struct{ name, text, want string }{
		{"every name once a line", "\n" + apiKey + " " + apiKey + "\r\n\n" + apiKey, "COPY:2 KEY:2 COPY:4 KEY:4"},
		{"a value inside another", databaseURL, "DB:1 PASSWORD:1"},
		{"a key in a transcript", "\n" + quoteJSON(quoteJSON(pemKey)), "PEM:2"},
		{"a key without armour", "\n\n" + pemBody, "PEM:3"},
		{"across chunks", strings.Repeat("\n", chunkSize-9) + apiKey, fmt.Sprintf("COPY:%d KEY:%[1]d", chunkSize-8)},
		{"too few digits", "471108\npin=471108", ""},
		{"fragments", apiKey[1:] + " " + apiKey[:len(apiKey)-1] + " " + pemBody[:63] + " NMoSfm76oq== FAKE-c5", ""},
		{"public parts", "db.internal.example.com:5432/orders_production -----BEGIN PRIVATE KEY-----", ""},
		{"nothing", "", ""},
	} {
		all.Go(func() {
			if got := find(t, f, strings.NewReader(c.text)); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		})
	}
	all.Wait()
}

func TestFindReportsWhatCameBeforeAnError(t *testing.T) {
	found := 0
	err := NewFinder(samples).Find(io.MultiReader(strings.NewReader(apiKey), iotest.ErrReader(io.ErrUnexpectedEOF)), func(string, int) { found++ })
	if !errors.Is(err, io.ErrUnexpectedEOF) || found != 1 {
		t.Errorf("found %d, error %v", found, err)
	}
}

// repeated reads as unit, over and over, up to size bytes.
func repeated(unit string, size int) io.Reader {
	block := strings.Repeat(unit, 1<<16/len(unit)+1)
	readers := make([]io.Reader, size/len(block))
	for i := range readers {
		readers[i] = strings.NewReader(block)
	}
	return struct{ io.Reader }{io.MultiReader(readers...)}
}

func TestMemoryIsFlat(t *testing.T) {
	f, m := NewFinder(samples), New(samples)
	for _, unit := range []string{"one long line ", "\x00", "\x1b[0m", "\n", `\`, apiKey[:15]} {
		stream := func() io.Reader {
			return io.MultiReader(strings.NewReader(apiKey[:9]), repeated(unit, rounds(32<<20)), strings.NewReader(" "+apiKey))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		w := m.NewWriter(io.Discard)
		if _, err := w.ReadFrom(stream()); err != nil || w.Close() != nil || len(w.Names()) != 1 {
			t.Errorf("%q: masked %v, error %v", unit, w.Names(), err)
		}
		if got := find(t, f, stream()); !strings.HasPrefix(got, "KEY:") {
			t.Errorf("%q: found %q", unit, got)
		}
		runtime.ReadMemStats(&after)
		if grown := after.TotalAlloc - before.TotalAlloc; grown > 24<<20 {
			t.Errorf("%q: allocated %d bytes", unit, grown)
		}
	}
}

func TestEachMasksAsAFinderDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range rounds(40) {
		secrets := append([]Secret{{Name: "A", Value: randomSecret(rng)}, {Name: "B", Value: randomSecret(rng)}}, samples...)
		finder := NewFinder(secrets)
		for _, p := range printings() {
			texts := []string{"", "a " + p.print(secrets[rng.IntN(len(secrets))].Value) + "\n", "nothing"}
			masked, names := Each(secrets, texts)
			if want := finder.Mask(texts[1]); !slices.Equal(masked, []string{"", want, "nothing"}) || (len(names) > 0) != (want != texts[1]) {
				t.Fatalf("%s: got %q and %v, want %q", p.name, masked, names, want)
			}
		}
	}
	if masked, _ := Each(samples, []string{strings.Repeat(" ", maxSieved) + apiKey}); strings.Contains(masked[0], apiKey) {
		t.Error("a long text is not masked")
	}
}
