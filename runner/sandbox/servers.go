package sandbox

import (
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// The programs whose sockets are hidden wherever they are, as the kernel names them.
var (
	dockerServers  = []string{"dockerd", "podman"}
	keyringServers = []string{"dbus-daemon", "dbus-broker", "gnome-keyring-d", "keepassxc"}
	otherServers   = []string{"tmux: server", "screen", "SCREEN", "zellij", "kitty", "wezterm-gui", "wezterm-mux-ser", "Xorg", "Xvfb", "Xwayland"}
)

// owners remembers which of those servers, if any, listens on each socket, by
// its inode. Finding that out means looking at every process.
var owners struct {
	sync.Mutex
	names map[string]string
}

// addServers adds the sockets that no variable and no usual place gives away, such as that of `tmux -S`.
func (p *places) addServers(home string) {
	known := append(p.hidden(), home, SocketParent(), os.Getenv("SSH_AUTH_SOCK"))
	sockets := listeningSockets(func(path string) bool {
		if withinAny(path, known) {
			return false
		}
		info, err := os.Stat(path)
		return err == nil && isOwn(info)
	})
	owners.Lock()
	defer owners.Unlock()
	for inode := range sockets {
		if _, seen := owners.names[inode]; !seen {
			owners.names = findOwners(sockets)
			break
		}
	}
	for inode, path := range sockets {
		switch name := owners.names[inode]; {
		case name == "":
		case slices.Contains(dockerServers, name):
			p.docker = append(p.docker, path)
		case slices.Contains(keyringServers, name):
			p.keyring = append(p.keyring, path)
		default:
			p.others = append(p.others, path)
		}
	}
}

// listeningSockets returns the wanted sockets' paths by their inodes.
func listeningSockets(wanted func(path string) bool) map[string]string {
	const flagsField, inodeField, listening = 3, 6, "00010000"
	table, _ := os.ReadFile("/proc/net/unix")
	sockets := map[string]string{}
	for line := range strings.Lines(string(table)) {
		head, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !named {
			continue
		}
		fields := strings.Fields(head)
		if len(fields) == inodeField+1 && fields[flagsField] == listening && wanted("/"+path) {
			sockets[fields[inodeField]] = "/" + path
		}
	}
	return sockets
}

func findOwners(sockets map[string]string) map[string]string {
	names := map[string]string{}
	for inode := range sockets {
		names[inode] = ""
	}
	servers := slices.Concat(dockerServers, keyringServers, otherServers)
	for _, pid := range list("/proc") {
		name := nameOf(pid)
		if !slices.Contains(servers, name) {
			continue
		}
		for _, fd := range list("/proc/" + pid + "/fd") {
			target, _ := os.Readlink("/proc/" + pid + "/fd/" + fd)
			if inode, isSocket := strings.CutPrefix(target, "socket:["); isSocket {
				names[strings.TrimSuffix(inode, "]")] = name
			}
		}
	}
	return names
}

// nameOf takes a third of the system calls of os.ReadFile.
func nameOf(pid string) string {
	fd, err := syscall.Open("/proc/"+pid+"/comm", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(fd)
	var name [32]byte
	n, _ := syscall.Read(fd, name[:])
	return strings.TrimSuffix(string(name[:max(n, 0)]), "\n")
}

func list(dir string) []string {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(0)
	return names
}
