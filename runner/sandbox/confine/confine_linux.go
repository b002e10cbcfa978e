package confine

import (
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

const namespaces = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS

// Namespaces makes attr start a process that can [Plan.Enter], once its parent
// has called [Plan.MapIDs].
func Namespaces(attr *syscall.SysProcAttr) {
	const dacOverride, setGID, setUID, sysAdmin, setFileCaps = 1, 6, 7, 21, 31
	attr.Cloneflags = namespaces
	attr.AmbientCaps = []uintptr{dacOverride, setGID, setUID, sysAdmin, setFileCaps}
}

// MapIDs gives a process in new namespaces its user and group IDs. SysProcAttr
// would do it before the exec, while the process is as undumpable as hush and
// only root may write these files.
func (p *Plan) MapIDs(pid int) error {
	dir := "/proc/" + strconv.Itoa(pid)
	if !p.SetGroups {
		if err := os.WriteFile(dir+"/setgroups", []byte("deny"), 0); err != nil {
			return err
		}
	}
	if err := os.WriteFile(dir+"/gid_map", mapText(p.GIDs), 0); err != nil {
		return err
	}
	return os.WriteFile(dir+"/uid_map", mapText(p.UIDs), 0)
}

func mapText(ranges []Range) (text []byte) {
	for _, r := range ranges {
		first := strconv.Itoa(r.First)
		text = append(text, first+" "+first+" "+strconv.Itoa(r.Count)+"\n"...)
	}
	return text
}

// Enter confines the calling thread, and makes command start its process in
// namespaces below this one's. There the kernel locks the mounts, so that not
// even root can take them away. tty is the command's terminal, or -1.
func (p *Plan) Enter(command *syscall.SysProcAttr, tty int) error {
	if err := p.mount(tty); err != nil {
		return err
	}
	if err := p.scope(); err != nil {
		return err
	}
	command.Cloneflags = namespaces
	command.UidMappings, command.GidMappings = idMaps(p.UIDs), idMaps(p.GIDs)
	command.GidMappingsEnableSetgroups = p.SetGroups
	return mark()
}

func idMaps(ranges []Range) (maps []syscall.SysProcIDMap) {
	for _, r := range ranges {
		maps = append(maps, syscall.SysProcIDMap{ContainerID: r.First, HostID: r.First, Size: r.Count})
	}
	return maps
}

// scope keeps signals and abstract sockets within the sandbox, on Linux 6.12
// and later. Landlock's file rules are not used: they would forbid the mounts
// of an agent's own sandbox.
func (p *Plan) scope() error {
	const createRuleset, restrictSelf = 444, 446
	const askVersion, firstWithScopes = 1, 6
	const abstractSockets, signals = 1, 2
	version, _, errno := syscall.RawSyscall(createRuleset, 0, 0, askVersion)
	if errno != 0 || version < firstWithScopes {
		return nil
	}
	rules := struct{ files, network, scopes uint64 }{scopes: signals | abstractSockets}
	if p.AbstractSockets {
		rules.scopes = signals
	}
	ruleset, _, errno := syscall.RawSyscall(createRuleset, uintptr(unsafe.Pointer(&rules)), unsafe.Sizeof(rules), 0)
	if errno == 0 {
		_, _, errno = syscall.RawSyscall(restrictSelf, ruleset, 0, 0)
		_ = syscall.Close(int(ruleset))
	}
	if errno != 0 {
		return os.NewSyscallError("landlock", errno)
	}
	return nil
}

// The sandbox's mark is a hard limit on file locks, which Linux no longer
// enforces. Every descendant inherits it, and none can raise it.
const (
	markResource = 10 // RLIMIT_LOCKS
	markLimit    = 0x68757368 << 16
)

func mark() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(markResource, &limit); err != nil {
		return os.NewSyscallError("getrlimit", err)
	}
	limit.Cur, limit.Max = min(limit.Cur, markLimit), min(limit.Max, markLimit)
	return os.NewSyscallError("setrlimit", syscall.Setrlimit(markResource, &limit))
}

// Marked reports whether pid has a sandbox's mark, or is gone.
func Marked(pid int) bool {
	var limit syscall.Rlimit
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), markResource, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
	switch {
	case errno != 0:
		return pid != os.Getpid()
	case limit.Max >= markLimit:
		return limit.Max == markLimit
	}
	// A lower limit is the administrator's in the first user namespace, which maps every ID.
	ids, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/uid_map")
	return string(ids) != "         0          0 4294967295\n"
}
