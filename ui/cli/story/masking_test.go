package story

import (
	"os"
	"strings"
	"testing"

	"hush/ui/hushtest"
)

func TestMaskedDataFailsTheRun(t *testing.T) {
	s := newShop(t, "")
	s.Write("pg_dump", "#!/bin/sh\necho $SESSION_SECRET\n")
	const run = `hush run -- sh -c 'echo $SESSION_SECRET' `
	for script, damaged := range map[string]string{
		run + "> config.json":                            "a file that is no log",
		`hush run -- sh -c 'printf "\0$SESSION_SECRET"'`: "binary output",
		"hush run -- sh ./pg_dump":                       "a dump",
		run:                                              "",
		run + "> build.log":                              "",
		run + ">> notes":                                 "",
		run + "> all 2>&1":                               "",
		`hush run -- printf '\0' > archive`:              "",
		`hush run -- sh -c 'echo $SESSION_SECRET >&2' > data`: "",
	} {
		if result := s.Exec("sh", "-c", script); damaged == "" {
			gets(t, result, 0)
		} else {
			gets(t, result, 125, "masking SESSION_SECRET has damaged "+damaged, "write the file itself")
		}
	}
	gets(t, s.Exec("sh", "-c", `hush run -- sh -c 'echo $SESSION_SECRET; exit 3' > data`), 3, "has damaged")
	if _, err := os.Stat("/dev/full"); err == nil {
		gets(t, s.Exec("sh", "-c", "hush run -- echo hello > /dev/full"), 125, "no space left")
	}
}

func TestAToolResultMasksWhatItsCommandDoesNotHold(t *testing.T) {
	s := newShop(t, "")
	const other, replaced, inherited = "FAKE-other-Vb3nM8xZ1cQ5", "FAKE-replaced-Hy6Jd5sFg7Lm", "FAKE-inherited-Tr4eW2qA9sD"
	s.Stdin("OTHER_KEY="+replaced+"\n").Must("import", "-", "--set", "elsewhere")
	s.Stdin("OTHER_KEY="+other+"\n").Must("import", "-", "--set", "elsewhere", "--replace")
	s.Write("show.sh", "echo "+other+" "+replaced+" $MY_API_KEY; echo guess "+other[5:len(other)-1])
	s.open()
	pending := s.With("MY_API_KEY="+inherited).MCP().Go("hush_run", hushtest.Args{"command": "cat", "args": []string{"show.sh"}})
	s.answer("y")
	text := pending.Wait().Text
	if holdsNoSecret(t, text); !strings.Contains(text, "echo [redacted:OTHER_KEY] [redacted:OTHER_KEY]") || !strings.Contains(text, other[5:len(other)-1]) {
		t.Errorf("got %s", text)
	}
	s.Write("show", "#!/bin/sh\necho $MY_API_KEY")
	_ = os.Chmod(s.Path("show"), 0o755)
	wait := background(s.agent.With("MY_API_KEY="+inherited), "run", "--", "./show")
	s.answer("y")
	gets(t, wait(), 0, "[redacted:MY_API_KEY]")
}

func TestAFileThatAnAgentsCommandWroteIsNamed(t *testing.T) {
	s := newShop(t, "")
	s.Write("old.txt", sessionSecret)
	s.Write("build", "#!/bin/sh\nmkdir dist; echo $SESSION_SECRET > dist/app.js; touch -t 200001010000 dist/app.js")
	_ = os.Chmod(s.Path("build"), 0o755)
	s.open()
	wait := s.start("run", "--real", "SESSION_SECRET", "--", "./build")
	s.answer("y")
	result := wait()
	s.window.See("left SESSION_SECRET in dist/app.js")
	// On a busy machine the result does not wait for the search.
	if log := s.Must("log").Stdout; strings.Contains(log+result.Stderr, "old.txt") || !strings.Contains(log, "dist/app.js") {
		t.Errorf("said %s\nlogged %s", result.Stderr, log)
	}
	gets(t, result, 0)
}

func TestLeaksAsksTheWindowWithoutTheKey(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	s.Write("notes.txt", strings.Repeat("line\n", 1<<20)+sessionSecret)
	s.open()
	s.Write("check", "#!/bin/sh\nhush leaks")
	_ = os.Chmod(s.Path("check"), 0o755)
	wait := s.start("run", "--real", "SESSION_SECRET", "--", "./check")
	s.answer("y")
	gets(t, wait(), 1, "notes.txt:1048577", "SESSION_SECRET")
	gets(t, s.Run("log"), 0, "text sent to the window")
}
