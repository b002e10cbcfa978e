package dotenv

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// load gives the texts to a framework as files, later ones winning. ELSEWHERE is set by a file that is not loaded.
func load(t *testing.T, framework Framework, texts ...string) map[string]Expanded {
	t.Helper()
	var files []File
	for _, text := range texts {
		file, err := Scope{Raw: true}.Read(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return framework(files, map[string]bool{"ELSEWHERE": true})
}

// The values are those of @next/env 16 and of loadEnv in Vite 7 and 8.
func TestFrameworksGiveWhatTheirLoadersDo(t *testing.T) {
	for _, c := range []struct{ files, next, vite string }{
		{"X=http://${H}:$P/x\nH=${H2}\nH2=h\nP=1", "http://h:1/x", "http://h:1/x"},
		{"A=1\nX='$A' # c", "1", "1"},
		{"A=1\nX=`${A}`", "1", "1"},
		{"A=1\nexport X=\"a\\n$A.$A-x\"", "a\n1.1-x", "a\n1.1-x"},
		{"A=1\nX=$A\nA=2", "2", "2"},
		{"A=1\nX=${A:-x}", "x", "1"},
		{"A=1\nX=${A:-x} | A=2", "2", "2"},
		{"A=\nX=${A:-x}", "x", "x"},
		{"X=${U:-http://a-b:1/c}", "http://a-b:1/c", "http://a-b:1/c"},
		{"X=${U:-}", "", ""},
		{"A=1\nX=${A-x}", "1-x}", "1"},
		{"A=\nX=${A-x}", "-x}", "x"},
		{"A=1\nX=${A:+--a=${A}}", "1:+--a=1}", "--a=1"},
		{"A=\nX=${A:+x}", ":+x}", ""},
		{"A=1\nX=${U:-${V:-$A/z}}", "1/z", "1/z"},
		{"A=1\nX=${A:-${U}}", "1", "1"},
		{"X=${X:-3000}", "3000", "3000"},
		{"X=${X:-a} | X=${X:-b}", "b", "b"},
		{"PORT=${PORT:-3000}\nX=l:${PORT}", "l:3000", "l:3000"},
		{"A=1\nX=db/$A | A=${B}2\nB=b", "db/b2", "db/b2"},
		{"A=1\nX=[$A] | A=", "[]", "[]"},
		{"A=1 | X=db/$A", "db/", "db/1"},
		{"A=1 | X=${A:-x}", "x", "1"},
		{"X=db/$ELSEWHERE", "db/", "db/"},
		{"A=1\nX=\"\\$5 \\${A} $A\"", "$5 ${A} 1", "$5 ${A} 1"},
		{"X=FAKE$$", "FAKE$$", "FAKE$$"},
		{"A=1\nX=${A}:FAKE$!", "${A}:FAKE$!", "1:FAKE$!"},
		{"A=1\nX=${A", "1", "${A"},
	} {
		files := strings.Split(c.files, " | ")
		next, vite := load(t, Next, files...)["X"], load(t, Vite, files...)["X"]
		if next.Value != c.next || vite.Value != c.vite || slices.ContainsFunc(append(next.Notes, vite.Notes...), Note.Unresolved) {
			t.Errorf("%q: Next.js gives %v and Vite %v, want %q and %q", c.files, next, vite, c.next, c.vite)
		}
	}
}

func TestWhatMayDifferIsNoted(t *testing.T) {
	both, next, vite := []Framework{Next, Vite}, []Framework{Next}, []Framework{Vite}
	for _, c := range []struct {
		frameworks        []Framework
		files, want, note string
	}{
		{both, "X=${HOME}/data", "${HOME}/data", noteUnset},
		{both, "A=1\nX=$A:FAKE$word@${A}", "1:FAKE$word@1", noteUnset},
		{both, "X=$2b$10$FAKE", "$2b$10$FAKE", noteUnset},
		{both, "A=l:$PORT\nX=$A/x", "l:$PORT/x", noteUnset},
		{both, "X=${U:-${V}}", "${V}", noteUnset},
		{both, "X=a | X=$X b", "$X b", noteCircle},
		{both, "X=$Y\nY=$X", "$X", noteCircle},
		{both, "X=l:${PORT:-3000}", "l:3000", noteDefault},
		{both, "X=$ELSEWHERE", "", noteElsewhere},
		{both, "A=FAKE\\$word\nX=u:${A}@h", "u:FAKE$word@h", noteDollar},
		{both, "A=FAKE$$\nX=u:${A}@h", "u:FAKE$$@h", noteDollar},
		{next, "A=1 | X=$A", "", noteBeneath},
		{next, "X=FAKE\\$word", "FAKE$word", noteAgain},
		{vite, "X=$Y\nY=$Z\nZ=1", "1", noteChain},
		{vite, "X=a${Y:+b}\nY=$UNSET", "ab", noteChain},
	} {
		for i, framework := range c.frameworks {
			files := strings.Split(c.files, " | ")
			got := load(t, framework, files...)["X"]
			noted := slices.ContainsFunc(got.Notes, func(note Note) bool { return note.Name == "X" && note.Text == c.note })
			if got.Value != c.want || !noted || got.File != len(files)-1 {
				t.Errorf("%q, framework %d: got %v, want %q and %q", c.files, i, got, c.want, c.note)
			}
		}
	}
}

func TestFrameworksLeaveJSONAloneAndAlwaysEnd(t *testing.T) {
	var doubling, copies strings.Builder
	doubling.WriteString("A0=xx\n")
	copies.WriteString("A=" + strings.Repeat("x", MaxValue) + "\n")
	for i := range 100 {
		fmt.Fprintf(&doubling, "A%d=${A%d}${A%[2]d}\n", i+1, i)
		fmt.Fprintf(&copies, "B%d=${A}\n", i)
	}
	for _, framework := range []Framework{Next, Vite} {
		if got := load(t, framework, `{"A": "1", "X": "$A \\$A"}`)["X"].Value; got != `$A \$A` {
			t.Errorf("JSON gives %q", got)
		}
		for _, text := range []string{doubling.String(), copies.String(), "X=$A\nA=$B\nB=$A"} {
			total, unresolved := 0, false
			for name, got := range load(t, framework, text) {
				total += len(got.Value)
				unresolved = unresolved || slices.ContainsFunc(got.Notes, Note.Unresolved)
				if len(got.Value) > MaxValue {
					t.Errorf("%s has %d bytes", name, len(got.Value))
				}
			}
			if !unresolved || total > maxFile+2*MaxValue {
				t.Errorf("%.20q: %d bytes, and unresolved is %v", text, total, unresolved)
			}
		}
	}
}
