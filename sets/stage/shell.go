package stage

import "strings"

// splitShell returns the simple commands of a shell line, each as its words.
// It expands nothing, and drops comments and the targets of redirections.
func splitShell(line string) (commands [][]string) {
	var words []string
	var word strings.Builder
	var quote byte
	redirected := false
	endWord := func() {
		if word.Len() == 0 {
			return
		}
		if !redirected {
			words = append(words, word.String())
		}
		word.Reset()
		redirected = false
	}
	endCommand := func() {
		endWord()
		if len(words) > 0 {
			commands = append(commands, words)
		}
		words, redirected = nil, false
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(line):
			i++
			if line[i] != '\n' {
				word.WriteByte(line[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && word.Len() == 0:
			comment, _, _ := strings.Cut(line[i:], "\n")
			i += len(comment) - 1
		case c == ' ' || c == '\t':
			endWord()
		case c == '<' || c == '>' || c == '&' && redirected:
			endWord()
			redirected = true
		case strings.IndexByte(";&|()`\n", c) >= 0:
			endCommand()
		default:
			word.WriteByte(c)
		}
	}
	endCommand()
	return commands
}
