package ssh

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// argumentsOf reads a count, the program's path, padding and then the arguments.
func argumentsOf(pid int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(len(args), int(binary.NativeEndian.Uint32(data)))]
}
