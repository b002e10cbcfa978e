package mask

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Each script prints $S in several ways, each followed by a line with "==".
var scripts = map[string][]string{
	"python3": {"-c", `
import base64, html, json, os, shlex, urllib.parse as u
s = os.environ["S"]; b = s.encode()
for text in [repr(s), ascii(s), repr(b), json.dumps(s), json.dumps(json.dumps(s)), json.dumps(s, ensure_ascii=False),
        repr(json.dumps(s)), shlex.quote(s), html.escape(s), u.quote(s), u.quote_plus(s), u.quote(u.quote(s, safe="")),
        s.encode("ascii", "xmlcharrefreplace").decode(), base64.encodebytes(b"u:" + b).decode(),
        base64.urlsafe_b64encode(b).decode(), base64.b32encode(b).decode(), b.hex(), b.hex(" "), b.hex(":"),
        str(list(b)), b.decode("latin-1"), json.dumps(b.decode("cp1252", "replace"))]:
    print(text + "\n==")`},
	"node": {"-e", `
const s = process.env.S
for (const text of [require("util").inspect(s, {colors: true, breakLength: Infinity}), JSON.stringify(s), JSON.stringify(JSON.stringify({s})),
    encodeURIComponent(s), encodeURI(s), new URLSearchParams({s}).toString(), Buffer.from(s).toString("base64url"),
    escape(s), JSON.stringify([...Buffer.from(s)])])
  console.log(text + "\n==")`},
	"bash": {"-c", `
printf '%q\n==\n' "$S"; LC_ALL=C printf '%q\n==\n' "$S"; declare -p S; echo ==
(set -x; : "$S") 2>&1; echo ==; echo "$S" | base64; echo ==`},
}

func TestWhatRealProgramsPrint(t *testing.T) {
	for program, args := range scripts {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			for _, value := range []string{
				`FAKE p@ss/w0rd+'single' "double" <a&b> $HOME \n 100%41 ~end`,
				"FAKE\tmot de passé 日本語 😀 end", "FAKE'p&ss\\1", pemBody,
			} {
				command := exec.Command(program, args...)
				command.Env = append(os.Environ(), "S="+value, "PYTHONUTF8=1")
				output, err := command.Output()
				if err != nil {
					t.Fatal(err)
				}
				secrets := []Secret{{Name: "S", Value: value}}
				m, f := New(secrets), NewFinder(secrets)
				for printed := range strings.SplitSeq(strings.TrimSuffix(string(output), "\n==\n"), "\n==\n") {
					masked := mask(m, printed)
					if strings.Count(masked, "[redacted:S]") != 1 || len(masked) > len(`declare -x S=$'[redacted:S]'`)+2 {
						t.Errorf("%q became %q", printed, masked)
					}
					if find(t, f, strings.NewReader(printed)) == "" {
						t.Errorf("nothing found in %q", printed)
					}
				}
			}
		})
	}
}
