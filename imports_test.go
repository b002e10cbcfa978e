package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	layers := []string{"vault", "sets", "scan", "runner", "ui"}
	layerOf := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, "hush/"), "/")
		return slices.Index(layers, top)
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if importer == "hush" {
			continue
		}
		if layerOf(importer) < 0 {
			t.Errorf("%s is in none of %v", importer, layers)
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "hush/") && layerOf(imported) > layerOf(importer) {
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			}
		}
	}
}
