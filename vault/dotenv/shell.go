package dotenv

import (
	"slices"
	"strconv"
	"strings"

	"hush/vault/varname"
)

const fromShell = "let the shell read the file, and take the values from its environment with {}"

// exportPrefix returns the length of the `export ` or `declare -x ` that starts line, or 0.
func exportPrefix(line string) int {
	for _, keyword := range []string{"export", "declare -x", "typeset -x"} {
		after, found := strings.CutPrefix(line, keyword)
		name := strings.TrimLeft(after, blanks)
		if found && len(name) < len(after) && varname.Length(name) > 0 {
			return len(line) - len(name)
		}
	}
	return 0
}

// shellStatement reads a line of assignments that only a shell can have been meant to
// read, as it would. It reports false, and reads nothing, for any other line.
func (p *parser) shellStatement(line string) (bool, error) {
	text := strings.TrimRight(strings.TrimLeft(line, blanks), "\r")
	if strings.Contains(text, "\r") {
		return false, nil // it may be several lines
	}
	exported := exportPrefix(text) > 0
	var entries []Entry
	sure := false
	for !endsStatement(text) {
		prefix := exportPrefix(text)
		text = text[prefix:]
		name := text[:wordLength(text)]
		text = text[len(name):]
		if prefix == 0 && len(entries) > 0 && name != strings.ToUpper(name) {
			return false, nil // as in DSN=host=db user=app
		}
		if after, assigns := strings.CutPrefix(text, "="); assigns && name != "" {
			word, ok := readWord(after)
			if !ok {
				return false, nil
			}
			sure = sure || word.ansi || word.joined || exported && (word.escaped || len(entries) > 0 || strings.HasPrefix(word.rest, ";"))
			entries, text = append(entries, Entry{name, word.value, p.line}), word.rest
		} else if prefix > 0 && len(entries) > 0 {
			sure = true // A=x; export A
		} else {
			return false, nil
		}
		text = strings.TrimLeft(text, blanks+";")
	}
	if !sure {
		return false, nil
	}
	_, p.rest, _ = strings.Cut(p.rest, "\n")
	for _, entry := range entries {
		p.Notes = append(p.Notes, Note{p.line, entry.Name, "read the line as a shell does"})
		if err := p.assign(entry); err != nil {
			return true, err
		}
	}
	return true, nil
}

// word is a shell's word with its quoting undone.
type word struct {
	value, rest string
	// It had $'...', an apostrophe joined in as '"'"', or a backslash outside quotes.
	ansi, joined, escaped bool
}

// readWord fails on a word that a shell would expand, or that is no shell's.
func readWord(text string) (w word, ok bool) {
	var out strings.Builder
	for text != "" && strings.IndexByte(" \t;", text[0]) < 0 && out.Len() <= MaxValue {
		part := text[:1]
		switch {
		case strings.HasPrefix(text, "$'") && (out.Len() == 0 || w.ansi):
			w.ansi = true
			part, text, ok = ansiQuoted(text[2:])
		case text[0] == '\'':
			part, text, ok = strings.Cut(text[1:], "'")
			w.joined = w.joined || strings.HasPrefix(text, `"'`)
		case text[0] == '"':
			part, text, ok = shellDoubleQuoted(text[1:])
		case text[0] == '\\':
			// Before a letter it is a Windows path's, or the \n of sops.
			if len(text) == 1 || varname.IsWordByte(text[1]) {
				return w, false
			}
			part, text, ok, w.escaped = text[1:2], text[2:], true, true
		default:
			ok = strings.IndexByte("$`&|<>()", text[0]) < 0
			text = text[1:]
		}
		if !ok {
			return w, false
		}
		out.WriteString(part)
	}
	w.value, w.rest = out.String(), text
	return w, out.Len() <= MaxValue
}

func shellDoubleQuoted(text string) (value, rest string, ok bool) {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return out.String(), text[i+1:], true
		case c == '$' || c == '`':
			return "", "", false
		case c == '\\' && i+1 < len(text) && strings.IndexByte("$`\"\\", text[i+1]) >= 0:
			i++
		}
		out.WriteByte(text[i])
	}
	return "", "", false
}

// ansiQuoted reads the inside of $'...'.
func ansiQuoted(text string) (value, rest string, ok bool) {
	var out strings.Builder
	for text != "" && text[0] != '\'' {
		if len(text) > 1 && text[0] == '\\' && strings.IndexByte(`eE"`, text[1]) >= 0 {
			out.WriteString(strings.NewReplacer("e", "\x1b", "E", "\x1b").Replace(text[1:2]))
			text = text[2:]
			continue
		}
		char, isRune, after, err := strconv.UnquoteChar(text, '\'')
		switch {
		case err != nil || char == 0:
			return "", "", false
		case isRune:
			out.WriteRune(char)
		default:
			out.WriteByte(byte(char))
		}
		text = after
	}
	rest, ok = strings.CutPrefix(text, "'")
	return out.String(), rest, ok
}

// isShellCommand reports the first word of a line of .envrc or a script that assigns nothing.
func isShellCommand(word string) bool {
	return slices.Contains([]string{
		"source", ".", "set", "unset", "eval", "echo", "use", "layout", "dotenv", "dotenv_if_exists", "source_up", "source_up_if_exists",
		"source_env", "source_env_if_exists", "watch_file", "PATH_add", "path_add", "strict_env", "direnv_load", "env_vars_required",
	}, word)
}

// setsOptions tells `set -a` from fish's `set -gx NAME value` and Windows's `set NAME=value`.
func setsOptions(args string) bool {
	return len(args) > 1 && strings.IndexByte("-+", args[0]) >= 0 && strings.IndexByte("aeou", args[1]) >= 0
}

// needsShell reports a value that is worked out when a shell reads it.
func needsShell(name, raw string) bool {
	if strings.HasPrefix(raw, "'") {
		return false
	}
	raw = strings.NewReplacer(`\$`, "", "\\`", "", "${", "$").Replace(strings.TrimPrefix(raw, `"`))
	return strings.Contains(raw, "$(") || strings.HasPrefix(raw, "`") && strings.Count(raw, "`") == 2 && strings.Contains(raw, " ") ||
		slices.ContainsFunc([]string{name, "HOME", "PWD", "PATH"}, func(variable string) bool {
			_, after, found := strings.Cut(raw, "$"+variable)
			return found && wordLength(after) == 0
		})
}
