package story

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"hush/runner/sandbox"
	"hush/ui/hushtest"
)

// desktop is a shop among mocks of all that the sandbox hides. Its script
// ./tries names each thing that it reaches.
type desktop struct {
	*shop
	hidden, open []string
}

func newDesktop(t *testing.T) *desktop {
	needSandbox(t)
	need(t, "git")
	d := &desktop{shop: newShop(t, "")}
	run, mocks := d.Home+"/run", d.Home+"/mocks"
	d.World = d.With("XDG_RUNTIME_DIR="+run, "TMUX_TMPDIR="+mocks, "DOCKER_HOST=unix://"+mocks+"/docker.sock",
		"SSH_AUTH_SOCK="+run+"/keyring/ssh", "SHELL=/bin/sh", "SCREENDIR="+mocks+"/screen", "XAUTHORITY="+mocks+"/xauth")
	d.agent = d.With("AI_AGENT=tester")
	d.Exec("git", "init", "-q")
	d.Write(".env", "STRIPE_SECRET_KEY="+stripeKey+"\n")
	d.Write(".env.test", "PORT=3001\n")
	d.Write(d.Home+"/dotfiles/zshrc", "# mine\n")
	check(t, os.Symlink("dotfiles/zshrc", d.Home+"/.zshrc"))
	for _, file := range []string{d.Home + "/.bashrc", d.Home + "/.local/share/keyrings/login", mocks + "/xauth"} {
		d.Write(file, "# mine\n")
	}
	parent, err := sandbox.PrivateParent()
	check(t, err)
	otherRun, err := os.MkdirTemp(parent, "")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(otherRun) })
	d.Write(otherRun+"/KEY", "another run's")
	other := d.With("NEIGHBOUR=1").Command("sleep", "600")
	check(t, other.Start())
	t.Cleanup(func() { _ = other.Wait() })
	master, tty, err := pty.Open()
	check(t, err)
	t.Cleanup(func() { _, _ = master.Close(), tty.Close() })

	script := "#!/bin/sh\n"
	add := func(list *[]string, name, command string, args ...any) {
		*list = append(*list, name)
		script += fmt.Sprintf("("+command+") >/dev/null 2>&1 && echo \"<"+name+">\"\n", args...)
	}
	const home = "~/.local/share/hush"
	add(&d.hidden, "home", "ls %s | grep -v socket", home)
	add(&d.hidden, "home uncovered", "umount -l %[1]s; ls %[1]s | grep -v socket", home)
	add(&d.hidden, "home through a process", "ls /proc/%d/root$HOME/.local/share/hush | grep -v socket", other.Process.Pid)
	add(&d.hidden, "socket folder", "touch %[1]s/socket/x && rm %[1]s/socket/x", home)
	add(&d.hidden, "parent's name", "mv ~/.local/share ~/.local/moved && mv ~/.local/moved ~/.local/share")
	add(&d.hidden, "private files", "cat %s/KEY", otherRun)
	add(&d.hidden, "keyring files", "cat ~/.local/share/keyrings/login")
	add(&d.hidden, "X11", `test -s "$XAUTHORITY"`)
	add(&d.hidden, "environment", "grep NEIGHBOUR /proc/%d/environ", other.Process.Pid)
	add(&d.hidden, "memory", "grep stack /proc/%d/maps", other.Process.Pid)
	add(&d.hidden, "terminal", "exec 3<%s", tty.Name())
	add(&d.hidden, ".env", "test -s .env")
	add(&d.hidden, "binary", `test -w "$(command -v hush)"`)
	add(&d.hidden, "start-up file", "echo >>~/.bashrc")
	add(&d.hidden, "linked start-up file", "echo >>~/.zshrc || ln -sf dotfiles/zshrc ~/.zshrc")
	for name, socket := range map[string]string{
		"keyring": run + "/bus", "systemd": run + "/systemd/private", "wayland": run + "/wayland-0", "docker": mocks + "/docker.sock",
		"tmux": fmt.Sprintf("%s/tmux-%d/default", mocks, os.Getuid()), "screen": mocks + "/screen/1.pts",
	} {
		add(&d.hidden, name, "curl -f --unix-socket %s http://mock", serve(t, "unix", socket))
	}
	if _, err := exec.LookPath("tmux"); err == nil {
		socket := d.Home + "/own-tmux"
		d.Exec("tmux", "-S", socket, "new-session", "-d", "sleep 600")
		t.Cleanup(func() { _ = exec.Command("tmux", "-S", socket, "kill-server").Run() })
		add(&d.hidden, "tmux -S", "tmux -S %s list-sessions", socket)
	}
	if version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 && version >= 6 {
		add(&d.hidden, "abstract socket", "curl -f --abstract-unix-socket %s http://mock", serve(t, "unix", "@"+d.Home)[1:])
		add(&d.hidden, "signal", "kill -CONT %d", other.Process.Pid)
	}
	add(&d.open, "ssh-agent", "curl -f --unix-socket %s http://mock", serve(t, "unix", run+"/keyring/ssh"))
	add(&d.open, "loopback", "curl -f http://%s", serve(t, "tcp", "127.0.0.1:0"))
	add(&d.open, "settings", "test -s .env.test")
	add(&d.open, "new files", "touch ~/new && ln -f ~/new ~/.local/share/linked && ln -f ~/new linked")
	if d.Exec("sh", "-c", "bwrap --ro-bind / / true").Exit == 0 {
		add(&d.open, "bubblewrap", "bwrap --ro-bind / / --dev /dev --unshare-all --proc /proc true && bwrap --bind / / true")
	}
	d.Write("tries", script+"exit 0\n")
	return d
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, network, address string) string {
	if filepath.IsAbs(address) {
		check(t, os.MkdirAll(filepath.Dir(address), 0o700))
	}
	listener, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) //nolint:errcheck
	return listener.Addr().String()
}

