package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"hush/sets"
)

// Each script asks `hush complete`, and offers files where that prints nothing.
const (
	bashScript = `_hush() {
	local IFS=$'\n'
	COMPREPLY=($(hush complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _hush hush
`
	zshScript = `#compdef hush
_hush() {
	local -a found
	found=(${(f)"$(hush complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _hush ]]; then _hush; else compdef _hush hush; fi
`
	fishScript = `function __hush_complete
	set -l current (commandline -ct)
	hush complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'
	or __fish_complete_path "$current"
end
complete -c hush -f -a '(__hush_complete)'
`
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCmd) Help() string {
	return example("It completes commands, flags, and the names of sets and secrets.",
		"source <(hush completion bash)", "hush completion fish > ~/.config/fish/completions/hush.fish")
}

func (c *completionCmd) Run(s *session) error {
	_, err := fmt.Fprint(s.data(), map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.Shell])
	return err
}

type completeCmd struct {
	Words []string `arg:"" sep:"none"`
}

func (*completeCmd) Help() string { return example("", "hush complete -- run --set ''") }

func (c *completeCmd) Run(s *session) error {
	// bash makes a word of the = in --set=NAME.
	before := slices.DeleteFunc(slices.Clone(c.Words[:len(c.Words)-1]), func(word string) bool { return word == "=" })
	word := strings.TrimPrefix(c.Words[len(c.Words)-1], "=")
	for _, candidate := range candidates(s, before, word) {
		if strings.HasPrefix(candidate, word) {
			s.print("%s", candidate)
		}
	}
	return nil
}

// candidates walks the grammar along the words before the cursor.
func candidates(s *session, before []string, word string) (found []string) {
	node, position := newParser("").Model.Node, 0
	var open *kong.Value // the flag that waits for its value
	for _, text := range before {
		child := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == text })
		switch {
		case text == "--":
			return nil
		case open != nil:
			open = nil
		case strings.HasPrefix(text, "-"):
			for _, flag := range flagsOf(node) {
				if (text == "--"+flag.Name || text == "-"+string(flag.Short)) && !flag.IsBool() {
					open = flag.Value
				}
			}
		case child >= 0:
			node = node.Children[child]
		default:
			position++
		}
	}
	switch last := len(node.Positional) - 1; {
	case open != nil:
		return valuesOf(s, open)
	case strings.HasPrefix(word, "-"):
		for _, flag := range flagsOf(node) {
			found = append(found, "--"+flag.Name)
		}
	case position <= last || last >= 0 && node.Positional[last].IsSlice():
		return valuesOf(s, node.Positional[min(position, last)])
	}
	for _, child := range node.Children {
		if !child.Hidden {
			found = append(found, child.Name)
		}
	}
	return found
}

func flagsOf(node *kong.Node) []*kong.Flag {
	flags := slices.Concat(node.AllFlags(true)...)
	if node.DefaultCmd != nil {
		flags = append(flags, node.DefaultCmd.Flags...)
	}
	return flags
}

func valuesOf(s *session, value *kong.Value) []string {
	if value.Enum != "" {
		return value.EnumSlice()
	}
	kind := value.Tag.Get("complete")
	if kind == "agent" {
		return agentNames()
	}
	if kind == "" || s.open() != nil {
		return nil
	}
	if kind == "secret" {
		return sets.Layer(s.vault.Bound(s.project)).Names()
	}
	all, _ := s.vault.All(s.project)
	return sets.Layers{Sets: all}.SetNames()
}
