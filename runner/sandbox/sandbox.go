// Package sandbox keeps a command away from hush's key, from other processes,
// and from the services that would run code for it outside. It needs Linux's
// user and mount namespaces, but no root and no other program.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"hush/runner/proc/leader"
	"hush/runner/sandbox/confine"
	"hush/vault/keystore"
	"hush/vault/problem"
)

// Config describes one sandbox.
type Config struct {
	// Home is hush's home, which is hidden.
	Home string
	// SocketDir is the folder of the window's socket. It stays reachable, read-only.
	SocketDir string
	// PrivateDir holds this run's private files, which stay reachable. It may be empty.
	PrivateDir string
	// Shares are private folders that it has in common with other runs, and that stay reachable too.
	Shares []string
	// Empty are files that read as empty.
	Empty []string
	// Allow is what [ResolveAllow] returned.
	Allow []string
	// Environ is the command's environment, which may be an agent's choice. The
	// services that it names are hidden too, beside those of this process's own.
	Environ map[string]string
}

// Apply makes order start its command in the sandbox.
func (c *Config) Apply(order *leader.Order) (err error) {
	if runtime.GOOS != "linux" {
		return Available()
	}
	if order.Dir, err = filepath.Abs(order.Dir); err != nil {
		return err
	}
	order.Env = slices.DeleteFunc(slices.Clone(order.Env), func(entry string) bool {
		return strings.HasPrefix(entry, keystore.Variable+"=")
	})
	order.Sandbox, err = c.plan(order.Dir)
	return err
}

// Inside reports whether this process is in a sandbox of hush's.
func Inside() bool { return confine.Marked(os.Getpid()) }

// Holds reports whether a process of this user is in a sandbox of hush's, or is
// gone. A process cannot shed the mark, but it can fake it, so this is only
// ever a reason to trust it less.
func Holds(pid int) bool { return confine.Marked(pid) }

var availability struct {
	sync.Mutex
	known bool
	err   error
}

// Available returns nil if this system can make a sandbox, and else an error
// with the fix. The first call makes one, in about 3 ms.
func Available() error {
	if runtime.GOOS != "linux" {
		return problem.New("hush has no sandbox on macOS", "{} has each client deny itself hush's files", problem.Do("setup"))
	}
	availability.Lock()
	defer availability.Unlock()
	if availability.known {
		return availability.err
	}
	err := probe()
	availability.known = !isShortage(err)
	if err != nil && availability.known {
		availability.err = problem.With(fmt.Errorf("this system does not let hush make a sandbox (%w)", err), fix())
	}
	return availability.err
}

// isShortage reports a failure that a busy command could cause. It must not
// pass for a system with no sandbox, where commands run without one.
func isShortage(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE}, errno) ||
		errno == syscall.ENOSPC && setting("user/max_user_namespaces") != "0" && setting("user/max_mnt_namespaces") != "0"
}

// probe goes as far as executing a program that is not there.
func probe() error {
	plan := newPlan("/dev")
	l, err := leader.Spawn(plan)
	if err != nil {
		return err
	}
	defer l.Close()
	_, err = l.Start(leader.Order{Command: leader.Command{Path: "/dev/absent"}, Umask: -1, Sandbox: plan}, nil, nil)
	if errors.Is(err, syscall.ENOENT) {
		return nil
	}
	return err
}

// fix names the setting that forbids user namespaces.
func fix() string {
	switch {
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor allows user namespaces only to a program with a profile: install hush's .deb, or add the profile that docs/sandbox.md gives"
	case setting("kernel/unprivileged_userns_clone") == "0":
		return "run `sudo sysctl kernel.unprivileged_userns_clone=1`, and keep that setting in /etc/sysctl.d"
	case setting("user/max_user_namespaces") == "0":
		return "run `sudo sysctl user.max_user_namespaces=15000`, and keep that setting in /etc/sysctl.d"
	}
	return "it needs user namespaces: a container must be started with leave to make them, and WSL must be version 2"
}

func setting(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}
