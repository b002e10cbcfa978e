package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCompoundsAndLongWordsAreGuessable(t *testing.T) {
	for word := range strings.FieldsSeq("strawberry dashboard localhost wordpress clickhouse Kubernetes configuration AUTHENTICATION notifications infrastructure") {
		if !Guessable(word) {
			t.Errorf("%s is not guessable", word)
		}
	}
	for word := range strings.FieldsSeq("understanding international refrigerated") {
		if !Enumerable(word) {
			t.Errorf("%s is not enumerable", word)
		}
	}
	for phrase := range strings.FieldsSeq("fakesecretstring purplefakewinter fakehorsebatterystation dashBoard") {
		if Guessable(phrase) {
			t.Errorf("%s is guessable", phrase)
		}
	}
}

func TestRandomLettersAreSeldomTakenForAWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for size, most := range map[int]int{8: 500, 10: 200, 12: 3, 16: 1} {
		words, letters := 0, make([]byte, size)
		for range 10000 {
			for i := range letters {
				letters[i] = 'a' + byte(rng.IntN(26))
			}
			if Guessable(string(letters)) {
				words++
			}
		}
		if words > most {
			t.Errorf("%d of 10,000 passwords of %d letters are guessable", words, size)
		}
	}
}
