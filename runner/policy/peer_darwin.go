package policy

import "golang.org/x/sys/unix"

func peerOf(fd int) (pid, uid int, err error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid, int(peer.Uid), err
}

func processInfo(pid int) (process Process, parent int, err error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, 0, err
	}
	started := uint64(info.Proc.P_starttime.Nano())
	return Process{unix.ByteSliceToString(info.Proc.P_comm[:]), pid, started}, int(info.Eproc.Ppid), nil
}

// arguments returns none: macOS gives them only together with the environment.
func arguments(int) []string { return nil }
