package mask

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
	"unicode/utf8"

	"hush/sets/catalog"
)

const (
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	punctuation  = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// underRaceDetector is true when the inner loops run some thirty times slower.
func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func rounds(n int) int {
	if underRaceDetector() {
		return n / 20
	}
	return n
}

func randomText(rng *rand.Rand, alphabet string, size int) string {
	letters := []rune(alphabet)
	text := make([]rune, size)
	for i := range text {
		text[i] = letters[rng.IntN(len(letters))]
	}
	return string(text)
}

func randomBytes(rng *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}

// randomSecret has letters at its edges and anything between them.
func randomSecret(rng *rand.Rand) string {
	alphabet := []string{
		alphanumeric, alphanumeric + "+/=", alphanumeric + punctuation,
		alphanumeric + punctuation + "\t\néß日本😀", alphanumeric + `\\\\%%%&&;;#nu0025`,
	}[rng.IntN(5)]
	return randomText(rng, alphanumeric, 3) + randomText(rng, alphabet, 4+rng.IntN(70)) + randomText(rng, "ghijklmpqsw", 3)
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func escapeEach(text string, escape func(unit uint16) string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 128 && !strings.ContainsRune("\"&'+<>`\\\t\n", rune(unit)) {
			out.WriteByte(byte(unit))
		} else {
			out.WriteString(escape(unit))
		}
	}
	return out.String()
}

func toUTF16(order binary.ByteOrder) func(string) string {
	return func(text string) string {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune(text)))
		return string(data)
	}
}

func interleave(text string, every int, separator string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(text), every)), []byte(separator)))
}

// A printing is a way to print a secret, and how many of the printed bytes may
// remain: quotes, and characters that also depend on the neighbours.
type printing struct {
	name     string
	print    func(secret string) string
	leftover int
}

func printings() []printing {
	all := []printing{
		{"bytes of C", func(s string) string { return strings.ReplaceAll(fmt.Sprintf("% #x", s), " ", ", ") }, 0},
		{"as is", func(s string) string { return s }, 0},
		{"form", url.QueryEscape, 0},
		{"percent", url.PathEscape, 0},
		{"lower-case percent", func(s string) string {
			return regexp.MustCompile("%..").ReplaceAllStringFunc(url.QueryEscape(s), strings.ToLower)
		}, 0},
		{"JSON", quoteJSON, 2},
		{"JSON twice", func(s string) string { return quoteJSON(quoteJSON(s)) }, 6},
		{"JSON of PHP", func(s string) string { return strings.ReplaceAll(quoteJSON(s), "/", `\/`) }, 2},
		{"Go", strconv.Quote, 2},
		{"Go ASCII", strconv.QuoteToASCII, 2},
		{"shell", func(s string) string { return strings.ReplaceAll(s, "'", `'\''`) }, 0},
		{"shlex", func(s string) string { return strings.ReplaceAll(s, "'", `'"'"'`) }, 0},
		{"CSV", func(s string) string { return strings.ReplaceAll(s, `"`, `""`) }, 0},
		{"HTML", html.EscapeString, 0},
		{"JSON of .NET", func(s string) string {
			return escapeEach(s, func(unit uint16) string {
				if unit == '\\' {
					return `\\`
				}
				return fmt.Sprintf(`\u%04X`, unit)
			})
		}, 0},
		{"hex", func(s string) string { return hex.EncodeToString([]byte(s)) }, 0},
		{"wrapped HEX", func(s string) string { return interleave(fmt.Sprintf("%X", s), 60, "\n") }, 0},
		{"spaced hex", func(s string) string { return fmt.Sprintf("% x", s) }, 0},
		{"spaced HEX", func(s string) string { return fmt.Sprintf("% X", s) }, 0},
		{"hex with colons", func(s string) string { return interleave(interleave(fmt.Sprintf("%x", s), 2, ":"), 45, "\n    ") }, 0},
		{"HEX with colons", func(s string) string { return interleave(fmt.Sprintf("%X", s), 2, ":") }, 0},
		{"bytes of Go", func(s string) string { return fmt.Sprintf("%d", []byte(s)) }, 2},
		{"bytes of Python", func(s string) string { return strings.ReplaceAll(fmt.Sprintf("%d", []byte(s)), " ", ", ") }, 2},
		{"bytes of JSON", func(s string) string { return strings.ReplaceAll(fmt.Sprintf("%d", []byte(s)), " ", ",\n    ") }, 2},
		{"lower-case base32", func(s string) string { return strings.ToLower(base32.StdEncoding.EncodeToString([]byte(s))) }, 0},
		{"JSON in base64", func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(quoteJSON(s))) }, 6},
		{"form in base64", func(s string) string { return base64.StdEncoding.EncodeToString([]byte("u:" + url.QueryEscape(s))) }, 7},
		{"UTF-16LE", toUTF16(binary.LittleEndian), 1},
		{"UTF-16BE", toUTF16(binary.BigEndian), 1},
		{"base64", func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }, 0},
		{"base64 in a URL", func(s string) string { return url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(s))) }, 0},
	}
	for shift := range 5 {
		around := func(s string) []byte { return []byte("user:"[:shift] + s + "\n") }
		all = append(all,
			printing{fmt.Sprint("wrapped base64 ", shift), func(s string) string {
				return interleave(base64.StdEncoding.EncodeToString(around(s)), 20+shift, "\r\n")
			}, 13},
			printing{fmt.Sprint("URL-safe base64 ", shift), func(s string) string { return base64.RawURLEncoding.EncodeToString(around(s)) }, 9},
			printing{fmt.Sprint("base32 ", shift), func(s string) string { return base32.StdEncoding.EncodeToString(around(s)) }, 16},
		)
	}
	return all
}

