package main

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// valueReaders lists what gives a stored value or the private key in the clear,
// each with the one package of ui that may name it, if any may.
var valueReaders = map[string]string{
	"(hush/vault/secret.Value).Reveal":        "hush/ui/reveal",
	"(hush/vault/secret.Value).Equal":         "",
	"(*hush/vault.Draft).Values":              "",
	"(*hush/vault/identity.Identity).Secret":  "",
	"(*hush/vault/identity.Identity).Decrypt": "",
	"(*hush/sets.Manager).Export":             "hush/ui/setspane",
	"(*hush/sets.Manager).Backup":             "hush/ui/menu",
	"(*hush/vault.Vault).Backup":              "",
}

// whyForbidden says why the package from may not name an object, or returns "".
func whyForbidden(from string, object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	owner := object.Pkg().Path()
	if owner == "hush/ui/reveal" && (strings.HasPrefix(from, "hush/ui/cli") || strings.HasPrefix(from, "hush/ui/agent")) {
		return "only the window reveals"
	}
	switch object := object.(type) {
	case *types.Func:
		allowed, listed := valueReaders[object.FullName()]
		if listed && from != allowed || !listed && object.Name() == "Reveal" {
			return "it gives a value or the key"
		}
	case *types.Var:
		below := strings.HasPrefix(owner, "hush/") && !strings.HasPrefix(owner, "hush/ui")
		input := owner == "hush/vault/dotenv" // what the person pastes or imports, which is not stored yet
		inClear := slices.Contains([]string{"string", "[]byte", "[]string", "map[string]string"}, object.Type().String())
		if below && !input && object.IsField() && inClear && slices.Contains([]string{"Value", "Values", "Password"}, object.Name()) {
			return "it holds a value in the clear"
		}
	}
	return ""
}

// source type-checks files against the compiled packages of the module.
type source struct {
	files    *token.FileSet
	importer types.Importer
	packages []listedPackage
}

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
}

func loadSource(t *testing.T) *source {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	s, exports := &source{files: token.NewFileSet()}, map[string]string{}
	for decoder := json.NewDecoder(strings.NewReader(string(listing))); decoder.More(); {
		var listed listedPackage
		if err := decoder.Decode(&listed); err != nil {
			t.Fatal(err)
		}
		s.packages, exports[listed.ImportPath] = append(s.packages, listed), listed.Export
	}
	s.importer = importer.ForCompiler(s.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	return s
}

// faults returns each place where a package names what it may not.
func (s *source) faults(t *testing.T, listed listedPackage) (faults []string) {
	var files []*ast.File
	for _, name := range listed.GoFiles {
		file, err := parser.ParseFile(s.files, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	if _, err := (&types.Config{Importer: s.importer}).Check(listed.ImportPath, s.files, files, &info); err != nil {
		t.Fatal(err)
	}
	// Filling in a field reads nothing.
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if pair, ok := node.(*ast.KeyValueExpr); ok {
				key, _ := pair.Key.(*ast.Ident)
				delete(info.Uses, key)
			}
		}
	}
	for name, object := range info.Uses {
		if why := whyForbidden(listed.ImportPath, object); why != "" {
			faults = append(faults, s.files.Position(name.Pos()).String()+": "+name.Name+": "+why)
		}
	}
	return faults
}

func TestFrontEndsCannotNameAValue(t *testing.T) {
	s := loadSource(t)
	for _, listed := range s.packages {
		if strings.HasPrefix(listed.ImportPath, "hush/ui") {
			for _, fault := range s.faults(t, listed) {
				t.Error(fault)
			}
		}
	}

	// The sample names each reader, so one that is renamed cannot drop out of the check.
	faults := s.faults(t, listedPackage{ImportPath: "hush/ui/cli/sample", Dir: "testdata", GoFiles: []string{"reads_values.go"}})
	if want := len(valueReaders) + 3; len(faults) != want {
		t.Errorf("want %d faults in the sample, got:\n%s", want, strings.Join(faults, "\n"))
	}
}
