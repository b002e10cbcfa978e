package reads

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// In testdata a name says what is expected of it: R_ is a required read, O_ an
// optional one, and N_ is no read. A name may carry a prefix from its code.
var expectation = regexp.MustCompile(`(?i)\b[RO]_[A-Z0-9_]+`)

func archives(t testing.TB) map[string][]txtar.File {
	paths, _ := filepath.Glob("testdata/*.txtar")
	all := map[string][]txtar.File{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(path)] = txtar.Parse(data).Files
	}
	return all
}

func readTree(t testing.TB, files []txtar.File, save func(string) string) []Read {
	var reader Reader
	var all []*Facts
	read := func(f txtar.File, closely bool) {
		if !Wants(filepath.Base(f.Name)) {
			return
		}
		facts, err := reader.Read(f.Name, strings.NewReader(save(string(f.Data))), closely)
		if err != nil {
			t.Fatal(err)
		}
		if facts != nil {
			all = append(all, facts)
		}
	}
	for _, f := range files {
		read(f, false)
	}
	for unsettled := Unsettled(all); unsettled != nil; unsettled = Unsettled(all) {
		for _, f := range files {
			if slices.Contains(unsettled, f.Name) {
				read(f, true)
			}
		}
	}
	return Link(all)
}

func asIs(text string) string { return text }

func TestIdioms(t *testing.T) {
	for name, files := range archives(t) {
		t.Run(name, func(t *testing.T) {
			lines := map[string][]string{}
			want := map[string]bool{}
			for _, f := range files {
				lines[f.Name] = strings.Split(string(f.Data), "\n")
				for _, name := range expectation.FindAllString(string(f.Data), -1) {
					want[strings.ToUpper(name)] = true
				}
			}
			required := map[string]bool{}
			for _, read := range readTree(t, files, asIs) {
				if read.Prefix {
					continue
				}
				name := strings.ToUpper(read.Name)
				for _, prefix := range []string{"TF_VAR_", "APP_", "DB_", "SMTP__", "JWT__", "RETRIES__", "CLOUD__STORE__", "CONNECTIONSTRINGS__"} {
					name = strings.TrimPrefix(name, prefix)
				}
				if !want[name] {
					t.Errorf("%s:%d: %s is not a read", read.File, read.Line, read.Name)
					continue
				}
				required[name] = required[name] || read.Need == Required
				if line := lines[read.File][read.Line-1]; !strings.Contains(strings.ToUpper(line), name) && !strings.Contains(strings.ToLower(line), "elsewhere") {
					t.Errorf("%s is placed at %s:%d, which is %q", name, read.File, read.Line, line)
				}
			}
			for name := range want {
				if got, found := required[name]; !found {
					t.Errorf("%s was missed", name)
				} else if got != (name[0] == 'R') {
					t.Errorf("%s: required is %v", name, got)
				}
			}
		})
	}
}

// Skimming is only a short cut.
func TestShortCutsChangeNothing(t *testing.T) {
	for name, files := range archives(t) {
		var reader Reader
		var all []*Facts
		for _, f := range files {
			if facts, _ := reader.Read(f.Name, strings.NewReader(string(f.Data)), true); facts != nil && Wants(filepath.Base(f.Name)) {
				all = append(all, facts)
			}
		}
		if got, want := readTree(t, files, asIs), Link(all); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

func TestPrefixesAreApplied(t *testing.T) {
	var names []string
	for _, file := range []string{"python.txtar", "go.txtar", "config.txtar", "styles.txtar", "across.txtar", "tables.txtar", "load.txtar"} {
		for _, read := range readTree(t, archives(t)[file], asIs) {
			names = append(names, read.Name)
		}
	}
	for _, want := range []string{"APP_R_FIELD", "R_ALIAS", "DB_R_NESTED", "APP_DB_O_INLINE", "TF_VAR_r_input",
		"DB_R_G26", "APP_R_Y1", "APP_R_D14", "APP_DB_R_FAR", "DB_O_INNER",
		"APP_R_ENVY_URL", "APP_O_LOOKED_UP", "R_PROCESSED", "DB_O_IDLE_TIME", "APP_O_RENAMED_PACKAGE",
		"APP_O_DB_URL", "APP_O_PORT", "Smtp__O_Password", "Smtp__Retries__O_Times", "Cloud__Store__O_Bucket", "ConnectionStrings__O_Main",
		"Jwt__O_Key", "Jwt__O_Issuer", "Jwt__Retries__O_Times"} {
		if !slices.Contains(names, want) {
			t.Errorf("%s is not among %v", want, names)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	for style, save := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"UTF-16":           utf16,
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	} {
		for name, files := range archives(t) {
			// The kernel runs no script whose first two bytes are not #!.
			files = slices.DeleteFunc(files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "bin/") })
			if got, want := readTree(t, files, save), readTree(t, files, asIs); !slices.Equal(got, want) {
				t.Errorf("%s with %s:\n got %v\nwant %v", name, style, got, want)
			}
		}
	}
}

// Cut and spliced files must neither panic nor hang, nor give a name that is none.
func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	damage := func(text string) string {
		for range 1 + random.IntN(3) {
			from, to := random.IntN(len(text)+1), random.IntN(len(text)+1)
			text = text[:from] + text[to:]
		}
		return text[:random.IntN(len(text)+1)]
	}
	for _, files := range archives(t) {
		for range 60 {
			checkSane(t, readTree(t, files, damage))
		}
	}
}

func checkSane(t *testing.T, reads []Read) {
	for _, read := range reads {
		if !isName(read.Name) || read.Line < 1 {
			t.Fatalf("%+v", read)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, files := range archives(f) {
		for _, file := range files {
			f.Add(file.Name, string(file.Data))
		}
	}
	var reader Reader
	f.Fuzz(func(t *testing.T, name, text string) {
		if facts, _ := reader.Read(name, strings.NewReader(text), true); facts != nil {
			checkSane(t, Link([]*Facts{facts}))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const filler = "export function total(items, rate) {\n  // sum every value\n  return items.reduce((sum, item) => sum + item.value * rate, 0) + 'x';\n}\n"
	for name, text := range map[string]string{
		"skimmed": strings.Repeat(filler, 80),
		"read":    strings.Repeat(filler, 40) + fmt.Sprintln("const key = process.env.KEY;") + strings.Repeat(filler, 40),
	} {
		b.Run(name, func(b *testing.B) {
			var reader Reader
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, _ = reader.Read("a.js", strings.NewReader(text), false)
			}
		})
	}
}

// Judging every read of such a file took minutes.
func TestALongChainIsReadToItsEnd(t *testing.T) {
	chain := "const a = " + strings.Repeat("process.env.LINK ||\n", 150_000) + "process.env.LAST"
	reads := readTree(t, []txtar.File{{Name: "a.js", Data: []byte(chain)}}, asIs)
	if last := reads[len(reads)-1]; last.Name != "LAST" || last.Line != 150_001 {
		t.Errorf("%+v", last)
	}
}

// Trying every path through the larger type took a minute.
func TestTypesThatHoldEachOtherGiveAFieldFewNames(t *testing.T) {
	for _, fields := range []int{5, maxNamesakes} {
		source := []byte("type T struct {\n\tB string `env:\"B\"`\n")
		for i := range fields {
			source = fmt.Appendf(source, "\tF%d *T `envPrefix:\"P%[1]d_\"`\n", i)
		}
		found := readTree(t, []txtar.File{{Name: "a.go", Data: append(source, '}')}}, asIs)
		if len(found) == 0 || len(found) > maxPrefixes {
			t.Fatalf("%d names with %d fields", len(found), fields)
		}
	}
}