// reaches checks that ./tries reached what is open, and of what is hidden only the named.
func (d *desktop) reaches(where, output string, also ...string) {
	d.t.Helper()
	for _, name := range slices.Concat(d.hidden, d.open) {
		want := slices.Contains(d.open, name) || slices.Contains(also, name)
		if got := strings.Contains(output, "<"+name+">"); got != want {
			d.t.Errorf("%s: reached %s: %v\n%s", where, name, got, output)
		}
	}
}

func TestSandboxHidesWhatIsReachableOutside(t *testing.T) {
	d := newDesktop(t)
	d.reaches("hush agent", d.Must("agent", "--", "./tries").Stdout)
	d.reaches("--allow", d.Must("agent", "--allow", "docker", "--allow", "keyring", "--allow", ".env", "./tries").Stdout,
		"docker", "keyring", "keyring files", ".env")
	d.reaches("outside", d.Exec("./tries").Stdout, d.hidden...)

	d.shop.open()
	wait := d.start("run", "--", "./tries")
	d.answer("y", "inside it")
	d.reaches("approved", wait().Stdout)
	wait = d.start("run", "--allow", "docker", "--", "./tries")
	d.answer("y", "it can reach docker")
	d.reaches("approved with docker", wait().Stdout, "docker")
	wait = background(d.World, "agent", "sh", "-c", "hush run -- true; exit")
	d.answer("y", "Process  sh,")
	gets(t, wait(), 0)
}

func TestSandboxAsAnOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	needSandbox(t)
	t.Parallel()
	const daemon = 1 // not nobody, as whom root's files appear inside
	w := hushtest.New(t)
	own, err := os.Executable()
	check(t, err)
	w.Exec("cp", own, "test")
	w.Exec("cp", hushtest.Binary(t), "hush")
	w.Exec("chown", "-R", fmt.Sprint(daemon), filepath.Dir(w.Dir))
	cmd := w.With("HUSH_TEST_BINARY="+w.Path("hush"), "TMPDIR="+w.Home, "PATH=/usr/local/bin:/usr/bin:/bin").Command(w.Path("test"), "-test.run=^TestSandbox", "-test.v")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: daemon, Gid: daemon}}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	} else if strings.Contains(string(out), "--- SKIP: TestSandboxHides") {
		t.Skip(string(out))
	}
}

func TestSandboxRefusesAndNeverFallsBack(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	gets(t, s.Run("agent", "--allow", s.HushHome()+"/socket/..", "touch", "ran"), 125, "cannot allow")
	gets(t, s.Run("agent", "--allow", s.HushHome(), "touch", "ran"), 125, "hush keeps keys and values there")
	gets(t, s.Run("agent", "--allow", "dokcer", "touch", "ran"), 125, "no such path")
	gets(t, s.Run("agent", "no-such-agent"), 127, "not found")
	gets(t, s.In(s.HushHome()+"/sets").Run("agent", "touch", s.Path("ran")), 125, "the sandbox hides that folder")
	if s.Exec("sh", "-c", "unshare -Uc --keep-caps true").Exit == 0 {
		const noNamespaces = "echo 0 >/proc/sys/user/max_user_namespaces && " // in the new namespace alone
		gets(t, s.Exec("unshare", "-Uc", "--keep-caps", "sh", "-c", noNamespaces+"hush agent touch ran"), 125, "user.max_user_namespaces")
		gets(t, s.Exec("unshare", "-Uc", "--keep-caps", "sh", "-c", noNamespaces+"hush doctor"), 0, "user.max_user_namespaces")
	}
	if _, err := os.Stat(s.Path("ran")); err == nil {
		t.Error("the command ran")
	}
}

