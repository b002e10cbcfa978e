package httpkey

import (
	"crypto/rand"
	"math"
	mathrand "math/rand/v2"
	"strings"

	"hush/sets/catalog"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

	fullBits = 128
	// minShaped is the fewest random characters with which a stand-in keeps its value's length.
	minShaped = 16
)

// imitate returns random text with the public prefix, length, alphabet and
// separators of value, which SDKs check.
func imitate(value string) string {
	prefix := catalog.PublicPrefix(value)
	r := newRandom()
	text := prefix + r.like(value[len(prefix):])
	if r.drawn < minShaped {
		text += r.fill()
	}
	return text
}

// random draws characters, and counts them.
type random struct {
	source   *mathrand.Rand
	alphabet string // the last that was used
	drawn    int
	bits     float64
}

func newRandom() *random {
	var seed [32]byte
	_, _ = rand.Read(seed[:])
	return &random{source: mathrand.New(mathrand.NewChaCha8(seed)), alphabet: digits + lower + upper}
}

// like returns text of the same shape. No character is chosen by the one that it replaces.
func (r *random) like(original string) string {
	separators := ".:|"
	r.alphabet = digits + lower + upper
	for _, narrow := range []string{digits, digits + "abcdef", digits + "ABCDEF", digits + lower, digits + upper} {
		if strings.Trim(original, narrow+".:|-") == "" {
			r.alphabet, separators = narrow, ".:|-" // as in a UUID
			break
		}
	}
	text := []byte(original)
	for i, c := range text {
		if strings.IndexByte(separators, c) < 0 {
			text[i] = r.draw()
		}
	}
	return string(text)
}

// fill returns the characters that bring what has been drawn to 128 bits.
func (r *random) fill() string {
	var text []byte
	for r.bits < fullBits {
		text = append(text, r.draw())
	}
	return string(text)
}

func (r *random) draw() byte {
	r.drawn++
	r.bits += math.Log2(float64(len(r.alphabet)))
	return r.alphabet[r.source.IntN(len(r.alphabet))]
}
