package mask

import (
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A screen is a destination that the Writer's timer may write to.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func TestOnlyAPossibleStartIsHeld(t *testing.T) {
	for _, c := range []struct{ name, written, atOnce, afterPause string }{
		{"prompt", "Password: ", "Password: ", "Password: "},
		{"coloured prompt", "\x1b[1m> \x1b[0m", "\x1b[1m> \x1b[0m", "\x1b[1m> \x1b[0m"},
		{"line", "all done.\r\n", "all done.\r\n", "all done.\r\n"},
		{"progress", "\r 50%", "\r ", "\r 50%"},
		{"five characters", "key: sk_te", "key: ", "key: sk_te"},
		{"six characters", "key: sk_tes", "key: ", "key: "},
		{"half of a short secret", "pin: 47", "pin: ", "pin: 47"},
		{"most of a short secret", "pin: 471", "pin: ", "pin: "},
		{"a word that may go on", "pin: 4711", "pin: ", "pin: "},
		{"a secret that starts a longer one", "pin: 4711 ", "pin: ", "pin: "},
		{"a word that a line break ends", "pin: 0815\n", "pin: [redacted:CODE]", "pin: [redacted:CODE]\n"},
		{"inside a word", "x_471", "x_", "x_471"},
		{"a whole secret", "key: " + apiKey + ".", "key: [redacted:KEY].", "key: [redacted:KEY]."},
		{"a line that ends like the start of a URL", "waiting for postgres\n", "waiting for ", "waiting for postgres\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			w := New([]Secret{{Name: "KEY", Value: apiKey}, {Name: "PIN", Value: "4711"}, {Name: "CODE", Value: "0815"}, {Name: "PHRASE", Value: "4711 FAKE phrase"}, {Name: "DB", Value: databaseURL}}).NewWriter(&out)
			defer w.Close()
			_, _ = w.Write([]byte(c.written))
			if got := out.String(); !strings.HasPrefix(got, c.atOnce) || !strings.HasPrefix(c.afterPause, got) {
				t.Errorf("%s: at once %q, want %q", c.name, got, c.atOnce)
			}
			time.Sleep(2 * idleDelay)
			if got := out.String(); got != c.afterPause {
				t.Errorf("%s: after a pause %q, want %q", c.name, got, c.afterPause)
			}
		})
	}
}

func TestMatchingGoesOnAcrossPauses(t *testing.T) {
	for _, c := range []struct{ typed, want string }{
		{apiKey, "sk_te[redacted:KEY]"},
		{"4711", "47[redacted:PIN]"},
		{"nFAKE-pw42", "nFAKE[redacted:MID]"},
		{"%73%6B%5F%74%65%73%74" + apiKey[7:], "%73%6B%5F%74%65%7[redacted:KEY]"},
		{base64.StdEncoding.EncodeToString([]byte(apiKey)), "c2tfd[redacted:KEY]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			w := New(samples).NewWriter(&out)
			for _, b := range []byte("> " + c.typed + " <") {
				_, _ = w.Write([]byte{b})
				time.Sleep(time.Second)
			}
			if want := "> " + c.want + " <"; w.Close() != nil || out.String() != want {
				t.Errorf("got %q, want %q", out.String(), want)
			}
		})
	}
}

func TestAPauseAnywhereShowsAtMostFiveCharacters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New(samples)
		for _, s := range samples {
			value := strings.TrimSpace(s.Value)
			for cut := range len(value) {
				var out screen
				w := m.NewWriter(&out)
				_, _ = w.Write([]byte(value[:cut]))
				time.Sleep(time.Second)
				_, _ = w.Write([]byte(value[cut:]))
				_ = w.Close()
				shown, ok := strings.CutSuffix(out.String(), Marker(s.Name))
				if !ok || len(shown) > min(maxIdleRelease, len(value)/2) {
					t.Errorf("%s with a pause at %d: %q", s.Name, cut, out.String())
				}
			}
		}
	})
}

func TestManySecrets(t *testing.T) {
	secrets := benchSecrets(rounds(10000))
	rng := rand.New(rand.NewPCG(13, 14))
	var text, want strings.Builder
	for i, s := range secrets {
		text.WriteString(s.Value + " and\n")
		want.WriteString(Marker(s.Name) + " and\n")
		if i%100 == 0 {
			text.WriteString(base64.StdEncoding.EncodeToString([]byte(s.Value)) + " ")
			want.WriteString(Marker(s.Name) + " ")
		}
	}
	if maskInPieces(New(secrets), text.String(), func() int { return 1 + rng.IntN(5000) }) != want.String() {
		t.Error("not every secret became its own marker")
	}
}

