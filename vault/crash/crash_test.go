package crash

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func fail(value string) { panic(value) }

func TestCatchKeepsThePlaceAndDropsTheText(t *testing.T) {
	caught := func(work func()) (err error) {
		defer Catch(&err)
		work()
		return nil
	}
	first := caught(func() { fail("FAKE-value") })
	if text := first.Error(); strings.Contains(text, "FAKE") || !strings.Contains(text, "crash.fail:") {
		t.Errorf("the report is %s", text)
	}
	if again := caught(func() { panic(first) }); again.Error() != first.Error() {
		t.Errorf("passed on, it is %s", again)
	}
}

func TestAGoroutinesPanicRestoresTheTerminalAndPrintsNoValue(t *testing.T) {
	if value := os.Getenv("CRASH_WITH"); value != "" {
		OnExit(func() { fmt.Println("restored") })
		Go(func() { fail(value) })
		select {}
	}
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = []string{"CRASH_WITH=FAKE-value"}
	output, _ := cmd.CombinedOutput()
	if text := string(output); cmd.ProcessState.ExitCode() != ExitCode || !strings.HasPrefix(text, "restored\nhush crashed (string)") ||
		strings.Contains(text, "FAKE") || strings.Contains(text, "0x") {
		t.Errorf("%v:\n%s", cmd.ProcessState, text)
	}
}

func TestEveryGoroutineIsGuarded(t *testing.T) {
	// These are this package and test helpers.
	exempt := []string{"crash", "hushtest", "scenario", "testdata", ".git"}
	files, read := token.NewFileSet(), 0
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(exempt, entry.Name()) {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if startsBare(node) {
				t.Errorf("%s: start this goroutine with crash.Go or crash.Guard, or defer crash.Catch first", files.Position(node.Pos()))
			}
		}
		read++
		return err
	})
	if err != nil || read == 0 {
		t.Errorf("read %d files: %v", read, err)
	}
}

func startsBare(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GoStmt:
		return true
	case *ast.CallExpr:
		name := types.ExprString(node.Fun)
		inGroup := strings.HasSuffix(name, ".Go") && name != "crash.Go" && len(node.Args) == 1
		return (inGroup || name == "time.AfterFunc") && !guarded(node.Args[len(node.Args)-1])
	}
	return false
}

func guarded(work ast.Expr) bool {
	if literal, ok := work.(*ast.FuncLit); ok && len(literal.Body.List) > 0 {
		first, deferred := literal.Body.List[0].(*ast.DeferStmt)
		return deferred && types.ExprString(first.Call.Fun) == "crash.Catch"
	}
	return strings.HasPrefix(types.ExprString(work), "crash.Guard(")
}
