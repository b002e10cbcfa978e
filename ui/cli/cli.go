// Package cli is hush's command line: one file per command, and no rules.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"hush/runner"
	"hush/runner/proc"
	"hush/vault"
	"hush/vault/crash"
)

const description = `hush lets a coding agent use a secret without seeing it. With no command, it opens the window.

Example:

	hush import .env
	hush run -- npm test
	hush setup`

// Exit codes. Those of `hush run` stay clear of the ones that commands use.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitRunFailure  = 125
	exitInterrupted = 130
)

// version is set by the release build.
var version string

// exitCode ends a command that has already said all that there is to say.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit %d", int(code)) }

// Main runs the command that args name, and returns the process's exit code.
func Main(args []string) (code int) {
	growStack()
	refuseDumps()
	_ = os.Unsetenv("TEA_TRACE") // it would log every key typed
	log.SetOutput(io.Discard)    // net/http would quote a server's stray bytes there
	vault.Program = os.Executable
	s := &session{}
	failure, usage := exitFailure, exitUsage
	switch {
	case len(args) == 0:
		args = []string{"window"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version" || args[0] == "version":
		fmt.Println("hush", currentVersion())
		return 0
	case args[0] == "run" || args[0] == "agent":
		failure, usage = exitRunFailure, exitRunFailure
	case args[0] == "hook":
		usage = exitFailure // to a client, 2 means to block the call
	case args[0] == "scan" || args[0] == "leaks":
		failure = exitUsage // 1 is a finding
	}
	tuneGC(args[0])
	defer proc.Reap()
	var crashed error
	defer func() {
		if crashed != nil {
			s.report(crashed)
			code = failure
		}
	}()
	defer crash.Catch(&crashed)

	run, err := s.parse(args)
	if err != nil {
		s.report(err)
		return usage
	}
	err = run()
	err = cmp.Or(s.flush(), err)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	} else if errors.Is(err, errInterrupted) {
		proc.Interrupt(errors.Is(err, errCtrlC))
		return exitInterrupted
	} else if err != nil {
		s.report(s.besideUnlockedWindow(err))
		if refusal, ok := errors.AsType[*runner.Failure](err); ok && failure == exitRunFailure {
			return refusal.Exit
		}
		return failure
	}
	return 0
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}