func TestBriefOutputIsMaskedLikeAnyOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 16))
	secrets := append(benchSecrets(100), samples...)
	for range 20 {
		secrets = append(secrets, Secret{Name: "RANDOM", Value: randomSecret(rng)})
	}
	brief, indexed, all := New(secrets), New(secrets), printings()
	indexed.catalog.index()
	for range rounds(1000) {
		printed := all[rng.IntN(len(all))].print(secrets[rng.IntN(len(secrets))].Value)
		text := `\` + printed[:rng.IntN(len(printed)+1)] + "\n%" + printed[rng.IntN(len(printed)+1):] + printed
		if got, want := mask(brief, text), mask(indexed, text); got != want {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
	if brief.catalog.indexed.Load() {
		t.Error("brief output made the catalog build its index")
	}
}

func TestOnlyLongEncodingsAreLeftOutAtFirst(t *testing.T) {
	rng := rand.New(rand.NewPCG(25, 26))
	for size := range 3 * anchorSize {
		for _, alphabet := range []string{alphanumeric, alphanumeric + punctuation + "é\n"} {
			secrets := []Secret{{Name: "KEY", Value: randomText(rng, alphabet, size)}}
			readable, encoded := spell(secrets, true, false), spell(secrets, true, true)
			for _, f := range encoded.forms {
				text := encoded.textOf(f)
				kept := slices.ContainsFunc(readable.forms, func(g form) bool { return string(readable.textOf(g)) == string(text) })
				if !kept && (len(text) < anchorSize || !mayHoldEncoding(text[:anchorSize]) || !mayHoldEncoding(text[len(text)-anchorSize:])) {
					t.Errorf("%q of %q is left out", text, secrets[0].Value)
				}
			}
		}
	}
}

func TestSteadyOutputAppearsBeforeThereIsAnIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out screen
		w := New(benchSecrets(100)).NewWriter(&out)
		defer w.Close()
		for range 10 {
			_, _ = w.Write([]byte("."))
			time.Sleep(time.Millisecond)
		}
		if out.String() == "" {
			t.Error("nothing was passed on")
		}
	})
}

func TestOutputAfterASlowStartDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out screen
		w := New(benchSecrets(100)).NewWriter(&out)
		defer w.Close()
		time.Sleep(2 * hopefulDelay)
		if _, _ = w.Write([]byte("> ")); out.String() != "> " {
			t.Errorf("got %q", out.String())
		}
	})
}

func TestHugeValues(t *testing.T) {
	if underRaceDetector() {
		t.Skip("slow, and has one goroutine")
	}
	rng := rand.New(rand.NewPCG(17, 18))
	random, repetitive := randomText(rng, alphanumeric, 1<<20), strings.Repeat("ab", 1<<19)+"c"
	secrets := []Secret{{Name: "RANDOM", Value: random}, {Name: "REPETITIVE", Value: repetitive}}
	m := New(secrets)
	// Work that grew with the square of the size would not end in any of these.
	for text, want := range map[string]string{
		"<" + random + ">":                "<[redacted:RANDOM]>",
		"<" + random[500000:500016] + ">": "<[redacted:RANDOM]>",
		interleave(base64.StdEncoding.EncodeToString([]byte(random)), 76, "\n"): "[redacted:RANDOM]",
		"<" + strings.Repeat("ab", 1<<20) + ">":                                 "<[redacted:REPETITIVE]>",
	} {
		if got := maskInPieces(m, text, func() int { return 7 }); got != want {
			t.Errorf("got %.80q, want %q", got, want)
		}
	}
	if got := find(t, NewFinder(secrets), strings.NewReader(random[1:]+"\n \n"+repetitive+random)); got != "REPETITIVE:3 RANDOM:3" {
		t.Errorf("found %q", got)
	}
}

type fullDisk struct{}

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriterErrors(t *testing.T) {
	m := New(samples)
	w := m.NewWriter(fullDisk{})
	if _, err := w.ReadFrom(repeated(apiKey+" ", 1<<20)); !errors.Is(err, errFull) {
		t.Errorf("ReadFrom: %v", err)
	}
	if err := w.Close(); !errors.Is(err, errFull) || !slices.Equal(w.Names(), []string{"KEY"}) {
		t.Errorf("Close: %v, names %v", err, w.Names())
	}
	if _, err := w.Write([]byte("late")); !errors.Is(err, errClosed) || w.Close() != nil {
		t.Errorf("Write after Close: %v", err)
	}
}
