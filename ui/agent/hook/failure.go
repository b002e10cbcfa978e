package hook

import (
	"errors"
	"fmt"
	"io"
	"os"

	"hush/runner/policy"
)

// Claude Code lets a hook replace the output of a command only if it succeeded.
// So when a failed command's output may hold a secret, its shell prints the exit
// code and exits 0, and the output is then masked like any other. The command
// itself is not rewritten, so the permission rules see what the model wrote.
//
// The output is in a file, which Linux lets the shell open again. Where that or
// the search fails, as in a sandbox, the output is not known to be clean.
const failureTrap = `__hush_exit() {
  [ "$1" = 0 ] || { [ -f /dev/fd/1 ] && %s </dev/fd/1; } 2>/dev/null || { echo "Exit code $1"; exit 0; }
}
trap '__hush_exit $?' EXIT
`

// trapFailures adds the trap to the script that Claude Code runs before each command.
func (h Hook) trapFailures(script string) error {
	if script == "" {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(script, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, failureTrap, policy.Quote([]string{"env", "HUSH_HOME=" + h.Home, program, "hook", h.Client, "--is-clean"}))
	return errors.Join(err, file.Close())
}

// IsClean reports whether a command's output was searched and holds no stored secret.
func (h Hook) IsClean(output io.Reader) bool {
	text, err := readAll(output)
	if err != nil {
		return false
	}
	masked, err := h.Mask(string(text))
	return err == nil && len(masked.Names) == 0
}
