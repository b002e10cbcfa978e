package mask

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// tokenJumble mixes secrets with every kind of token, whole and broken.
func tokenJumble(rng *rand.Rand, secrets []Secret, size int) string {
	debris := []string{
		`\`, `\n`, `\t`, `\"`, `\\`, `\/`, `\u00e9`, `\x`, "%", "%4", "%41", "%s", "%;", "&", "&&", "&;", "&#", "&amp;", "&#10;",
		"\x1b", "\x1b[", "\x1b[3", "\x1b[0m", "\x1b[38;5;208m", "\x1b[2J", "\x1b(B", "\n", "\n", "\r\n", " ", " ", "\t", "\x00", "\x00\x00\x00", "é", "\xff",
	}
	var text strings.Builder
	for text.Len() < size {
		switch piece := debris[rng.IntN(len(debris))]; rng.IntN(12) {
		case 0:
			text.WriteString(strings.Repeat(piece, rng.IntN(1<<rng.IntN(9))))
		case 1, 2:
			text.WriteString(randomText(rng, alphanumeric, rng.IntN(1<<rng.IntN(8))))
		case 3:
			value := secrets[rng.IntN(len(secrets))].Value
			text.WriteString(value[:len(value)-rng.IntN(2)*rng.IntN(len(value)+1)])
		default:
			text.WriteString(piece)
		}
	}
	return text.String()
}

func jumbleSecrets(rng *rand.Rand) []Secret {
	secrets := []Secret{samples[rng.IntN(len(samples))]}
	for range 3 {
		start := []string{"", "n", "t", "m", "3m", "[0m", "41", "FAKE%", `FAKE\`, "FAKE&"}[rng.IntN(10)]
		secrets = append(secrets, Secret{Name: "KEY", Value: start + randomText(rng, alphanumeric, 1+rng.IntN(30))})
	}
	return secrets
}

func TestSkimmingDecodesLikeTheTokenReader(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 22))
	for range rounds(400) {
		text := tokenJumble(rng, samples, rng.IntN(4*blockSize))
		var raw window
		raw.extend(copy(raw.spare(len(text)), text))
		var fast, plain view
		fast.reset()
		fast.decode(&raw, noTraits(), true)
		plain.reset()
		d := decoder{view: &plain, traits: noTraits(), src: raw.text, dst: plain.spare(len(text))}
		for d.in < len(text) {
			d.token(true)
		}
		plain.extend(d.out)
		if !bytes.Equal(fast.text, plain.text) || !slices.Equal(fast.edits, plain.edits) || fast.gap != plain.gap {
			at := commonPrefix(fast.text, plain.text)
			start, _ := plain.rawRange(at)
			t.Fatalf("the views differ, perhaps at %q", text[max(start-40, 0):min(start+40, len(text))])
		}
	}
}

// A write of a few bytes is too short to be skimmed.
func TestSkimmingMasksLikeTheTokenReader(t *testing.T) {
	rng := rand.New(rand.NewPCG(23, 24))
	for range rounds(400) {
		secrets := jumbleSecrets(rng)
		m, text := New(secrets), tokenJumble(rng, secrets, rng.IntN(3*blockSize))
		if got, want := mask(m, text), maskInPieces(m, text, func() int { return 5 }); got != want {
			at := commonPrefix([]byte(got), []byte(want))
			t.Fatalf("with %#v: got %#v, want %#v", secrets, got[max(at-40, 0):min(at+40, len(got))], want[max(at-40, 0):min(at+40, len(want))])
		}
	}
}
