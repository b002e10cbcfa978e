package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"

	"hush/ui/hushtest"
)

// Each script starts in $WORK/shop, where its files are, with $VAULT as hush's home.
func TestScripts(t *testing.T) {
	hushtest.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Cd = filepath.Join(env.WorkDir, "shop")
			env.Vars = append(env.Vars, hushtest.Environment(t, home)...)
			env.Setenv("VAULT", filepath.Join(home, ".local", "share", "hush"))
			return os.MkdirAll(env.Cd, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "setenv": setenv},
	})
}

// exits CODE PROGRAM ARGS... is exec for one exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// setenv NAME keeps the last command's output in a variable.
func setenv(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func TestEveryHelpHasAnExampleThatParses(t *testing.T) {
	t.Parallel()
	var visit func(*kong.Node)
	visit = func(node *kong.Node) {
		_, examples, _ := strings.Cut(node.Help+node.Detail, "Example:")
		if !strings.Contains(examples, "hush") {
			t.Errorf("%s has no example", commandPath(node))
		}
		for line := range strings.Lines(examples) {
			if at := strings.LastIndex(line, "hush "); at >= 0 {
				args := shellWords(line[at:])[1:]
				if _, err := newParser("").Parse(args); err != nil {
					t.Errorf("%s: %v", strings.TrimSpace(line), err)
				}
			}
		}
		for _, child := range node.Children {
			visit(child)
		}
	}
	visit(newParser("").Model.Node)
}

// shellWords splits a command at spaces outside single quotes, up to any redirection.
func shellWords(command string) []string {
	var words []string
	for i, part := range strings.Split(command, "'") {
		if i%2 == 1 {
			words = append(words, part)
			continue
		}
		end := strings.IndexAny(part+"\n", "<>|)\n")
		if words = append(words, strings.Fields(part[:end])...); end < len(part) {
			break
		}
	}
	return words
}

func BenchmarkParse(b *testing.B) {
	for name, only := range map[string]string{"run alone": "run", "every command": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := newParser(only).Parse([]string{"run", "--set", "shop", "--", "true"}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
