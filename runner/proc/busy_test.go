package proc

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestCopyAheadKeepsTheOrderUpToAnError(t *testing.T) {
	input := make([]byte, 10*aheadSize+1)
	must(rand.NewChaCha8([32]byte{}).Read(input))
	var output bytes.Buffer
	from := iotest.DataErrReader(io.MultiReader(bytes.NewReader(input), iotest.ErrReader(syscall.EBADF)))
	if err := copyAhead(&output, from); !errors.Is(err, syscall.EBADF) || !bytes.Equal(output.Bytes(), input) {
		t.Errorf("%d of %d bytes came, error %v", output.Len(), len(input), err)
	}
}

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
