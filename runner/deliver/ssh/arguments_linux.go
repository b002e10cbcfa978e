package ssh

import (
	"os"
	"strconv"
	"strings"
)

func argumentsOf(pid int) []string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(string(line), "\x00")
}