// maskInPieces writes text in pieces of the given sizes, with no pauses.
func maskInPieces(m *Matcher, text string, size func() int) string {
	var out strings.Builder
	w := m.NewWriter(&out)
	w.Pauses = false
	for text != "" {
		n := min(size(), len(text))
		_, _ = w.Write([]byte(text[:n]))
		if len(w.scanner.raw) < 2*heldLetters+longValue { // a scan after every write, while that is cheap
			w.mask(false, 0)
		}
		text = text[n:]
	}
	_ = w.Close()
	return out.String()
}

func checkCuttings(t *testing.T, m *Matcher, rng *rand.Rand, text string) string {
	t.Helper()
	want := mask(m, text)
	// The padding carries the text past the point up to which a Writer decides.
	padding := "\n~ " + strings.Repeat("q", heldLetters+2*markEvery+len(text))
	padded := mask(m, text+padding)
	for _, longest := range []int{40, 400} {
		if got := maskInPieces(m, text+padding, func() int { return 1 + rng.IntN(longest) }); got != padded {
			t.Fatalf("%q\nin pieces up to %d: %q\nat once: %q", text, longest, strings.TrimRight(got, "q"), strings.TrimRight(padded, "q"))
		}
	}
	return want
}

func TestEveryFormIsMaskedAndFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range rounds(60) {
		secrets := []Secret{{Name: "OTHER", Value: randomSecret(rng)}, {Name: "KEY", Value: randomSecret(rng)}}
		m, f := New(secrets), NewFinder(secrets)
		for _, p := range printings() {
			printed := p.print(secrets[1].Value)
			text := "first\n« " + printed + " »"
			masked := checkCuttings(t, m, rng, text)
			if len(masked) > len("first\n« [redacted:KEY] »")+p.leftover+3 || strings.Count(masked, "[redacted:KEY]") != 1 {
				t.Fatalf("%s of %q: %q became %q", p.name, secrets[1].Value, printed, masked)
			}
			if got := find(t, f, iotest.HalfReader(strings.NewReader(text))); !strings.HasPrefix(got, "KEY:2") {
				t.Fatalf("%s of %q: found %q in %q", p.name, secrets[1].Value, got, printed)
			}
		}
	}
}

// shown returns the longest stretch of the secret's letters that can be read in text.
func shown(secret, text string) (longest int) {
	text = regexp.MustCompile(`\[redacted:KEY\]`).ReplaceAllString(unescape(text), "\xff")
	letters, visible := appendLetters(nil, []byte(secret)), appendLetters(nil, []byte(text))
	for at := range letters {
		for at+longest < len(letters) && bytes.Contains(visible, letters[at:at+longest+1]) {
			longest++
		}
	}
	return longest
}

func randomKey(rng *rand.Rand, size int) string {
	return randomText(rng, []string{alphanumeric, alphanumeric + "-_", alphanumeric + "+/", "0123456789abcdef", alphanumeric + "!#$*+-.?^_~"}[rng.IntN(5)], size)
}

