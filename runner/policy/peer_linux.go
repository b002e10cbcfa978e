package policy

import (
	"os"
	"strconv"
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

func processInfo(pid int) (process Process, parent int, err error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return Process{}, 0, err
	}
	// "PID (NAME) STATE PARENT ...", where NAME may hold anything.
	const stateField, parentField, startField = 1, 2, 20
	_, text, _ := strings.Cut(string(stat), "(")
	end := max(strings.LastIndex(text, ")"), 0)
	fields := strings.Fields(text[end:])
	if len(fields) <= startField || fields[stateField] == "Z" {
		return Process{}, 0, os.ErrNotExist
	}
	parent, _ = strconv.Atoi(fields[parentField])
	started, err := strconv.ParseUint(fields[startField], 10, 64)
	return Process{text[:end], pid, started}, parent, err
}

func arguments(pid int) []string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
