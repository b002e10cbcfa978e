package keystore

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/godbus/dbus"
)

const secrets = "org.freedesktop.secrets"

// A bus with no service folders, so that it starts nothing by itself.
const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// session starts a private bus, runs script on it, and returns the variable
// that leads there and a connection.
func session(t *testing.T, script string) (string, *dbus.Conn) {
	t.Helper()
	for _, program := range []string{"dbus-run-session", "gnome-keyring-daemon"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program, "is not installed")
		}
	}
	dir := t.TempDir()
	config := filepath.Join(dir, "bus.conf")
	check(t, os.WriteFile(config, []byte(busConfig), 0o600))
	cmd := exec.Command("dbus-run-session", "--config-file="+config, "sh", "-c", script+"\necho $DBUS_SESSION_BUS_ADDRESS; exec sleep 300")
	cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	address = strings.TrimSpace(address)
	conn, err := dbus.Dial(address)
	check(t, err)
	check(t, conn.Auth(nil))
	check(t, conn.Hello())
	t.Cleanup(func() { conn.Close() })
	return "DBUS_SESSION_BUS_ADDRESS=" + address, conn
}

const (
	login        = "/org/freedesktop/secrets/collection/login"
	gnomeKeyring = `printf FAKE | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
for i in $(seq 200); do
	dbus-send --print-reply --dest=` + secrets + ` ` + login + ` org.freedesktop.DBus.Properties.GetAll string:org.freedesktop.Secret.Collection >/dev/null && break
	sleep 0.05
done`
)

func items(t *testing.T, conn *dbus.Conn) []dbus.ObjectPath {
	t.Helper()
	property, err := conn.Object(secrets, login).GetProperty("org.freedesktop.Secret.Collection.Items")
	check(t, err)
	return property.Value().([]dbus.ObjectPath)
}

// wantFailure checks that Ensure fails with text, and leaves the record alone.
func wantFailure(t *testing.T, home, text string, env ...string) {
	t.Helper()
	before, _ := os.ReadFile(Open(home).Path())
	got := inProcess(home, "ensure", env...)
	after, _ := os.ReadFile(Open(home).Path())
	if !strings.Contains(got, text) || !strings.Contains(got, "hint:") || string(before) != string(after) {
		t.Errorf("want %q and no change, got %q", text, got)
	}
}

