package proc

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// screen is a bare pty with a program on it.
type screen struct {
	*transcript
	cmd         *exec.Cmd
	master, tty *os.File
	modes       unix.Termios // as at the start
}

func onScreen(t *testing.T, typeAhead string, args ...string) *screen {
	t.Parallel()
	s := &screen{transcript: &transcript{t: t}, cmd: exec.Command(args[0], args[1:]...)}
	var err error
	s.master, s.tty, err = openPTY(Terminal{Size: Size{Row: 31, Col: 97}})
	check(err)
	s.modes = *modesOf(s.tty)
	go io.Copy(s, s.master) //nolint:errcheck
	s.press(typeAhead)
	s.cmd.Env, s.cmd.Dir = testEnv(), t.TempDir()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.tty, s.tty, s.tty
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(s.cmd.Start())
	t.Cleanup(func() {
		_, _, _ = s.master.Close(), s.tty.Close(), s.cmd.Process.Kill()
		_ = s.cmd.Wait()
	})
	return s
}

func scriptOnScreen(t *testing.T, text string) *screen { return onScreen(t, "", shell, "-c", text) }

// typedAtShell types a line at a shell with job control.
func typedAtShell(t *testing.T, line string) *screen {
	s := onScreen(t, "", shell, "-i")
	s.see("prompt> ")
	s.press(line + "\r")
	s.see("\n")
	return s
}

func (s *screen) press(keys string) { must(io.WriteString(s.master, keys)) }

func (s *screen) awaitRaw() {
	s.t.Helper()
	if !eventually(func() bool { return modesOf(s.tty).Lflag&unix.ICANON == 0 }) {
		s.t.Fatalf("the terminal is not raw after %q", s)
	}
}

func (s *screen) wantFirstModes() {
	s.t.Helper()
	if got := *modesOf(s.tty); got != s.modes {
		s.t.Errorf("modes are %+v, want %+v", got, s.modes)
	}
}

const whichAreTerminals = `run sh -c 'for i in 0 1 2; do test -t $i && r=${r}y || r=${r}n; done; echo "<$r>" >/dev/tty'`

func TestEachStreamIsATerminalOnlyIfItWas(t *testing.T) {
	cases := [][2]string{
		{"", "yyy"}, {"| cat", "yny"}, {"</dev/null", "nyy"}, {"2>log", "yyn"}, {">log 2>&1", "ynn"},
		{"</dev/null >log 2>&1", "nnn"}, {"</dev/tty 2>/dev/tty", "yyy"},
	}
	var text strings.Builder
	for _, c := range cases {
		text.WriteString(whichAreTerminals + " " + c[0] + "\n")
	}
	s := scriptOnScreen(t, text.String()+"echo end; read wait")
	for _, c := range cases {
		s.see("<")
		if got := s.see("\n"); got != c[1]+">\r" {
			t.Errorf("%q: got %q, want %s", c[0], got, c[1])
		}
	}
	s.see("end")
	s.wantFirstModes()
}

func TestColoursModesAndSize(t *testing.T) {
	s := scriptOnScreen(t, `stty erase ^B; exec run sh -c 'printf "\033[31mred\033[0m\n"; stty -a; stty size; trap "stty size" WINCH; echo ready; while :; do sleep 0.02; done'`)
	s.see("\x1b[31mred\x1b[0m\r\n")
	s.see("erase = ^B")
	s.see("31 97\r\nready")
	resize(s.master, Size{Row: 40, Col: 120})
	s.see("40 120")
}

func TestRawKeys(t *testing.T) {
	s := scriptOnScreen(t, `run sh -c 'stty raw -echo; echo ready; head -c 8 | od -An -tx1 | tr -d " "'; echo "exit $?"; read wait`)
	s.see("ready\n")
	s.press("\x03\x1a\r\x13\x04\x1b[A")
	s.see("031a0d13041b5b41")
	s.see("exit 0")
	s.wantFirstModes()
}

func TestTypeAhead(t *testing.T) {
	s := onScreen(t, "one\rtwo\x04\x04thr", tools+"/run", "sh", "-c", `echo "<$(cat)>"; read line; echo "<$line>"`)
	if echoed := s.see("<one\r\ntwo>"); echoed != "one\r\ntwothr" {
		t.Errorf("echoed %q", echoed)
	}
	s.press("ee\r")
	s.see("<three>")
}

func TestLargePaste(t *testing.T) {
	s := scriptOnScreen(t, `exec run sh -c 'stty raw -echo; echo ready; head -c 300000 | wc -c'`)
	s.see("ready")
	s.press(strings.Repeat("x", 300000))
	s.see("300000")
}

func TestCtrlCAndResizeArriveOnce(t *testing.T) {
	for _, redirection := range []string{"", "</dev/null", "</dev/null >/dev/tty 2>&1"} {
		t.Run(redirection, func(t *testing.T) {
			s := scriptOnScreen(t, "exec run count "+redirection)
			s.pid()
			s.press("\x03")
			s.see("got interrupt")
			resize(s.master, Size{Row: 5, Col: 5})
			s.see("got window")
			check(s.cmd.Process.Signal(syscall.SIGTERM))
			s.see("got terminated")
			if exit := exitOf(s.cmd); exit != 7 || strings.Count(s.String(), "got") != 3 {
				t.Errorf("exit %d after %q", exit, s)
			}
		})
	}
}

func TestModesReturnAfterACrash(t *testing.T) {
	s := scriptOnScreen(t, `run sh -c 'stty raw -echo; kill -KILL $$'; echo "exit $?"; read wait`)
	s.see("exit 137")
	s.wantFirstModes()
}

