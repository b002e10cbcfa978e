package sandbox

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hush/scan/walk"
	"hush/vault"
)

// places are the paths through which a command could reach a secret, or have code run outside.
type places struct {
	docker, keyring, others []string
	// kept lie among them, and everyday work needs them.
	kept        []string
	abstractBus bool
}

func (p *places) hidden() []string { return slices.Concat(p.docker, p.keyring, p.others) }

// named returns the paths of the services in allow.
func (p *places) named(allow []string) (paths []string) {
	if slices.Contains(allow, Docker) {
		paths = append(paths, p.docker...)
	}
	if slices.Contains(allow, Keyring) {
		paths = append(paths, p.keyring...)
	}
	return paths
}

// neverOpen returns the folders in which hush itself keeps keys and values.
func neverOpen(home string) []string {
	return append(privateParents(), home, vault.DefaultHome(os.Getenv("HOME")))
}

// findPlaces looks where this process's environment says, and for a command in dir.
func (c *Config) findPlaces(dir string) *places {
	uid, home := strconv.Itoa(os.Getuid()), os.Getenv("HOME")
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), home+"/.local/share")
	p := &places{
		docker: []string{
			"/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/podman", "/run/containerd",
			home + "/.docker/run", home + "/.docker/desktop",
		},
		keyring: []string{data + "/keyrings", data + "/kwalletd"},
		others: []string{
			codexDir(), tmuxDir(), "/tmp/tmux-" + uid, "/tmp/zellij-" + uid,
			"/run/screen", "/tmp/screens", "/tmp/uscreens", home + "/.screen", os.Getenv("SCREENDIR"),
			"/tmp/.X11-unix", "/tmp/.ICE-unix", home + "/.Xauthority", os.Getenv("XAUTHORITY"),
			"/run/WSL", "/mnt/wslg",
			"/run/libvirt", "/var/lib/incus/unix.socket", "/var/lib/lxd/unix.socket", "/var/snap/lxd/common/lxd/unix.socket",
		},
		kept: []string{os.Getenv("SSH_AUTH_SOCK"), os.Getenv("TMPDIR")},
	}
	if uid == "0" { // nothing there asks root for a password
		p.others = append(p.others, "/run/dbus", "/run/systemd/private")
	}
	for _, runtimeDir := range slices.Compact([]string{"/run/user/" + uid, os.Getenv("XDG_RUNTIME_DIR")}) {
		if runtimeDir != "" {
			p.addRuntimeDir(runtimeDir, realPath(home), realPath(dir))
		}
	}
	p.addSockets(os.Getenv)
	p.addSockets(func(name string) string { return c.Environ[name] })
	p.addServers(c.Home)
	for fd := range 3 {
		// A console, unlike a pty, is outside /dev/pts.
		if name, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)); strings.HasPrefix(name, "/dev/tty") && name != "/dev/tty" {
			p.others = append(p.others, name)
		}
	}
	return p
}

func (p *places) addRuntimeDir(dir, home, work string) {
	p.docker = append(p.docker, dir+"/docker.sock", dir+"/docker", dir+"/podman")
	p.keyring = append(p.keyring, dir+"/bus", dir+"/keyring")
	p.kept = append(p.kept, dir+"/fnm_multishells") // where fnm puts node on the PATH
	if whole := realPath(dir); !walk.Inside(whole, home) && !walk.Inside(whole, work) && whole != "/tmp" {
		p.others = append(p.others, dir)
		return
	}
	// The variable names a folder with other uses, so only its sockets go.
	p.others = append(p.others, dir+"/systemd")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := dir + "/" + entry.Name(); entry.Type() == fs.ModeSocket && path != os.Getenv("SSH_AUTH_SOCK") {
			p.others = append(p.others, path)
		}
	}
}

// addSockets adds what an environment names. It may be an agent's, so it can
// hide only sockets, and keep only one that is an ssh-agent's by its own name.
func (p *places) addSockets(getenv func(string) string) {
	add := func(list *[]string, path string) {
		if isSocket(path) {
			*list = append(*list, path)
		}
	}
	for _, name := range []string{"DOCKER_HOST", "CONTAINER_HOST"} {
		add(&p.docker, strings.TrimPrefix(getenv(name), "unix://"))
	}
	for field := range strings.FieldsFuncSeq(getenv("DBUS_SESSION_BUS_ADDRESS"), func(r rune) bool { return strings.ContainsRune(":;,", r) }) {
		key, value, _ := strings.Cut(field, "=")
		path, _ := url.PathUnescape(value)
		p.abstractBus = p.abstractBus || key == "abstract"
		add(&p.keyring, path)
	}
	add(&p.keyring, getenv("GNOME_KEYRING_CONTROL")+"/control")
	tmux, _, _ := strings.Cut(getenv("TMUX"), ",")
	add(&p.others, tmux)
	for _, name := range []string{"WAYLAND_DISPLAY", "SWAYSOCK", "I3SOCK", "NVIM", "WEZTERM_UNIX_SOCKET", "KITTY_LISTEN_ON", "VSCODE_IPC_HOOK_CLI"} {
		add(&p.others, strings.TrimPrefix(getenv(name), "unix:"))
	}
	if agent := realPath(getenv("SSH_AUTH_SOCK")); strings.Contains(filepath.Base(agent), "ssh") {
		add(&p.kept, agent)
	}
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && filepath.IsAbs(path) && info.Mode().Type() == fs.ModeSocket
}

func tmuxDir() string {
	return cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp") + "/tmux-" + strconv.Itoa(os.Getuid())
}

// codexDir holds the socket of Codex's background server, which runs the commands of every Codex that finds it.
func codexDir() string { return "/tmp/codex-daemon-" + strconv.Itoa(os.Getuid()) }

// startupFiles returns what the person's next shell or login would run.
func startupFiles() (paths []string) {
	home := os.Getenv("HOME")
	add := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, dir+"/"+name)
		}
	}
	add(home, ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".bashrc.d",
		".kshrc", ".cshrc", ".tcshrc", ".login", ".zshenv", ".pam_environment", ".xprofile", ".tmux.conf")
	add(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout")
	add(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"),
		"fish/config.fish", "fish/conf.d", "fish/functions", "environment.d", "autostart", "systemd")
	return paths
}
