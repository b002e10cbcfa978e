package mask

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFindAgreesWithBytesIndex(t *testing.T) {
	rng := rand.New(rand.NewPCG(31, 32))
	var v view
	v.build([]byte(randomText(rng, "abc01é", 300)), true)
	for range rounds(5000) {
		wanted := appendLetters(nil, []byte(randomText(rng, "abc01é", 1+rng.IntN(minPart))))
		from := rng.IntN(len(v.letters) + 1)
		to := from + rng.IntN(len(v.letters)-from+1)
		want := bytes.Index(v.letters[from:to], wanted)
		if want >= 0 {
			want += from
		}
		if got := v.find(wanted, from, to); got != want {
			t.Fatalf("%q in %q from %d: got %d, want %d", wanted, v.letters[:to], from, got, want)
		}
	}
}

func TestLettersAreTracedBackInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(33, 34))
	pieces := []string{"a", "Bc7", " ", ".\n", `\`, `\n`, "%", "%41", `\u65e5`, "&eacute;", "\x1b[0m", strings.Repeat("-", 2*markEvery)}
	var v view // reused, as a scanner does
	for range rounds(100) {
		text := []byte("a")
		for range rng.IntN(400) {
			text = append(text, pieces[rng.IntN(len(pieces))]...)
		}
		v.build(text, true)
		all := slices.Clone(v.charsAround(0, len(v.letters)))
		var places []int
		for at, c := range all {
			if isLetter(c.b) {
				places = append(places, at)
			}
		}
		for _, letter := range rng.Perm(len(places))[:min(len(places), 40)] {
			gap := all[:0]
			if letter > 0 {
				gap = all[places[letter-1]+1 : places[letter]]
			}
			if v.offsetOf(letter) != int(all[places[letter]].start) || !slices.Equal(v.charsAround(letter, letter), gap) ||
				v.startsWord(letter) != (letter == 0 || len(gap) > 0) {
				t.Fatalf("letter %d of %q", letter, text)
			}
		}
	}
}
