package confine

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

const openPath = 0x200000 // O_PATH

// mounter reaches what it has covered through descriptors that it opened before.
type mounter struct {
	opened  []int
	stage   string
	scratch int // names used in the stage
}

func (p *Plan) mount(tty int) error {
	var m mounter
	defer m.close()
	defer syscall.Umask(syscall.Umask(0))
	sources := make([]string, len(p.Mounts))
	for i, mount := range p.Mounts {
		switch {
		case mount.Kind == PinLink:
			sources[i], _ = m.open(mount.Path[:lastSlash(mount.Path)+1], 0)
		case mount.Kind == Pin || mount.Kind == Keep:
			sources[i], _ = m.open(mount.Path, 0)
		case mount.Kind == Terminals && tty >= 0:
			name, _ := os.Readlink(pathOf(tty))
			sources[i], _ = m.open(name, 0)
		}
	}
	err := hide(p.Stage)
	if err == nil {
		m.stage, err = m.open(p.Stage, 0)
	}
	if err != nil {
		return &os.PathError{Op: "cover", Path: p.Stage, Err: err}
	}
	for i, mount := range p.Mounts {
		if err := m.apply(mount, sources[i]); err != nil && !errors.Is(err, syscall.ENOENT) {
			return &os.PathError{Op: "cover", Path: mount.Path, Err: err}
		}
	}
	return nil
}

func (m *mounter) apply(mount Mount, source string) error {
	if mount.Kind <= Keep && source == "" {
		return syscall.ENOENT
	}
	switch mount.Kind {
	case Pin:
		if mount.Path == "/tmp" {
			// Codex's sandbox fails on a second view of /tmp. Programs expect a border there, so it needs none.
			return bind(source, mount.Path)
		}
		return m.pin(source)
	case PinLink:
		return m.pinLink(source, mount.Path[lastSlash(mount.Path):])
	case Keep:
		return keep(source, mount.Path)
	case Hide:
		return hide(mount.Path)
	case Replace:
		file := m.newName()
		if err := os.WriteFile(file, []byte(mount.Content), 0o600); err != nil {
			return err
		}
		return bindReadOnly(file, mount.Path)
	case ReadOnly:
		return bindReadOnly(mount.Path, mount.Path)
	case Terminals:
		return replaceTerminals(mount.Path, source)
	}
	return syscall.EINVAL
}

func pathOf(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func (m *mounter) open(path string, flags int) (string, error) {
	fd, err := syscall.Open(path, openPath|syscall.O_CLOEXEC|flags, 0)
	if err != nil {
		return "", err
	}
	m.opened = append(m.opened, fd)
	return pathOf(fd), nil
}

func (m *mounter) close() {
	for _, fd := range m.opened {
		_ = syscall.Close(fd)
	}
}

func (m *mounter) newName() string {
	m.scratch++
	return m.stage + "/" + strconv.Itoa(m.scratch)
}

// pin makes a folder a mount point, which cannot be renamed, through a second
// view of it. Mounted on in its own place, it would refuse hard links and
// renames across its border.
func (m *mounter) pin(dir string) error {
	view, err := m.view(dir)
	if err != nil {
		return err
	}
	return syscall.Mount(m.stage, view, "", syscall.MS_BIND, "")
}

// pinLink does the same for a link in dir. In its own place, bubblewrap would trip over it.
func (m *mounter) pinLink(dir, name string) error {
	view, err := m.view(dir)
	if err != nil {
		return err
	}
	link, err := m.open(view+name, syscall.O_NOFOLLOW)
	if err != nil {
		return err
	}
	return bind(link, link)
}

// view shows dir in the stage too.
func (m *mounter) view(dir string) (string, error) {
	view := m.newName()
	if err := syscall.Mkdir(view, 0o700); err != nil {
		return "", err
	}
	// The plain form copies no other mounts, but is refused if there are any below.
	if syscall.Mount(dir, view, "", syscall.MS_BIND, "") == nil {
		return view, nil
	}
	return view, bind(dir, view)
}

func lastSlash(path string) (at int) {
	for i := range len(path) {
		if path[i] == '/' {
			at = i
		}
	}
	return at
}

func hide(dir string) error {
	return syscall.Mount("hush", dir, "tmpfs", syscall.MS_NOSUID|syscall.MS_NODEV, "mode=0700")
}

// keep makes path anew in the folder that hides it, and shows source there.
func keep(source, path string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(path, 0o700)
	} else if err = os.MkdirAll(path[:lastSlash(path)], 0o700); err == nil {
		err = syscall.Mknod(path, syscall.S_IFREG|0o600, 0)
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return bind(source, path)
}

func bind(source, target string) error {
	return syscall.Mount(source, target, "", syscall.MS_BIND|syscall.MS_REC, "")
}

func bindReadOnly(source, target string) error {
	if err := bind(source, target); err != nil {
		return err
	}
	var system syscall.Statfs_t
	if err := syscall.Statfs(target, &system); err != nil {
		return err
	}
	// The kernel refuses to drop these, and statfs gives them under the same numbers.
	kept := uintptr(system.Flags) & (syscall.MS_NOSUID | syscall.MS_NODEV | syscall.MS_NOEXEC)
	return syscall.Mount("", target, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY|kept, "")
}

// replaceTerminals hides the user's other terminals, whose keys could be read.
// The command's own is left as /dev/console, where ttyname finds it.
func replaceTerminals(dir, own string) error {
	err := syscall.Mount("devpts", dir, "devpts", syscall.MS_NOSUID|syscall.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620")
	if err != nil || own == "" {
		return err
	}
	return bind(own, "/dev/console")
}
