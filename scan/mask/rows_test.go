package mask

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A dump prints rows of bytes, each behind its offset.
type dump struct {
	name, offset, cell string
	width              int
	column             bool // the row follows as text
}

var dumps = []dump{
	{"hexdump -C", "%08x ", " %02x", 16, true},
	{"xxd -g 16", "%08x: ", "%02x", 16, true},
	{"od -c", "%07o", "   %c", 16, false},
	{"od -t u1", "%07o", " %3d", 16, false},
	{"gdb x/xb", "0x5555555580%02x <k+%[1]d>:", "\t%#02x", 8, false},
}

func (d dump) print(data string) string {
	var out strings.Builder
	for i, row := range slices.Collect(slices.Chunk([]byte(data), d.width)) {
		fmt.Fprintf(&out, d.offset, i*d.width)
		for _, b := range row {
			fmt.Fprintf(&out, d.cell, b)
		}
		if d.column {
			fmt.Fprintf(&out, "  |%s|", row)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func TestAWholeValueInTheRowsOfADump(t *testing.T) {
	rng := rand.New(rand.NewPCG(35, 36))
	for range rounds(200) {
		secret := "FAKE" + randomText(rng, alphanumeric, 7) + randomText(rng, alphanumeric+"-_", rng.IntN(2)*rng.IntN(45)) + randomText(rng, alphanumeric, 1+rng.IntN(8))
		secrets := []Secret{{Name: "KEY", Value: secret, Whole: rng.IntN(4) > 0}}
		for _, d := range dumps {
			text := d.print(strings.Repeat(".", rng.IntN(16)) + secret + ".")
			masked := checkCuttings(t, New(secrets), rng, text)
			if shown(secret, masked) > 4 || shown(hex.EncodeToString([]byte(secret)), masked) > 8 ||
				shown(string(appendPrefixedHex(nil, []byte(secret))), masked) > 12 || shown(string(appendDecimal(nil, []byte(secret))), masked) > 8 {
				t.Fatalf("%s of %+v:\n%s", d.name, secrets[0], masked)
			}
			if each, _ := Each(secrets, []string{text}); secrets[0].Whole && each[0] != masked {
				t.Fatalf("%s of %s, by Each:\n%s", d.name, secret, each[0])
			}
			if find(t, NewFinder(secrets), strings.NewReader(text)) == "" {
				t.Fatalf("%s of %s: nothing was found", d.name, secret)
			}
		}
	}
}

func TestAPieceOfAHeldValueInADebuggersDump(t *testing.T) {
	m := New([]Secret{{Name: "KEY", Value: apiKey}})
	for at := len("sk_test_"); at+pieceSize+2 <= len(apiKey); at++ {
		for lead := range minRow {
			text := dumps[4].print(strings.Repeat(".", lead) + apiKey[at:at+pieceSize+2])
			if masked := mask(m, text); strings.Count(masked, "0x") > lead+strings.Count(text, "\n")+1 {
				t.Fatalf("got:\n%s", masked)
			}
		}
	}
}

func TestRowsConfirmNoGuess(t *testing.T) {
	const secret = "q8Zr2LmFAKE7vXw4Tn6Yb1KdH3sJ9pWc5uGe0RaV"
	finder := NewFinder([]Secret{{Name: "KEY", Value: secret}})
	guesses := []string{
		secret[:4] + "\n1: zzzz " + secret[4:8] + " yyyy\n2: " + secret[8:],
		secret[:39] + "\n" + strings.Repeat("z ", maxMargin+1) + secret[39:],
	}
	for _, d := range dumps {
		guesses = append(guesses, d.print(secret[1:]), d.print(secret[:39]), d.print(secret[:20]+"z"+secret[21:]))
	}
	for _, guess := range guesses {
		if got := finder.Mask(guess); got != guess {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestAShortHeldValueInTheRowsOfADump(t *testing.T) {
	m := New([]Secret{{Name: "KEY", Value: "FAKEpw9x7Qz"}})
	for lead := range 16 {
		if masked := mask(m, dumps[0].print(strings.Repeat(".", lead)+"FAKEpw9x7Qz")); shown("FAKEpw9x7Qz", masked) > 2 || strings.Contains(masked, "46 41") {
			t.Errorf("got:\n%s", masked)
		}
	}
}

func TestAPassphraseInADumpButNotInProse(t *testing.T) {
	finder := NewFinder([]Secret{{Name: "KEY", Value: "fakehorsestaple"}})
	if got := finder.Mask(dumps[2].print("fakehorsestaple")); got != "0000000   [redacted:KEY]\n" {
		t.Errorf("got %q", got)
	}
	for _, prose := range []string{"a fake horse staple", "a fake horse\nin  a  staple  gun"} {
		if got := finder.Mask(prose); got != prose {
			t.Errorf("got %q", got)
		}
	}
}

func TestWordsOnTwoOrdinaryLinesAreNoValue(t *testing.T) {
	finder := NewFinder([]Secret{{Name: "KEY", Value: "secret_redis"}})
	if text := "    DB_PASSWORD=secret\n    REDIS_HOST=redis\n"; finder.Mask(text) != text {
		t.Errorf("got %q", finder.Mask(text))
	}
	if got := finder.Mask(dumps[2].print("REDIS_PASS=secret_redis")); strings.Count(got, "[redacted:KEY]") != 2 {
		t.Errorf("got %q", got)
	}
}
