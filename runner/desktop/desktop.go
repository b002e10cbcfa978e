// Package desktop shows a notification where there is a desktop.
package desktop

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/godbus/dbus"

	"hush/vault/crash"
	"hush/vault/keystore"
	"hush/vault/sessionbus"
)

const timeout = 5 * time.Second

// Notify shows text in the background, and does nothing if it cannot. The text
// must be hush's own: some desktops read markup in it.
func Notify(text string) {
	if os.Getenv(keystore.Switch) == "off" {
		return // the desktop's services are off
	}
	if runtime.GOOS == "darwin" {
		crash.Go(func() { notifyMac(text) })
	} else {
		crash.Go(func() { notifyBus(text) })
	}
}

func notifyMac(text string) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	_ = exec.CommandContext(ctx, "/usr/bin/osascript",
		"-e", "on run argv", "-e", `display notification (item 1 of argv) with title "hush"`, "-e", "end run", text).Run()
}

func notifyBus(text string) {
	conn, err := sessionbus.Connect()
	if err != nil {
		return
	}
	defer conn.Close()
	answered := conn.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications").Go("org.freedesktop.Notifications.Notify",
		0, make(chan *dbus.Call, 1), "hush", uint32(0), "dialog-password", "hush", text, []string{}, map[string]dbus.Variant{}, int32(-1)).Done
	select {
	case <-answered:
	case <-time.After(timeout):
	}
}