func TestCtrlZ(t *testing.T) {
	for _, line := range []string{"run count", "run count | cat", "run count </dev/null", `sh -c 'run count; exit $?'`} {
		t.Run(line, func(t *testing.T) {
			s := typedAtShell(t, line)
			command := s.pid()
			for range 2 {
				s.press("\x1a")
				s.see("prompt> ")
				awaitState(t, command, "T")
				s.wantFirstModes()
				s.press("fg\r")
				awaitState(t, command, "SR")
			}
			check(syscall.Kill(command, syscall.SIGTERM))
			s.see("got terminated")
			s.see("prompt> ")
			s.wantFirstModes()
		})
	}
}

func TestCtrlZWithNoShellToReturnTo(t *testing.T) {
	s := scriptOnScreen(t, `exec run sh -c 'trap "echo continued" CONT; echo ready; read line'`)
	s.see("ready")
	s.press("\x1a")
	s.see("continued")
}

func TestBackgroundJobStopsOnlyToRead(t *testing.T) {
	s := typedAtShell(t, `run sh -c 'echo "pid $$."; until [ -e seen ]; do sleep 0.01; done; read line; echo "<$line>"' & echo "$!" >job`)
	command := s.pid()
	s.press(": >seen\r")
	awaitState(t, command, "T")
	s.press(`echo pi''d $(cat job).` + "\r")
	awaitState(t, s.pid(), "T")
	s.wantFirstModes()
	s.press("fg\r")
	s.awaitRaw()
	s.press("typed\r")
	s.see("<typed>")
}

func TestBgThenFg(t *testing.T) {
	s := typedAtShell(t, "run count")
	command := s.pid()
	s.press("\x1a")
	s.see("prompt> ")
	s.press("bg\r")
	awaitState(t, command, "SR")
	s.press("echo $((6*7))\r")
	s.see("42\r\n")
	s.wantFirstModes()
	s.press("fg\r")
	s.awaitRaw()
	s.press("\x03")
	s.see("got interrupt")
	check(syscall.Kill(command, syscall.SIGTERM))
}

func TestPagerKeepsTheKeyboard(t *testing.T) {
	s := scriptOnScreen(t, `run sh -c 'while echo text; do sleep 0.02; done' | { read text; stty -icanon </dev/tty; echo paging; sleep 0.4; echo "<$(head -c 3 </dev/tty)>"; }`)
	s.see("paging")
	s.press("jjq")
	s.see("<jjq>")
}

func TestTypedInputInAPipeline(t *testing.T) {
	s := scriptOnScreen(t, `run cat | tr a-z A-Z; run poller | cat`)
	s.awaitRaw()
	s.press("abc\r\x04")
	s.see("ABC\r\n")
	s.see("polling")
	s.press("word\r")
	s.see("polled <word>\r\n")
}

func TestPasswordPromptBesideOtherInput(t *testing.T) {
	const asks = `run sh -c 'stty -echo </dev/tty; printf Password: >/dev/tty; read word </dev/tty; echo "<${#word} $(cat)>" >/dev/tty'`
	for _, text := range []string{"FEED=fed " + asks, "echo fed | " + asks + " >log 2>&1"} {
		t.Run(text[:4], func(t *testing.T) {
			s := scriptOnScreen(t, text)
			s.see("Password:")
			s.press("FAKEword\r")
			if shown := s.see("<8 fed>"); shown != "" {
				t.Errorf("echoed %q", shown)
			}
		})
	}
}

func TestInheritedDescriptorsKeepTheirNumbers(t *testing.T) {
	s := scriptOnScreen(t, `echo three >a; echo four >b; run sh -c 'cat <&3; cat <&4' 3<a 4<b`)
	s.see("three\r\nfour\r\n")
}

func TestClosingTheTerminalHangsUp(t *testing.T) {
	s := scriptOnScreen(t, `exec run sh -c 'echo ready; exec sleep 60'`)
	s.see("ready")
	check(s.master.Close())
	if exit := exitOf(s.cmd); exit != 129 {
		t.Errorf("exit %d", exit)
	}
}

func TestACommandThatOutlivesTheHangUpFindsItsTerminalGone(t *testing.T) {
	for name, script := range map[string]string{
		"it restores the modes": `trap "sleep 0.2; stty sane; touch ended; exit 0" HUP; echo ready; while :; do sleep 0.05; done`,
		"it reads":              `trap "" HUP; echo ready; read line; touch ended`,
		"it writes":             `trap "" HUP; echo ready; while echo more; do sleep 0.05; done; touch ended`,
	} {
		t.Run(name, func(t *testing.T) {
			s := scriptOnScreen(t, "exec run sh -c '"+script+"'")
			s.see("ready")
			check(s.master.Close())
			if !eventually(func() bool { _, err := os.Stat(filepath.Join(s.cmd.Dir, "ended")); return err == nil }) {
				t.Fatal("the command is stuck")
			}
			if exit := exitOf(s.cmd); exit != 0 {
				t.Errorf("exit %d", exit)
			}
		})
	}
}

func TestNothingOutlivesAKilledHushOnATerminal(t *testing.T) {
	s := scriptOnScreen(t, leavesTraces)
	killAndFindNoTrace(t, s.cmd.Process.Pid, s.transcript)
}

func TestACommandEndsWithAHushThatIsKilledAsItStarts(t *testing.T) {
	s := scriptOnScreen(t, `exec run sh -c "trap '' HUP; echo \$\$ >pid; kill -9 $$; exec sleep 60"`)
	var pid int
	eventually(func() bool {
		text, _ := os.ReadFile(filepath.Join(s.cmd.Dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	if pid == 0 {
		t.Fatalf("the command did not start: %q", s)
	}
	awaitState(t, pid, "Z")
}
