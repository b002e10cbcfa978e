package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hush/ui/hushtest"
)

func TestCommandGetsItsEnvironmentButNotHushsMemory(t *testing.T) {
	w := hushtest.New(t).With("TERM=vt100", "DBUS_SESSION_BUS_ADDRESS=autolaunch:")
	program := hushtest.Binary(t)
	const script = `echo FAKE0123456789 | "$0" add TOKEN && "$0" run -- sh -c 'echo $TERM $DBUS_SESSION_BUS_ADDRESS; cat /proc/$PPID/environ'`
	attributes := &syscall.SysProcAttr{Setsid: true}
	if os.Getuid() == 0 { // root may read any process
		const nobody = 65534
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		w.Exec("cp", program, w.Dir)
		w.Exec("chown", "-R", "65534", filepath.Dir(w.Dir))
		program = w.Path("hush")
	}
	cmd := w.Command("sh", "-c", script, program)
	cmd.SysProcAttr = attributes
	output, _ := cmd.CombinedOutput()
	if !strings.Contains(string(output), "vt100 autolaunch:\n") || !strings.Contains(string(output), "Permission denied") {
		t.Errorf("%q", output)
	}
}
