package policy

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func peerOf(fd int) (pid, uid int, err error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(peer.Pid), int(peer.Uid), nil
}

func processInfo(pid int) (name string, parent int, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "", 0, err
	}
	// "PID (NAME) STATE PARENT ...", where NAME may hold anything.
	_, text, _ := strings.Cut(string(stat), "(")
	end := max(strings.LastIndex(text, ")"), 0)
	var state string
	_, err = fmt.Sscanf(text[end:], ") %s %d", &state, &parent)
	return text[:end], parent, err
}
