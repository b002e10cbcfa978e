package proc

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"hush/runner/proc/leader"
	"hush/vault/problem"
)

// What a descriptor in [Spec.SameAs] can lead to.
const (
	toTerminal = 0
	toStdout   = 1
	toStderr   = 2
)

const (
	// MaxFiles is the most descriptors that a command can get, beside the standard ones.
	MaxFiles = leader.MaxFiles - 4
	// maxDescriptor bounds their numbers.
	maxDescriptor = 1 << 16
)

// Inherited returns, for [Spec], the further descriptors that this process was
// started with and its umask. Those that lead where its own output does are in
// sameAs and not in files, so that what is written to them is masked too.
func (c *Caller) Inherited() (files map[int]*os.File, sameAs map[int]int, umask *int) {
	files, sameAs = map[int]*os.File{}, map[int]int{}
	for number, file := range withholdInherited() {
		switch {
		case c.console != nil && modesOf(file) != nil && sameTerminal(c.console.out, file):
			sameAs[number] = toTerminal
		case writesTo(file, os.Stdout):
			sameAs[number] = toStdout
		case writesTo(file, os.Stderr):
			sameAs[number] = toStderr
		default:
			files[number] = file
		}
	}
	return files, sameAs, new(ownUmask())
}

// writesTo reports whether what is written to file reaches the reader of output.
func writesTo(file, output *os.File) bool {
	flags := unix.O_RDONLY
	control(file, func(fd int) { flags, _ = unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0) })
	info, _ := file.Stat()
	outputInfo, _ := output.Stat()
	return flags&unix.O_ACCMODE != unix.O_RDONLY && os.SameFile(info, outputInfo) && info.Mode()&os.ModeDevice == 0
}

var inherited struct {
	once  sync.Once
	files map[int]*os.File
}

// withholdInherited returns the further descriptors that this process was
// started with. From then on, no child gets one unless it is given it.
func withholdInherited() map[int]*os.File {
	inherited.once.Do(func() {
		inherited.files = map[int]*os.File{}
		dir, err := os.Open("/dev/fd")
		if err != nil {
			return
		}
		defer dir.Close()
		names, _ := dir.Readdirnames(0)
		syscall.ForkLock.Lock() // no new descriptor is then still to be marked
		defer syscall.ForkLock.Unlock()
		for _, name := range names {
			fd, _ := strconv.Atoi(name)
			flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
			if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
				syscall.CloseOnExec(fd)
				inherited.files[fd] = os.NewFile(uintptr(fd), "inherited")
			}
		}
	})
	return inherited.files
}

var umask struct {
	once  sync.Once
	value int
}

func ownUmask() int {
	umask.once.Do(func() {
		syscall.ForkLock.Lock() // reading it changes it for a moment
		defer syscall.ForkLock.Unlock()
		umask.value = syscall.Umask(0o077)
		syscall.Umask(umask.value)
	})
	return umask.value
}

// addFiles gives the command its further descriptors, once it has the standard ones.
func (s *streams) addFiles(spec Spec) error {
	if len(spec.Files)+len(spec.SameAs) > MaxFiles {
		return problem.New(fmt.Sprintf("the command would inherit more than %d open files", MaxFiles), "close those that it does not need")
	}
	further := map[int]*os.File{}
	maps.Copy(further, spec.Files)
	for number, output := range spec.SameAs {
		further[number] = map[int]*os.File{toTerminal: s.tty, toStdout: s.files[1], toStderr: s.files[2]}[output]
	}
	for number, file := range further {
		if number <= 2 || number > maxDescriptor || file == nil {
			return problem.New(fmt.Sprintf("the command cannot inherit descriptor %d", number), "close it")
		}
		s.files[number] = file
	}
	if spec.Sandbox == nil {
		return nil
	}
	for number, file := range s.files {
		// Through a folder that was opened outside, all that the sandbox hides could be reached.
		info, err := file.Stat()
		switch {
		case err == nil && !info.IsDir():
		case number == 0:
			return problem.New("a folder cannot be the standard input of a sandboxed command", "give it a file or a pipe")
		default:
			delete(s.files, number)
		}
	}
	return nil
}

func (s *streams) descriptors() map[int]uintptr {
	fds := make(map[int]uintptr, len(s.files))
	for number, file := range s.files {
		fds[number] = file.Fd()
	}
	return fds
}
