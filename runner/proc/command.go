package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"hush/vault/problem"
)

const (
	exitFailure       = 125
	exitCannotExecute = 126
	exitNotFound      = 127
)

// Why a command did not start.
var (
	ErrNotFound      = errors.New("command not found")
	ErrCannotExecute = errors.New("cannot execute")
)

// ExitCode returns the exit code for an error that kept a command from running:
// 127 for [ErrNotFound], 126 for [ErrCannotExecute], and else 125.
func ExitCode(err error) int {
	switch {
	case errors.Is(err, ErrNotFound):
		return exitNotFound
	case errors.Is(err, ErrCannotExecute):
		return exitCannotExecute
	}
	return exitFailure
}

// checkDir tells a bad folder from a bad program, which exec reports alike.
func checkDir(dir string) error {
	if _, err := os.Stat(cmp.Or(dir, ".") + string(filepath.Separator) + "."); err != nil {
		return problem.With(fmt.Errorf("cannot run in %q: %w", dir, errors.Unwrap(err)), "name a folder that exists")
	}
	return nil
}

func startError(path string, err error) error {
	errno, fromExec := err.(syscall.Errno) //nolint:errorlint // a wrapped one is hush's own failure
	if !fromExec {
		return fmt.Errorf("cannot start %q: %w", path, err)
	}
	reason, next := errno.Error(), "check that it is a program for this system, and executable"
	switch errno {
	case syscall.ENOENT:
		if _, err := os.Stat(path); err != nil {
			return problem.With(fmt.Errorf("%w: %q", ErrNotFound, path), "check the path")
		}
		reason, next = "its interpreter is missing", "check its #! line, and that it has no Windows line endings"
	case syscall.E2BIG:
		return problem.With(fmt.Errorf("%w %q: its arguments and environment are too large", ErrCannotExecute, path),
			"pass large values with {}, or fewer with {}", problem.Do("--file"), problem.Do("--only"))
	case syscall.EINVAL:
		reason, next = "an argument or variable holds a NUL byte", "remove it"
	}
	return problem.With(fmt.Errorf("%w %q: %s", ErrCannotExecute, path, reason), next)
}
