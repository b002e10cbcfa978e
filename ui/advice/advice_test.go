package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	verb    = regexp.MustCompile(`%[\[\]\d.]*[sdvw]`)
	quoting = regexp.MustCompile(`%[\[\]\d.]*q`)
)

// spell returns the text that an expression builds, with NAME for each part that varies.
func spell(expr ast.Node) string {
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		return spell(expr.X) + spell(expr.Y)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(expr.Value)
		return verb.ReplaceAllString(quoting.ReplaceAllString(text, `"NAME"`), "NAME")
	}
	return "NAME"
}

// sentences returns the strings of several words in the source of these top-level packages.
func sentences(t *testing.T, packages ...string) (all []string) {
	collect := func(node ast.Node) bool {
		_, literal := node.(*ast.BasicLit)
		if sum, ok := node.(*ast.BinaryExpr); !literal && (!ok || sum.Op != token.ADD) {
			return true
		}
		text := spell(node)
		if strings.Count(text, " ") < 2 {
			return true
		}
		all = append(all, text)
		return false
	}
	for _, name := range packages {
		err := filepath.WalkDir(filepath.Join("..", "..", name), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, collect)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// checkLeft fails for each text that still has what it should not, once it is reworded.
func checkLeft(t *testing.T, texts []string, reword func(string) string, unwanted string, exempt ...string) {
	pattern := regexp.MustCompile(unwanted)
	for _, text := range texts {
		if got := reword(text); pattern.MatchString(got) && !slices.ContainsFunc(exempt, func(part string) bool { return strings.Contains(text, part) }) {
			t.Errorf("add a rewording for %q", got)
		}
	}
}

func TestEveryRewordingHasItsStep(t *testing.T) {
	texts := sentences(t, "vault", "sets", "scan", "runner")
	for _, r := range slices.Concat(forAgent(), forWindow()) {
		if !slices.ContainsFunc(texts, r.step.MatchString) {
			t.Errorf("no step says %q any more", r.step)
		}
	}
}

func TestAnAgentIsToldOfToolsAndNotOfTheirCommands(t *testing.T) {
	outsideCommands := func(text string) string {
		// The flags of a command that is left to the person are theirs too.
		return regexp.MustCompile("`hush (team|edit) [^`]*`").ReplaceAllString(ForAgent(text), "")
	}
	checkLeft(t, sentences(t, "vault", "sets", "runner"), outsideCommands, "hush (run|request|list|add|describe|scan|sets`)|(with|add|give|out|like|as|or|;) --[a-z]|\\(--[a-z]",
		// No tool imports, edits or makes plain, or has these flags.
		"nothing was imported", "hush add NAME < FILE", "the aws command", "for the whole team", "--plain", "--override", "give --max-bytes", "like --timeout",
		// These are no advice: a wrapper's options, and a certificate's name.
		"-p --python", "hush run NAME")
}

func TestOtherCommandsAreLeftToThePerson(t *testing.T) {
	for text, want := range map[string]string{
		"open the window with `hush`, press 2":  "open the window with `hush`, press 2 (that is for the person to do)",
		"the person can run `hush policy deny`": "the person can run `hush policy deny`",
		"`hush list` shows the names":           "hush_list_secrets shows the names",
	} {
		if got := ForAgent(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheWindowNamesKeysAndNotCommands(t *testing.T) {
	checkLeft(t, sentences(t, "vault", "sets", "scan/git"), ForWindow, "`hush|the window|(add|out|or) --[a-z]",
		// These are done by someone else, in another session or in CI.
		"ask one to open the window", "from a desktop session", "`hush team add-ci` printed",
		// Only commands get these.
		"for the whole team", "only the window makes")
}
