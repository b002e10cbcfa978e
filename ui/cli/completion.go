package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/posener/complete"
	"github.com/willabides/kongplete"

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
	if slices.Contains(before, "--") {
		return nil // the rest is another program's
	}
	parser := newParser("")
	for _, node := range parser.Model.Children {
		if node.DefaultCmd != nil { // kongplete knows no default commands
			node.Flags = append(node.Flags, node.DefaultCmd.Flags...)
		}
	}
	grammar, err := kongplete.Command(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"agent":  complete.PredictFunc(func(complete.Args) []string { return agentNames() }),
		"secret": s.predict(func() []string { return sets.Layer(s.vault.Bound(s.project)).Names() }),
		"set": s.predict(func() []string {
			all, _ := s.vault.All(s.project)
			return sets.Layers{Sets: all}.SetNames()
		}),
	}))
	if err != nil {
		return err
	}
	args := complete.Args{All: append(before, word), Completed: before, Last: word}
	if len(before) > 0 {
		args.LastCompleted = before[len(before)-1]
	}
	for _, candidate := range slices.Compact(slices.Sorted(slices.Values(grammar.Predict(args)))) {
		if strings.HasPrefix(candidate, word) {
			s.print("%s", candidate)
		}
	}
	return nil
}

// predict offers names from the vault, and none if it cannot be found.
func (s *session) predict(names func() []string) complete.PredictFunc {
	return func(complete.Args) []string {
		if s.open() != nil {
			return nil
		}
		return names()
	}
}
