package dotenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"hush/vault/varname"
)

type values = map[string]string

type readCase struct {
	Name, Input string
	Bytes       []byte `json:"input_base64"`
	Want        values
	ErrorLine   int `json:"error_line"`
	Note        bool
}

func sharedCases(t testing.TB) []readCase {
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []readCase
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	return cases
}

func valuesOf(entries []Entry) values {
	got := values{}
	for _, entry := range entries {
		got[entry.Name] = entry.Value
	}
	return got
}

func (c readCase) check(t *testing.T) {
	file, err := Read(bytes.NewReader(append(c.Bytes, c.Input...)))
	told := fmt.Sprint(err, file.Notes)
	if strings.Contains(strings.ToLower(told), "fake") {
		t.Errorf("the input is quoted in %q", told)
	}
	if c.ErrorLine > 0 {
		if !strings.HasPrefix(told, fmt.Sprintf("line %d: ", c.ErrorLine)) || !strings.Contains(told, "\nhint: ") || file.Entries != nil {
			t.Fatalf("got %v and %v, want only an error at line %d", file.Entries, err, c.ErrorLine)
		}
		return
	}
	if got := valuesOf(file.Entries); err != nil || !maps.Equal(got, c.Want) || len(file.Entries) != len(c.Want) {
		t.Fatalf("got %q, %v; want %q", got, err, c.Want)
	}
	if (len(file.Notes) > 0) != c.Note {
		t.Errorf("notes: %v, want some: %v", file.Notes, c.Note)
	}
}

func TestCasesHoweverSaved(t *testing.T) {
	crlf := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	savers := map[string]func(string) string{
		"crlf": crlf, "utf16le": utf16(unicode.LittleEndian), "utf16be": utf16(unicode.BigEndian),
		"bom":              func(text string) string { return "\ufeff" + text },
		"no-final-newline": func(text string) string { return strings.TrimRight(text, "\r\n") },
		"blank-lines":      func(text string) string { return text + "\n \t\n\n" },
	}
	for _, c := range sharedCases(t) {
		t.Run(c.Name, c.check)
		if c.Bytes != nil {
			continue
		}
		for name, save := range savers {
			saved := c
			saved.Input = save(strings.TrimPrefix(c.Input, "\ufeff"))
			t.Run(c.Name+"/"+name, saved.check)
		}
	}
}