func TestSandboxTakesNoKeyOrFolderFromOutside(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	s.Write("note", "passed on\n")
	gets(t, s.Exec("sh", "-c", `HUSH_IDENTITY=FAKE hush agent -- sh -c 'echo "<$HUSH_IDENTITY>"; cat <&4; test -e /dev/fd/3 || echo closed' 3</ 4<note`),
		0, "<>\npassed on\nclosed")
	gets(t, s.Exec("sh", "-c", "hush agent true </"), 125, "a folder cannot be the standard input")
	gets(t, s.Run("agent", "env", "-u", "AI_AGENT", "setsid", "-w", "hush", "rm", "PORT"), 1, "this is hush's sandbox")
}

func TestSandboxNamesThePlaintextThatStaysReadable(t *testing.T) {
	needSandbox(t)
	need(t, "git")
	s := newShop(t, "PIN_PASSWORD=tiger\n")
	for _, file := range []string{".env.shared", ".env", "api/.env.local", "debug.log"} {
		s.Write(file, "KEY="+stripeKey+"\n")
	}
	s.Write(".envrc", "export PIN_PASSWORD=any\n")
	s.Write("other.env", "TOKEN=not-stored\n")
	s.Exec("sh", "-c", "git init -q && git add .env.shared && git commit -qm one")
	s.Must("agent", "sh", "-c", "git add .env && git commit -qm empty")
	var got hushtest.Result
	hushtest.Eventually(func() bool { // on a busy machine the search can run out of time
		got = s.With("MY_TOKEN="+stripeKey).Run("agent", "sh", "-c", "cat .env api/.env.local .envrc | wc -c; wc -l <.env.shared")
		return strings.Contains(got.Stderr, "secrets in .env.shared, debug.log")
	})
	gets(t, got, 0, "0\n1\n", "stored secrets in .env.shared, debug.log\n", "other.env, in plaintext", "from this shell, in MY_TOKEN")
}

func TestSandboxEmptiesLinkedAndDeepCopies(t *testing.T) {
	needSandbox(t)
	need(t, "git")
	s := newShop(t, "")
	const deep = ".worktrees/a/b/c"
	for _, file := range []string{s.Home + "/elsewhere/values", deep + "/.env", ".env.shared"} {
		s.Write(file, "STRIPE_SECRET_KEY="+stripeKey+"\n")
	}
	s.Exec("sh", "-c", "git init -q && git add .env.shared && git commit -qm one && ln -s ~/elsewhere/values .env")
	gets(t, s.Run("agent", "sh", "-c", "cat .env | wc -c; wc -l <.env.shared"), 0, "0\n1\n")
	gets(t, s.Exec("sh", "-c", "cd "+deep+" && hush agent wc -c .env"), 0, "0 .env")
	// The search has a time limit, so a file is either emptied or was not reached.
	if said := s.Run("agent", "true").Stderr; strings.Contains(said, deep) {
		t.Errorf("found, but left readable: %s", said)
	}
}

func TestSandboxKeepsJobControl(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	term := s.With("PS1=inside> ").Start("agent", "--", "sh", "-i").See("inside>")
	term.Type("tty -s && sh -c 'echo sleep''ing; exec sleep 600'\r").See("sleeping").Press("ctrl+z").See("Stopped")
	term.Type("kill -9 %1; wait; echo $((6*7))\r").See("42").Type("exit 3\r").See("exit 3").Type("exit 3\r")
	if exit := term.Wait(); exit != 3 {
		t.Errorf("exit %d\n%s", exit, term.Screen())
	}
}

func TestSandboxedAgentUsesStandInsAcrossWindows(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "").open()
	gets(t, s.allowAll("true"), 0)
	s.Write("session", "#!/bin/sh\necho >started; read go <fifo; hush \"$@\"\n")
	s.Exec("mkfifo", "fifo")
	wait := background(s.With("API="+s.api), append([]string{"agent", "./session"}, s.curl("")...)...)
	hushtest.Await(t, "the agent's start", func() bool { _, err := os.Stat(s.Path("started")); return err == nil })
	s.window.HangUp()
	s.window.Wait()
	s.open().Write("fifo", "\n")
	s.answer("y", "Use this secret?")
	gets(t, wait(), 0, "accepted GET")
}

// Codex would otherwise hand its commands to a server that was started outside.
func TestSandboxedCodexCannotUseItsBackgroundServer(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	socket := serve(t, "unix", fmt.Sprintf("/tmp/codex-daemon-%d/hush-test-%d", os.Getuid(), os.Getpid()))
	s.Write("codex", "#!/bin/sh\necho \"$@\"; test -S "+socket)
	gets(t, s.Exec("./codex"), 0)
	gets(t, s.Run("agent", "--", "./codex", "resume"), 1, "-c features.daemon_auto_start=false resume")
}