func TestNoTwelveCharactersSurvive(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	separators := []string{"", "\n", "\r\n", "\x1b[0m", "\x1b[38;5;208m\x1b[K", " ", "', '", ",", " │\n│ ", " |\n|    | ", "'\n   '", `\n`}
	for range rounds(800) {
		secret := randomKey(rng, pieceSize+rng.IntN(60))
		m := New([]Secret{{Name: "KEY", Value: secret}})
		from := rng.IntN(len(secret) - pieceSize + 1)
		piece := secret[from:min(from+pieceSize+rng.IntN(2)*rng.IntN(40), len(secret))]
		printed := interleave(piece, 1+rng.IntN(20), separators[rng.IntN(len(separators))])
		if rng.IntN(3) == 0 {
			printed = strings.ReplaceAll(strings.ToUpper(piece), "$", "$$")
		}
		if masked := checkCuttings(t, m, rng, "<"+printed+">"); shown(piece, masked) > 0 {
			t.Fatalf("%q of %q became %q", printed, secret, masked)
		}
		encodings := []string{hex.EncodeToString([]byte(piece)), fmt.Sprintf("% X", piece), fmt.Sprintf("%d", []byte(piece)), url.QueryEscape(piece), string(appendDoubled(nil, []byte(secret)))}
		if len(piece) >= 20 {
			encodings = append(encodings, base64.StdEncoding.EncodeToString([]byte("ab"[:rng.IntN(3)]+piece)))
		}
		for _, encoded := range encodings {
			if !strings.Contains(mask(m, encoded), "[redacted:KEY]") {
				t.Fatalf("%q of %q survives as %q", piece, secret, encoded)
			}
		}
	}
}

func TestBothEndsOfAnElidedValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(21, 22))
	for range rounds(1000) {
		secret := randomText(rng, alphanumeric, 24+rng.IntN(40))
		head := 1 + rng.IntN(pieceSize)
		tail := max(pieceSize-head, 1) + rng.IntN(4)
		ellipsis := []string{"...", "…", " ... ", "****", "[22 chars]", "..."}[rng.IntN(6)]
		masked := checkCuttings(t, New([]Secret{{Name: "KEY", Value: secret}}), rng, "== '"+secret[:head]+ellipsis+secret[len(secret)-tail:]+"'")
		if !strings.HasPrefix(masked, "== '[redacted:KEY]") || !strings.HasSuffix(masked, "[redacted:KEY]'") {
			t.Fatalf("%d and %d characters of %q became %q", head, tail, secret, masked)
		}
	}
}

func TestDumpsAndColumns(t *testing.T) {
	rng := rand.New(rand.NewPCG(23, 24))
	for range rounds(1000) {
		secret := randomText(rng, alphanumeric+"-_", 14+rng.IntN(60))
		data := strings.Repeat(".", rng.IntN(16)) + secret + "\n"
		var table strings.Builder
		for i, row := range slices.Collect(slices.Chunk([]byte(secret), 8+rng.IntN(20))) {
			fmt.Fprintf(&table, "│ row %d │ %-30s │ ok │\n", i, row)
		}
		for _, text := range []string{hex.Dump([]byte(data)), table.String()} {
			masked := checkCuttings(t, New([]Secret{{Name: "KEY", Value: secret}}), rng, text)
			if shown(secret, masked) > 4 || shown(hex.EncodeToString([]byte(secret)), masked) > 8 {
				t.Fatalf("%s\nbecame\n%s", text, masked)
			}
		}
	}
}