func TestSecretService(t *testing.T) {
	t.Parallel()
	bus, conn := session(t, gnomeKeyring)
	home, second := t.TempDir(), t.TempDir()
	key := createAtOnce(t, home, Keyring, bus)
	first := items(t, conn)
	if len(first) != 1 || strings.Contains(content(t, Open(home)), "AGE-SECRET") {
		t.Fatalf("%d items, record:\n%s", len(first), content(t, Open(home)))
	}
	other := inProcess(second, "ensure", bus)
	if other == key || inProcess(home, "ensure", bus) != key {
		t.Fatal("two homes clash")
	}

	if got := inProcess(second, "lock", bus); got != strings.Replace(other, "keyring", "passphrase", 1) || len(items(t, conn)) != 1 {
		t.Errorf("lock: %s", got)
	}
	if got := inProcess(second, "unlock", bus); got != other {
		t.Errorf("unlock: %s", got)
	}

	wantFailure(t, home, "cannot be reached", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	check(t, conn.Object(secrets, first[0]).Call("org.freedesktop.Secret.Item.Delete", 0).Err)
	wantFailure(t, home, "did not hand over", bus)

	open := inProcess(second, "peek", bus)
	check(t, conn.Object(secrets, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{login}).Err)
	if locked := inProcess(second, "peek", bus); open != "true" || locked != "false" {
		t.Errorf("unprompted is %s while open, and %s while locked", open, locked)
	}
	wantFailure(t, second, "is locked", bus)
	wantFailure(t, t.TempDir(), "is locked", bus)
}

func TestBusWithNoKeyringGivesAFile(t *testing.T) {
	t.Parallel()
	bus, _ := session(t, "")
	if got := inProcess(t.TempDir(), "ensure", bus); !strings.HasPrefix(got, "file ") {
		t.Error(got)
	}
}

type mute chan struct{}

func (m mute) ReadAlias(string) (dbus.ObjectPath, *dbus.Error) {
	<-m
	return "/", nil
}

func TestSilentKeyringMakesNoKey(t *testing.T) {
	t.Parallel()
	bus, conn := session(t, "")
	service := make(mute)
	defer close(service)
	check(t, conn.Export(service, "/org/freedesktop/secrets", "org.freedesktop.Secret.Service"))
	_, err := conn.RequestName(secrets, 0)
	check(t, err)
	wantFailure(t, t.TempDir(), "no answer", bus)
}

// confirming is a service that, like KeePassXC, has a prompt confirm each new
// item and each read, and broadcasts the answer.
type confirming struct {
	conn    *dbus.Conn
	mu      sync.Mutex
	value   []byte
	pending func()
	reader  dbus.Sender
	dismiss bool
	shown   int
}

const (
	oneItem   = dbus.ObjectPath(login + "/1")
	onePrompt = dbus.ObjectPath("/org/freedesktop/secrets/prompt/1")
)

func (c *confirming) lock() func() {
	c.mu.Lock()
	return c.mu.Unlock
}

func (c *confirming) ReadAlias(string) (dbus.ObjectPath, *dbus.Error) { return login, nil }

func (c *confirming) OpenSession(string, dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
	return dbus.MakeVariant(""), "/session", nil
}

func (c *confirming) SearchItems(map[string]string) ([]dbus.ObjectPath, *dbus.Error) {
	return []dbus.ObjectPath{oneItem}, nil
}

func (c *confirming) Get(from dbus.Sender, kind, _ string) (dbus.Variant, *dbus.Error) {
	defer c.lock()()
	return dbus.MakeVariant(strings.HasSuffix(kind, "Item") && c.reader != from), nil
}

func (c *confirming) CreateItem(_ map[string]dbus.Variant, secret busSecret, _ bool) (_, _ dbus.ObjectPath, _ *dbus.Error) {
	defer c.lock()()
	c.pending = func() { c.value = secret.Value }
	return "/", onePrompt, nil
}

func (c *confirming) Unlock(from dbus.Sender, _ []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
	defer c.lock()()
	c.pending = func() { c.reader = from }
	return nil, onePrompt, nil
}

func (c *confirming) GetSecret(session dbus.ObjectPath) (busSecret, *dbus.Error) {
	defer c.lock()()
	return busSecret{Session: session, Value: c.value}, nil
}

func (c *confirming) Prompt(string) *dbus.Error {
	defer c.lock()()
	c.shown++
	if !c.dismiss {
		c.pending()
	}
	_ = c.conn.Emit(onePrompt, secretAPI+"Prompt.Completed", c.dismiss, dbus.MakeVariant(""))
	return nil
}

func TestAServiceThatConfirmsEachStep(t *testing.T) {
	t.Parallel()
	bus, conn := session(t, "")
	service := &confirming{conn: conn}
	for path, kind := range map[dbus.ObjectPath]string{servicePath: "Service", login: "Collection", oneItem: "Item", onePrompt: "Prompt"} {
		check(t, conn.Export(service, path, secretAPI+kind))
		check(t, conn.Export(service, path, "org.freedesktop.DBus.Properties"))
	}
	_, err := conn.RequestName(secrets, 0)
	check(t, err)
	home := t.TempDir()
	key := inProcess(home, "ensure", bus)
	if !strings.HasPrefix(key, "keyring ") || inProcess(home, "ensure", bus) != key {
		t.Fatal(key)
	}
	if got := inProcess(home, "peek", bus) + inProcess(home, "as an agent", bus); !strings.HasPrefix(got, "falseerror: the hush key is locked") {
		t.Error(got)
	}
	unlock := service.lock()
	if service.shown != 3 {
		t.Errorf("%d prompts, want one for the new item and one for each read", service.shown)
	}
	service.dismiss = true
	unlock()
	wantFailure(t, home, "was not unlocked", bus)
	wantFailure(t, t.TempDir(), "was not unlocked", bus)
}

func TestSilentBusMakesNoKey(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(t.TempDir(), "bus")
	listener, err := net.Listen("unix", socket)
	check(t, err)
	defer listener.Close()
	wantFailure(t, t.TempDir(), "the session bus gave no answer", "DBUS_SESSION_BUS_ADDRESS=unix:path="+socket)
}

func TestNoBusIsLaunched(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid())); err == nil {
		t.Skip("with no address, hush would find this user's own bus")
	}
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "dbus-launch"), []byte("#!/bin/sh\n: >\"$0.ran\"\n"), 0o700))
	got := inProcess(t.TempDir(), "ensure", "PATH="+bin)
	if _, err := os.Stat(filepath.Join(bin, "dbus-launch.ran")); err == nil || !strings.HasPrefix(got, "file ") {
		t.Errorf("launched a bus: %v; %s", err == nil, got)
	}
}
