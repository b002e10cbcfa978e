package policy

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hush/vault/shell"
)

// Quote writes a command on one line, quoted as for a shell, so that each
// argument's bounds and hidden characters show. No two commands look the same.
func Quote(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case !utf8.ValidString(arg) || strings.ContainsFunc(arg, func(r rune) bool { return !unicode.IsPrint(r) }):
			escaped := strconv.Quote(arg)
			words[i] = "$'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(escaped[1:len(escaped)-1]) + "'"
		case arg != "" && !strings.ContainsFunc(arg, needsQuotes) && (i > 0 || !strings.Contains(arg, "=")):
			words[i] = arg
		case strings.Contains(arg, "'") && !strings.ContainsAny(arg, "\"$`\\!"):
			words[i] = `"` + arg + `"`
		default:
			words[i] = shell.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
}
