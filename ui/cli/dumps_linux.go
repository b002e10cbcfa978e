package cli

import "syscall"

// refuseDumps keeps this process's memory out of core files and away from the
// user's other processes. A command that it starts is dumpable again.
func refuseDumps() {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0)
}
