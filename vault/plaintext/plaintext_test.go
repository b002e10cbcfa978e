package plaintext

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	top := []string{".dev.vars", ".env", ".env.bak", ".env.test.local", ".envrc", "prod.env"}
	below := []string{"config/master.key", "apps/web/.env.local"}
	spared := []string{".env.example", ".env.local.sample", "example.env", ".env-template", ".env.vault", "env.go", "node_modules/x/.env", "a/b/c/d/.env"}
	for _, name := range slices.Concat(top, below, spared) {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for deep, want := range map[bool][]string{false: top, true: slices.Concat(top, below)} {
		var got []string
		for _, path := range Find(root, deep) {
			got = append(got, path[len(root)+1:])
		}
		if !slices.Equal(got, want) {
			t.Errorf("found %v, want %v", got, want)
		}
	}
}