func TestCornersOfTheRules(t *testing.T) {
	const pem = "-----BEGIN FAKE-----\nZmFrZQ==\n-----END FAKE-----"
	wrapped := strings.Repeat("ZmFr", 19)
	good := func(input string, note bool, pairs ...string) readCase {
		want := values{}
		for pair := range slices.Chunk(pairs, 2) {
			want[pair[0]] = pair[1]
		}
		return readCase{Input: input, Want: want, Note: note}
	}
	bad := func(input string, line int) readCase { return readCase{Input: input, ErrorLine: line} }
	for i, c := range []readCase{
		good("", false),
		good("export=1\nexport\tB\t=\t2\t# c\nexporter = 3", false, "export", "1", "B", "2", "exporter", "3"),
		good("export A\nB # why\n", true),
		good("A==x=", false, "A", "=x="),
		good("A: 'x y' # c", true, "A", "x y"),
		good("A=\u00a0'x'", true, "A", "x"),
		good("A=x\u00a0 # c", true, "A", "x"),
		good("A=x\u00a0y\ufffd", false, "A", "x\u00a0y\ufffd"),
		good("A=it’s", false, "A", "it’s"),
		good(`A='C:\dir\' # c`+"\nB='x'", false, "A", `C:\dir\`, "B", "x"),
		good(`A='x\' # y'`, true, "A", `x\' # y`),
		good("A='x\ny\\'\nz'", true, "A", "x\ny\\'\nz"),
		good(`A='x\'\''y'`, true, "A", `x\'y`),
		good("A=`x\n${A}`", true, "A", "x\n${A}"),
		good(`A="C:\new\"`+"\nB=\"x\"", true, "A", `C:\new\`, "B", "x"),
		good(`A="x\r\\n\\"`, true, "A", "x\r\\n\\"),
		good(`A="["#fff"]" # "c"`, true, "A", `["#fff"]`),
		good(`A="[1, 2]"`, false, "A", "[1, 2]"),
		good("A='${B}'\nB=1\nC=${A}", true, "A", "${B}", "B", "1", "C", "${B}"),
		good("A='\\n'\nB=\"${A}\"", true, "A", `\n`, "B", `\n`),
		good("A=1\nA=${A}2", true, "A", "12"),
		good("A=\nB=1\nC=${A:-${B}}|${B:-${A}}|${X:-${B}}|${A:-{}}", true, "A", "", "B", "1", "C", "1|1|${X:-${B}}|{}"),
		good("A=${B}\nB=1", true, "A", "${B}", "B", "1"),
		good("A=x${y$", false, "A", "x${y$"),
		good("A=1\nB=$AB", false, "A", "1", "B", "$AB"),
		good("A="+pem+" # c\nB="+pem, true, "A", pem, "B", pem),
		good("A="+wrapped+"\nA_LONG_NAME_WITH_NO_VALUE=", false, "A", wrapped, "A_LONG_NAME_WITH_NO_VALUE", ""),
		bad("A="+wrapped+"\nZmFrZWZha2VmYWtl", 2),
		bad("A=-----BEGIN FAKE-----\nZmFrZQ==\nB="+pem, 1),
		bad("A="+pem+"\n-----BEGIN FAKE-----\nZmFrZQ==", 4),
		bad("A='1\n2'\nB=\"fake\nC=\"x\"", 3),
		bad("A:fake", 1), bad("A:\n  B: fake", 2), bad("=fake", 1), bad("-A=fake", 1), bad("fake#fake", 1),
		bad("[fake]\nA=1", 1), bad("A=1\n\ufeffB=fake", 2), bad("A=`fake", 1), bad(`A="{"a":fake}"`, 1),
		bad("A=1\nB=fake\x00", 2), bad("A\x00=\x001\x00", 1), bad("\ufeffA=1\nB=fake\xe9", 2),
		bad("\xff\xfeA\x00=\x00\x00\xd8", 1),
		good("# c\rA=1\rB='x\ry'\r", false, "A", "1", "B", "x\ny"), bad("A=fake\rB=fake\nC=1", 1),
		bad(strings.Repeat("N", varname.MaxLength+1)+"=fake", 1),
	} {
		t.Run(fmt.Sprint(i), c.check)
	}
}

func TestLinesAndOrder(t *testing.T) {
	file, err := Read(strings.NewReader("B='1\n2'\n\nA=3\nfaketail\nB=4\n"))
	if want := []Entry{{"B", "4", 6}, {"A", "3", 4}}; err != nil || !slices.Equal(file.Entries, want) {
		t.Fatalf("got %v, %v", file.Entries, err)
	}
	want := []Note{{5, "", "skipped: a name with no value"}, {6, "B", "also set on line 1; the later value is used"}}
	if !slices.Equal(file.Notes, want) {
		t.Errorf("got %v", file.Notes)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLimits(t *testing.T) {
	largest := strings.Repeat("x", MaxValue)
	for name, c := range map[string]readCase{
		"largest value": {Input: "A=" + largest, Want: values{"A": largest}},
		"larger":        {Input: "A='x" + largest + "'", ErrorLine: 1},
		"doubling":      {Input: "A=xx\n" + strings.Repeat("A=${A}${A}\n", 60), ErrorLine: 21},
		"copies":        {Input: "A=" + largest + "\n" + strings.Repeat("B=${A}\n", 100), ErrorLine: 65},
		"names":         {Input: strings.Repeat("A\n", maxEntries+1), ErrorLine: maxEntries + 1},
		"open defaults": {Input: "A=\nB=" + strings.Repeat("${A:-", MaxValue), ErrorLine: 2},
		"apostrophes":   {Input: "A='" + strings.Repeat(`\' #`, MaxValue) + "'", ErrorLine: 1},
	} {
		t.Run(name, c.check)
	}
	if _, err := Read(endless{}); err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
		t.Errorf("endless input: %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	var input bytes.Buffer
	for i := range 1000 {
		fmt.Fprintf(&input, "# service %d\nSERVICE_%d_KEY=\"FAKE-0123456789abcdefghijklmnopqrstuvwxyz\"\n", i, i)
	}
	b.SetBytes(int64(input.Len()))
	for b.Loop() {
		if _, err := Read(bytes.NewReader(input.Bytes())); err != nil {
			b.Fatal(err)
		}
	}
}
