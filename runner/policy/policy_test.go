package policy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/runner/proc"
)

// newBin makes a folder of empty programs, and of symlinks written name>target.
func newBin(t testing.TB, entries string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for entry := range strings.FieldsSeq(entries) {
		name, target, isLink := strings.Cut(entry, ">")
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if isLink {
			err = os.Symlink(target, path)
		} else {
			err = os.WriteFile(path, []byte("#!/bin/sh\n"), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func inspect(line, dir string) Command {
	c, _ := Inspect(splitWords(line), dir, dir)
	return c
}

func TestDefaults(t *testing.T) {
	dir := newBin(t, `curl env dash busybox coreutils nc.openbsd deploy.sh sh>dash fetch>curl again>fetch
		ls>busybox wget>busybox cat>coreutils od>coreutils e>env sub/tool>../curl listen>nc.openbsd sub/nice>../curl`)
	const nobody, agents, everyone = 0, 1, 2
	for want, lines := range [][]string{
		nobody: {
			"npm test", "./deploy.sh", "ls", "cat x", "busybox ls", "env A=1 npm test", "e A=1 node x.js", "env -u curl node x.js",
			"git commit -m curl", "npm install curl", "sudo -u ftp ls", "command -v curl", "timeout 5 ls curl", "node -e 1",
			"xargs -I sh ls", "hush run --set sh -- ls", "uv pip install sh", "uv run --with sh x.py", "python3 -m base64",
		},
		agents: {
			"sh -c x", "bash x.sh", "ksh93", "env", "e", "env A=1", "env -i -0", "env -u A", "env env", "printenv A", "od", "base64", "gbase64",
			"busybox sh", "busybox ash", "busybox env", "sudo -s", "sudo -Ei ls", "doas -s", "npx -c ls", "npm exec --call=ls", "flock f -c ls",
			"xargs -0 strings", "env -S 'A=1 xxd'", "timeout 5 env",
		},
		everyone: {
			"curl x", "./curl", "/absent/curl", "CURL", "curl.exe", "fetch", "again", "wget", "listen", "netcat", "busybox wget", "sub/nice ls",
			"env A=1 curl", "env - curl", "env -- A=1 curl", "env -iu A curl", "env -C sub ./tool", "env PATH=sub tool", "e fetch",
			`env -S "cu'r'l -s"`, `env -vS'-i\_curl'`, "env --split-string=curl", "sudo -u root -E A=1 curl", "sudo --user=root -- curl",
			"doas -u root nc", "npx -y curl@1", "npx -p x curl", "bunx curl", "bun x curl", "pnpm dlx curl", "pnpm -C d exec curl",
			"npm exec -- curl", "npm --prefix d x curl", "yarn dlx curl", "uv run --with x curl", "uvx curl", "poetry run curl", "bundle exec curl",
			"timeout -s KILL -k1 5s curl", "timeout -- 5 curl", "nice -n 5 curl", "nice -5 curl", "nohup socat", "xargs -n1 -I {} curl", "xargs -i curl",
			"stdbuf -oL -e 0 curl", "setsid -f telnet", "time -p ftp", "command curl", "hush run --set a -- curl", "hush run curl",
			"sudo env A=1 timeout 5 nice nohup again",
		},
	} {
		for _, line := range lines {
			c := inspect(line, dir)
			forAgent, forPerson := Lists{}.Check(c, true), Lists{}.Check(c, false)
			if (forAgent != nil) != (want >= agents) || (forPerson != nil) != (want == everyone) {
				t.Errorf("%s: for an agent %v, for a person %v", line, forAgent, forPerson)
			}
			if want == everyone && !strings.Contains(fmt.Sprint(forPerson), "\nhint: use `hush request`") {
				t.Errorf("%s: %v", line, forPerson)
			}
		}
	}
}

func TestThePersonsLists(t *testing.T) {
	dir := newBin(t, "dash sh>dash terraform tf>terraform")
	var lists Lists
	change := func(next Lists, err error) {
		if lists = next; err != nil {
			t.Fatal(err)
		}
	}
	change(lists.Allowing("/usr/bin/curl"))
	change(lists.Allowing("sh"))
	change(lists.Denying("terraform"))
	change(lists.Denying("sudo"))
	change(lists.Denying("od"))
	for line, denied := range map[string]bool{"curl": false, "sh": false, "dash": true, "wget": true, "tf": true, "sudo ls": true, "nice terraform": true} {
		if err := lists.Check(inspect(line, dir), true); (err != nil) != denied {
			t.Errorf("%s: %v", line, err)
		}
	}
	if got := fmt.Sprint(lists.Denied()); got != "[ftp nc ncat od socat sudo telnet terraform wget] [base64 bash csh dash env fish ksh printenv strings tcsh xxd zsh]" {
		t.Errorf("got %s", got)
	}
	change(lists.Denying("curl"))
	change(lists.Denying("sh"))
	change(lists.Allowing("terraform"))
	if got := fmt.Sprint(lists); got != "{[] [od sudo]}" {
		t.Errorf("after undoing: %s", got)
	}
	for _, name := range []string{"", "curl -s", "a\nb", "*"} {
		if _, err := lists.Denying(name); err == nil {
			t.Errorf("%q was taken for a name", name)
		}
	}
}

func TestResolve(t *testing.T) {
	dir := newBin(t, "a/tool b/tool b/data b/folder a/folder/x here b/link>tool deep/er/x deep/tool jump>deep/er loop>loop")
	for _, name := range []string{"a/data", "a/only"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		"tool": "/a/tool", "data": "/b/data", "folder": "/b/folder", "link": "/b/link", "./here": "/here", "jump/../tool": "/deep/tool",
		"only": "126 chmod", "./a": "126 folder", "absent": "127 PATH", "here": "127 ./here", "npm test": "127 separately",
		"A=1": "127 variables", "./loop": "127 path", "": "125 name one",
	} {
		c, err := Inspect([]string{command}, dir, "a:"+dir+"/b")
		if exit, says, fails := strings.Cut(want, " "); fails {
			if fmt.Sprint(proc.ExitCode(err)) != exit || !strings.Contains(fmt.Sprint(err), says) {
				t.Errorf("%q: exit %d, %v", command, proc.ExitCode(err), err)
			}
		} else if err != nil || c.Program != dir+want {
			t.Errorf("%q: %s, %v", command, c.Program, err)
		}
	}
}

func TestTooManyWrappers(t *testing.T) {
	if _, err := Inspect(slices.Repeat([]string{"nice"}, 100000), "/", "/"); !strings.Contains(fmt.Sprint(err), "wrappers") {
		t.Errorf("got %v", err)
	}
}

func TestInlineCode(t *testing.T) {
	dir := newBin(t, "python3.12 py>python3.12")
	for line, want := range map[string]string{
		"node -e 1": "node -e", "node -pe 1": "node -p", "nodejs --eval=1": "node --eval", "node -r x -p 1": "node -p",
		"node --env-file-if-exists .env -e 1": "node -e", "node --import data:text/javascript,1 x.js": "node --import with code",
		"node": "node reading stdin", "node - a": "node reading stdin", "python3 /dev/stdin": "python reading stdin",
		"py -uc1": "python -c", "python -W ignore -c 1": "python -c", "uv run python -c 1": "python -c", "npx tsx@4 -e 1": "tsx -e",
		"ruby -ne 1": "ruby -e", "perl -lane 1": "perl -e", "perl '-Mstrict;1' x.pl": "perl -M with code", "php -d a=b -r 1": "php -r",
		"deno eval 1": "deno eval", "deno run -A -": "deno reading stdin", "bun -e 1": "bun -e", "bash -o pipefail -ec ls": "bash -c",
		"awk -F : {print}": "awk program", "gawk -f - x": "awk reading stdin", "make -sf - all": "make reading stdin", "make --file=/dev/stdin": "make reading stdin",
		"python3 -m code": "python reading stdin", "rails c": "rails reading stdin", "irb": "irb reading stdin", "git -C d -c a=b log": "git -c", "git rebase -x ls": "git -x",
		"find . -exec ls ;": "find -exec", "npx -c ls": "npx -c", "timeout 5 env A=1 node -e 1": "node -e",
		"node x.js -e 1": "", "node --inspect x.js -p 80": "", "node --version": "", "node --test": "", "python -m pytest -c x": "",
		"python x.py -c 1": "", "perl -Mfeature=say x.pl": "", "ruby -rset x.rb": "", "php -S localhost:80": "", "deno run eval": "",
		"awk -f x.awk data": "", "sh -e x.sh": "", "git commit -c HEAD": "", "git clean -x": "", "grep -e x": "", "bun install": "",
	} {
		c := inspect(line, dir)
		if c.Inline != want || want != "" && c.Prefix != nil {
			t.Errorf("%s: inline %q, prefix %q; want %q", line, c.Inline, c.Prefix, want)
		}
	}
}

func TestPrefix(t *testing.T) {
	for line, want := range map[string]string{
		"gh pr list --limit 5": "gh pr", "npm test": "npm test", "npm run migrate -- --to 4": "npm run migrate", "pytest -x a": "pytest",
		"docker compose up -d": "docker compose up", "node --inspect x.js a": "node --inspect x.js", "python -m pytest a": "python -m pytest",
		"npx prisma migrate dev": "npx prisma migrate", "npx prisma@5 db push": "npx prisma@5 db", "deno run -A x.ts a": "deno run -A x.ts",
		"env A=1 timeout 5 gh pr view": "env A=1 timeout 5 gh pr", "env -S 'gh pr list'": "",
	} {
		if c := inspect(line, "/absent"); strings.Join(c.Prefix, " ") != want {
			t.Errorf("%s: got %q, want %s", line, c.Prefix, want)
		}
	}
}

func TestQuote(t *testing.T) {
	args := []string{"A=1", "--to=0.4", "", "a b", "it's", "it's $A", "é", "*", "~", "a\n\x1b[2J'\"\\", "\u202e", "\xff", `\n`}
	const want = `'A=1' --to=0.4 '' 'a b' "it's" 'it'\''s $A' 'é' '*' '~' $'a\n\x1b[2J\'"\\' $'\u202e' $'\xff' '\n'`
	if got := Quote(args); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "\u202e" }) // \u depends on the locale
	read, err := exec.Command("bash", "-c", `printf '%s\0' `+Quote(args)).Output()
	if err != nil || string(read) != strings.Join(args, "\x00")+"\x00" {
		t.Errorf("bash read %q, %v", read, err)
	}
}

func FuzzInspect(f *testing.F) {
	for _, line := range []string{"env -S 'A=1 sudo -u x npx a@1' b", "node --x y -e", "python -m", "git -c", "flock f -c", "env -S", "timeout -- 5 ''"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := splitWords(line)
		c, _ := Inspect(args, "/absent", "/absent")
		if !slices.Equal(args, splitWords(line)) || !slices.Equal(c.Prefix, args[:len(c.Prefix)]) {
			t.Errorf("%q: arguments %q, prefix %q", line, args, c.Prefix)
		}
		if shown := fmt.Sprint(Quote(args), Lists{}.Check(c, true)); strings.ContainsAny(shown, "\x1b\r") {
			t.Errorf("%q is shown as %q", line, shown)
		}
	})
}
