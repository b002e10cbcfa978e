package proc

import (
	"errors"
	"syscall"
	"testing"
)

func TestAWriteThatFailsLateEndsABusyCommand(t *testing.T) {
	for failure, want := range map[syscall.Errno]error{syscall.ENOSPC: syscall.ENOSPC, syscall.EPIPE: nil} {
		written, spec := 0, script("exec yes")
		spec.Stdout = writerFunc(func(p []byte) (int, error) {
			if written += len(p); written > 4*pipeSize {
				return 0, failure
			}
			return len(p), nil
		})
		if exit, err := must(Start(spec)).Wait(); !errors.Is(err, want) || err == nil && exit != 128+int(syscall.SIGPIPE) {
			t.Errorf("after %v: exit %d, error %v", failure, exit, err)
		}
	}
}
