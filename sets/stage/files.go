package stage

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
	"hush/vault/varname"
)

const maxFile = 4 << 20

// Files returns the files in dirs from which a program loads a stage's variables by itself.
func Files(stage string, dirs ...string) (paths []string) {
	var names []string
	for _, spelling := range Spellings(stage) {
		names = append(names, ".env."+spelling, ".env."+spelling+".local")
	}
	if stage == Test {
		names = append(names, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	}
	for _, dir := range slices.Compact(dirs) {
		for _, name := range names {
			if path := filepath.Join(dir, name); safefile.Exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// IsEnvFile reports whether one of [Files] is of the kind that import turns into a set.
func IsEnvFile(path string) bool { return strings.HasPrefix(filepath.Base(path), ".env") }

// NamesIn returns the variables that one of [Files] sets. It reads what it can of a malformed one.
func NamesIn(path string) (names []string) {
	data, _ := safefile.Read(path, maxFile)
	if !IsEnvFile(path) {
		return phpunitNames(data)
	}
	for line := range strings.Lines(string(data)) {
		if name := varname.Assigned(line); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func phpunitNames(data []byte) (names []string) {
	type variable struct {
		Name string `xml:"name,attr"`
	}
	var config struct {
		Env    []variable `xml:"php>env"`
		Server []variable `xml:"php>server"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false
	_ = decoder.Decode(&config)
	for _, v := range slices.Concat(config.Env, config.Server) {
		names = append(names, v.Name)
	}
	return names
}

// Loader is a framework whose order of .env files differs from hush's.
type Loader int

// The loaders.
const (
	Usual Loader = iota
	// Vite lays every stage's file over .env.local.
	Vite
	// Next lays .env.local over a stage's file, and leaves it out of tests.
	Next
)

// LoaderIn tells the framework of a folder by its configuration.
func LoaderIn(dir string) Loader {
	data, _ := safefile.Read(filepath.Join(dir, "package.json"), maxFile)
	var manifest struct{ Dependencies, DevDependencies map[string]string }
	_ = json.Unmarshal(data, &manifest)
	uses := func(name string) bool {
		return manifest.Dependencies[name] != "" || manifest.DevDependencies[name] != ""
	}
	switch {
	case uses("next"):
		return Next
	case uses("vite"), uses("astro"):
		return Vite
	}
	return Usual
}
