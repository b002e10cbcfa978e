//go:build linux

package stress

import (
	"bufio"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus"

	"hush/ui/hushtest"
)

// silentBus takes connections and never answers.
func silentBus(t *testing.T, w *hushtest.World) (address string) {
	listener, err := net.Listen("unix", w.Path("bus"))
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return "unix:path=" + w.Path("bus")
}

type mute struct{ until <-chan struct{} }

func (m mute) ReadAlias(string) (dbus.ObjectPath, *dbus.Error) {
	<-m.until
	return "/", nil
}

// silentService is a private bus whose Secret Service never answers.
func silentService(t *testing.T, w *hushtest.World) (address string) {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("dbus-daemon is not installed")
	}
	w.Write("bus.conf", `<busconfig><type>session</type><listen>unix:path=`+w.Path("bus")+`</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	daemon := w.Command("dbus-daemon", "--config-file=bus.conf", "--print-address")
	out, err := daemon.StdoutPipe()
	must(t, err)
	must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	line, _, err := bufio.NewReader(out).ReadLine()
	must(t, err)
	conn, err := dbus.Dial(string(line))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.Auth(nil))
	must(t, conn.Hello())
	must(t, conn.Export(mute{t.Context().Done()}, "/org/freedesktop/secrets", "org.freedesktop.Secret.Service"))
	_, err = conn.RequestName("org.freedesktop.secrets", 0)
	must(t, err)
	return string(line)
}

func TestASilentKeyringIsAnErrorWithinFiveSeconds(t *testing.T) {
	for name, silent := range map[string]func(*testing.T, *hushtest.World) string{"bus": silentBus, "service": silentService} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newShop(t)
			window := w.Start()
			granted := w.MCP().Go("hush_run", args{"command": "true"})
			answer(window, "true", "w", "a")
			granted.Wait()
			window.Press("q").Wait()

			path := filepath.Join(w.HushHome(), "identity")
			record, _, _ := strings.Cut(strings.Replace(w.Read(path), "store: file", "store: keyring\n# item: hush key", 1), "AGE-SECRET")
			w.Write(path, record)
			w = w.With("HUSH_KEYRING=", "DBUS_SESSION_BUS_ADDRESS="+silent(t, w))

			// They wait side by side, which keeps the test short.
			outcomes := make(chan string, 3)
			for name, try := range map[string]func() []string{
				"run": func() []string { return []string{w.Run("run", "--", "true").Stderr} },
				"add": func() []string { return []string{w.Stdin("FAKE-new-value").Run("add", "NEW").Stderr} },
				"tool calls at once": func() (texts []string) {
					agent := w.MCP()
					for _, call := range []*hushtest.Pending{
						agent.Go("hush_run", args{"command": "true"}),
						agent.Go("hush_run", args{"command": "true", "args": []string{"a"}}),
						agent.Go("hush_run", args{"command": "true", "args": []string{"b"}}),
					} {
						texts = append(texts, call.Wait().Text)
					}
					return texts
				},
			} {
				go func() {
					problem := "the test failed"
					defer func() { outcomes <- name + ": " + problem }()
					problem = inTime(try)
				}()
			}
			for range cap(outcomes) {
				if outcome := <-outcomes; !strings.HasSuffix(outcome, ": ") {
					t.Error(outcome)
				}
			}
			if !strings.Contains(w.Must("list").Stdout, "DB_PASSWORD") {
				t.Error("a listing needs the keyring")
			}
			if w.Read(path) != record {
				t.Error("the key's record changed")
			}
		})
	}
}

// inTime returns what is wrong with try's errors. A busy machine may slow one try, but not all.
func inTime(try func() []string) (problem string) {
	for range 3 {
		start := time.Now()
		for _, text := range try() {
			if !strings.Contains(text, "keyring cannot be reached") || !strings.Contains(text, "unlock or restart") {
				return "got " + text
			}
		}
		took := time.Since(start)
		if took < 5*time.Second {
			return ""
		}
		problem = "took " + took.String()
	}
	return problem
}

func TestACommandInheritsItsOwnTerminalAndBusWhenTheBusIsSilent(t *testing.T) {
	t.Parallel()
	w := newShop(t)
	address := silentBus(t, w)
	w = w.With("HUSH_KEYRING=", "TERM=xterm", "DBUS_SESSION_BUS_ADDRESS="+address)
	if got := w.Must("run", "--", "printenv", "TERM", "DBUS_SESSION_BUS_ADDRESS").Stdout; got != "xterm\n"+address+"\n" {
		t.Errorf("the command inherited %q", got)
	}
}