// Pieces of secrets and of escapes, in any order, are the hardest input for
// what a Writer holds back.
func TestAnyCuttingOfAJumble(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	debris := []string{`\`, `\u00`, `\ud83d`, "%", "%2", "%25", "&", "&amp", "&#10;", ";", "\x1b", "\x1b[", "\x1b[3", "\x1b[0m", "\n", "\n ", "  ", "\r", "\x00",
		strings.Repeat("\x00", 200), strings.Repeat("\n", 100), " ", "x", "4"}
	all := printings()
	for range rounds(300) {
		some := rng.IntN(len(samples))
		secrets := append(slices.Clone(samples[some:some+rng.IntN(len(samples)-some)]), Secret{Name: "A", Value: randomSecret(rng)}, Secret{Name: "B", Value: randomText(rng, "ab", 1+rng.IntN(30))})
		var text strings.Builder
		for range 20 {
			value := secrets[rng.IntN(len(secrets))].Value
			switch rng.IntN(6) {
			case 0:
				text.WriteString(value)
			case 1:
				text.WriteString(all[rng.IntN(len(all))].print(value))
			case 2:
				cut := rng.IntN(len(value) + 1)
				text.WriteString(value[:cut] + debris[rng.IntN(len(debris))] + value[cut:][:rng.IntN(len(value)-cut+1)])
			default:
				text.WriteString(debris[rng.IntN(len(debris))])
			}
		}
		masked := checkCuttings(t, New(secrets), rng, text.String())
		for _, s := range secrets {
			if len(s.Value) >= pieceSize && !catalog.Guessable(s.Value) && strings.Contains(masked, s.Value) {
				t.Fatalf("%s survives in %q", s.Name, masked)
			}
		}
	}
}

func TestSecretsThatLookLikeEscapes(t *testing.T) {
	const alphabet = "\\\\%%&;#\x1b[[mKnux0125aG é\n"
	rng := rand.New(rand.NewPCG(19, 20))
	for range rounds(1000) {
		secret := strings.TrimSpace(randomText(rng, alphabet[rng.IntN(12):len(alphabet)-rng.IntN(2)], 1+rng.IntN(30)))
		around := func() string {
			return strings.ReplaceAll(randomText(rng, alphabet+"\x00\r", rng.IntN(8)), "\x1b", "\x1b[m")
		}
		text := around() + secret + "~" + around() + secret[rng.IntN(len(secret)+1):] + around()
		masked := checkCuttings(t, New([]Secret{{Name: "KEY", Value: secret}}), rng, text)
		if utf8.RuneCountInString(strings.Join(strings.Fields(secret), "")) >= minUnbounded && !catalog.Guessable(secret) && strings.Contains(masked, secret) {
			t.Fatalf("%q survives in %q", secret, masked)
		}
	}
}

func TestBinaryChangesOnlyAtTheSecret(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	m := New(samples)
	for range 20 {
		before, after := string(randomBytes(rng, rng.IntN(3*chunkSize))), string(randomBytes(rng, rng.IntN(chunkSize)))
		if got := mask(m, before+apiKey+after); got != before+"[redacted:KEY]"+after {
			at := commonPrefix([]byte(got), []byte(before+"[redacted:KEY]"+after))
			t.Fatalf("more than the secret changed: %q", got[max(at-20, 0):min(at+40, len(got))])
		}
	}
}

func FuzzWriter(f *testing.F) {
	for i, p := range printings() {
		f.Add("FAKE's \"pä%41ss\\n&lt; word", "x "+p.print("FAKE's \"pä%41ss\\n&lt; word")+"\n", uint64(i))
	}
	for _, s := range samples {
		f.Add(s.Value, "%\\"+s.Value+"\x1b[", uint64(1))
	}
	f.Fuzz(func(t *testing.T, secret, text string, seed uint64) {
		m, rng := New([]Secret{{Name: "KEY", Value: secret}}), rand.New(rand.NewPCG(seed, 0))
		checkCuttings(t, m, rng, text)
		masked := checkCuttings(t, m, rng, text+" "+secret+" "+text)
		if !catalog.Guessable(strings.TrimSpace(secret)) && !catalog.IsPublicKey(secret) && !strings.Contains(masked, "[redacted:KEY]") {
			t.Fatalf("nothing was masked in %q", masked)
		}
	})
}

// Splitting reads whatever a person stores, so any text must do.
func FuzzSplit(f *testing.F) {
	for _, s := range samples {
		f.Add(s.Value)
	}
	f.Add(`\a !`)
	f.Add("db:\n  password: |\n    FAKE\n<a>b</a> --key 'x' a:b@c(d)/e")
	f.Fuzz(func(t *testing.T, value string) {
		trimmed := strings.TrimSpace(value)
		for _, whole := range []bool{false, true} {
			masked := mask(New([]Secret{{Name: "KEY", Value: value, Whole: whole}}), "\n"+value+"\n")
			if !whole && !catalog.Guessable(trimmed) && !catalog.IsPublicKey(value) && !strings.Contains(masked, "[redacted:KEY]") {
				t.Fatalf("nothing was masked in %q", masked)
			}
		}
	})
}
