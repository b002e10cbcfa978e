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

func TestWhatAPauseShows(t *testing.T) {
	m := New([]Secret{
		{Name: "KEY", Value: "FAKEq7mW2xKp9LtV4c"}, {Name: "PIN", Value: "471108"}, {Name: "WORD", Value: "app"},
		{Name: "DB", Value: databaseURL}, {Name: "JWT", Value: "development-secret-key-1"},
	})
	for written, want := range map[string]string{
		"Password: ":               "Password: ",
		"\x1b[1m> \x1b[0m":         "\x1b[1m> \x1b[0m",
		"\r 50%":                   "\r 50%",
		"key: FAKEq":               "key: FAKEq",
		"key: FAKEq7":              "key: ",
		"pin: 471":                 "pin: 471",
		"pin: 4711":                "pin: ",
		"pin: 471108":              "pin: ",
		"pin: 471108\n":            "pin: [redacted:PIN]\n",
		"password: app":            "password: ",
		"my app":                   "my app",
		"key: FAKEq7mW2xKp9LtV4c.": "key: [redacted:KEY].",
		"key: FAKEq7mW2xKp9\n":     "key: [redacted:KEY]\n",
		"waiting for postgres\n":   "waiting for postgres\n",
		"mode: development\n":      "mode: development\n",
		"(development)=# ":         "(development)=# ",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			w := m.NewWriter(&out)
			defer w.Close()
			_, _ = w.Write([]byte(written))
			time.Sleep(pause + time.Millisecond)
			if got := out.String(); got != want {
				t.Errorf("%q: got %q, want %q", written, got, want)
			}
		})
	}
}

// typed returns what is on the screen after each byte of text, written slowly, and at the end.
func typed(t *testing.T, m *Matcher, text string) (screens []string) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		var out screen
		w := m.NewWriter(&out)
		for _, b := range []byte(text) {
			_, _ = w.Write([]byte{b})
			time.Sleep(time.Second)
			screens = append(screens, out.String())
		}
		_ = w.Close()
		screens = append(screens, out.String())
	})
	return screens
}

func TestMatchingGoesOnAcrossPauses(t *testing.T) {
	for text, want := range map[string]string{
		apiKey:                   "sk_test_FAKE4[redacted:KEY]",
		"471108":                 "471[redacted:PIN]",
		"nFAKE-pw42":             "nFAK[redacted:MID]",
		"FAKE%70%779%2F%787%51z": "FAKE%70%7[redacted:DB]",
		databaseURL:              "postgres://app:FAKEp[redacted:DB]",
	} {
		if screens := typed(t, New(samples), "> "+text+" <"); screens[len(screens)-1] != "> "+want+" <" {
			t.Errorf("got %q, want %q", screens[len(screens)-1], want)
		}
	}
}

func TestWhatIsHeldBackDoesNotDependOnASecretThatIsNotHeld(t *testing.T) {
	const key = "FAKEq7mW2xKp9LtV4cRb8NyH"
	right, wrong := New([]Secret{{Name: "KEY", Value: key, Whole: true}}), New([]Secret{{Name: "KEY", Value: "other-FAKE-4cRb", Whole: true}})
	guess := "a " + key[:len(key)-1] + " b\n" + key[:9] + "\nc"
	if a, b := typed(t, right, guess), typed(t, wrong, guess); !slices.Equal(a, b) {
		t.Errorf("with the right guess %q\nwith a wrong one %q", a, b)
	}
	synctest.Test(t, func(t *testing.T) {
		var out screen
		w := right.NewWriter(&out)
		defer w.Close()
		_, _ = w.Write([]byte("still loading"))
		time.Sleep(w.Patience / 2)
		early := out.String()
		time.Sleep(w.Patience)
		if early != "still " || out.String() != "still loading" {
			t.Errorf("got %q, then %q", early, out.String())
		}
	})
	if screens := typed(t, right, "a "+key+"\n"); screens[len(screens)-2] != "a FAKEq[redacted:KEY]\n" {
		t.Errorf("got %q", screens[len(screens)-2])
	}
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
	indexed, all := New(secrets), printings()
	indexed.full()
	for range rounds(100) {
		printed := all[rng.IntN(len(all))].print(secrets[rng.IntN(len(secrets))].Value)
		text := `\` + printed[:rng.IntN(len(printed)+1)] + "\n%" + printed[rng.IntN(len(printed)+1):] + printed
		m := New(secrets)
		for _, text := range []string{text, text[rng.IntN(len(text)):], strings.ToUpper(text)} {
			if got, want := mask(m, text), mask(indexed, text); got != want {
				t.Fatalf("%q: got %q, want %q", text, got, want)
			}
		}
		if m.hasFull.Load() {
			t.Fatalf("%q needed the full index", text)
		}
	}
}

func TestTheTablesReadEscapesLikeReadEscape(t *testing.T) {
	rng := rand.New(rand.NewPCG(25, 26))
	for range rounds(300) {
		text := randomText(rng, "\\\\\\\\%&\x1b"[:1+rng.IntN(7)]+`nnt"ux[m;#0214aF é`, 1000)
		v := view{total: chunkSize}
		v.build([]byte(text), true)
		for _, m := range v.marks {
			if want := appendLetters(nil, []byte(unescape(text[m.raw:]))); string(v.letters[m.letter:]) != string(want) {
				t.Fatalf("%q: got %q, want %q", text[m.raw:], v.letters[m.letter:], want)
			}
		}
	}
}

func TestASecretThatStartsInsideAnotherIsNotSkipped(t *testing.T) {
	m := New([]Secret{{Name: "A", Value: "FAKEq7mW2xKp9LtV4cRb8NyH3dFj6Gs5"}, {Name: "B", Value: "Rb8NyH3dFj6Gs5eU", Whole: true}})
	if got, want := mask(m, "FAKEq7mW2xKp9LtV4cRb8NyH3dFj6Gs5eU"), "[redacted:A][redacted:B]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSteadyOutputAppearsWithoutAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out screen
		w := New(benchSecrets(100)).NewWriter(&out)
		defer w.Close()
		for range 20 {
			_, _ = w.Write([]byte("."))
			time.Sleep(time.Millisecond)
		}
		if out.String() == "" {
			t.Error("nothing was passed on")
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
	if got := find(t, NewFinder(secrets), strings.NewReader(random[1:]+"\n \n"+repetitive[1:]+random)); got != "RANDOM:3" {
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
