// Package desktop shows a notification where there is a desktop.
package desktop

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/99designs/keyring"
	"github.com/godbus/dbus"

	"hush/vault/crash"
	"hush/vault/keystore/bus"
)

const patience = 5 * time.Second

// Notify shows text in the background, and does nothing if it cannot. The text
// must be hush's own: some desktops read markup in it.
func Notify(text string) {
	if os.Getenv(bus.Switch) != "" {
		return // the desktop's services are off, or silent
	}
	if runtime.GOOS == "darwin" {
		crash.Go(func() { notifyMac(text) })
	} else {
		crash.Go(func() { notifyBus(text) })
	}
}

func notifyMac(text string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = exec.CommandContext(ctx, "/usr/bin/osascript",
		"-e", "on run argv", "-e", `display notification (item 1 of argv) with title "hush"`, "-e", "end run", text).Run()
}

// notifyBus uses the connection that the keyring library made at start-up.
func notifyBus(text string) {
	if !slices.Contains(keyring.AvailableBackends(), keyring.SecretServiceBackend) {
		return // there is none, and asking again would launch a bus
	}
	if conn, err := dbus.SessionBus(); err == nil {
		conn.Object("org.freedesktop.Notifications", "/org/freedesktop/Notifications").Go("org.freedesktop.Notifications.Notify",
			dbus.FlagNoReplyExpected, nil, "hush", uint32(0), "dialog-password", "hush", text, []string{}, map[string]dbus.Variant{}, int32(-1))
	}
}
