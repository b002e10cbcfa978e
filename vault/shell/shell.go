// Package shell writes text for a POSIX shell.
package shell

import "strings"

// Quote returns text as one word, in which a shell expands nothing.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
