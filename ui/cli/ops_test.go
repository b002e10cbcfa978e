package cli

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"hush/ui/kit"
	"hush/vault/problem"
)

// inspectBelowUI calls visit for each node of the source that lies below the front ends.
func inspectBelowUI(t *testing.T, visit func(where gotoken.Position, node ast.Node)) {
	files := gotoken.NewFileSet()
	for _, top := range []string{"vault", "sets", "scan", "runner"} {
		err := filepath.WalkDir(filepath.Join("..", "..", top), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for node := range ast.Preorder(file) {
				visit(files.Position(node.Pos()), node)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// problemCall returns the name of the function of package problem that node calls, and its arguments.
func problemCall(node ast.Node) (string, []ast.Expr) {
	if call, ok := node.(*ast.CallExpr); ok {
		if function, ok := call.Fun.(*ast.SelectorExpr); ok {
			if pkg, ok := function.X.(*ast.Ident); ok && pkg.Name == "problem" {
				return function.Sel.Name, call.Args
			}
		}
	}
	return "", nil
}

// literals joins the string literals in an expression.
func literals(expr ast.Node) (text string) {
	for node := range ast.Preorder(expr) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == gotoken.STRING {
			part, _ := strconv.Unquote(literal.Value)
			text += part
		}
	}
	return text
}

// Every front end falls back on an operation's command, so that has to exist.
func TestEveryOperationIsACommandAFlagOrAKey(t *testing.T) {
	known := map[string]bool{}
	_ = kong.Visit(newParser("").Model, func(part kong.Visitable, next kong.Next) error {
		switch part := part.(type) {
		case *kong.Node:
			known[strings.TrimPrefix(commandPath(part), "hush ")] = true
			known[part.Path()] = true
		case *kong.Flag:
			known["--"+part.Name] = true
		}
		return next(nil)
	})
	found := 0
	inspectBelowUI(t, func(where gotoken.Position, node ast.Node) {
		switch function, args := problemCall(node); function {
		case "Do":
			found++
			if name := literals(args[0]); name != "" && !known[name] {
				t.Errorf("%s: hush has no %q", where, name)
			}
		case "InWindow":
			if op := problem.InWindow(literals(args[0])); kit.KeyFor(op) == op.Command() {
				t.Errorf("%s: kit.KeyFor has no key for %q", where, op.Args)
			}
		}
	})
	if found == 0 {
		t.Error("found no operation")
	}
}

func TestStepsBelowTheFrontEndsNameNoCommandInTheirText(t *testing.T) {
	// A line for a hook file is text to copy, and no operation.
	command := regexp.MustCompile("`hush( [^`|]*)?`|(with|add|give|or) --[a-z]+\\b( [^-]|$)|[pP]ress \\w\\b")
	inspectBelowUI(t, func(where gotoken.Position, node ast.Node) {
		function, args := problemCall(node)
		first := 1
		switch function {
		case "New", "With":
		case "Next":
			first = 0
		default:
			return
		}
		text := literals(args[first])
		if command.MatchString(text) && !strings.Contains(text, "aws") {
			t.Errorf("%s: write {} and pass a problem.Do: %q", where, text)
		}
		if holes := strings.Count(text, "{}"); holes > len(args)-first-1 {
			t.Errorf("%s: %q has more {} than operations", where, text)
		}
	})
}
