package scan

import (
	"path"
	"slices"
	"strings"

	"hush/scan/reads"
	"hush/vault/varname"
)

// sideWords in a file's name mark code that starting the application does not run.
var sideWords = []string{
	"TEST", "TESTS", "CONFTEST", "SPEC", "STORIES", "BENCH", "BENCHMARK", "SEED", "SEEDS", "MIGRATE", "RELEASE", "PUBLISH", "CI",
	// The files of a stage that is not the usual one.
	"PROD", "PRODUCTION", "STAGING",
	// The configuration of tools.
	"PLAYWRIGHT", "CYPRESS", "JEST", "VITEST", "ESLINT", "DOCKERFILE", "MAKEFILE", "RAKEFILE", "FASTFILE", "JUSTFILE", "GRADLE",
}

// sideFolders hold such code. So do hidden folders, and those with "test" among their words.
var sideFolders = []string{
	"spec", "specs", "e2e", "cypress", "fixtures", "mocks", "bench", "benches", "benchmark", "benchmarks",
	"script", "scripts", "tool", "tools", "tooling", "tasks", "hack", "contrib", "dev", "build", "seed", "seeds", "migrate", "migrations",
	"example", "examples", "sample", "samples", "demo", "doc", "docs", "website",
	"ci", "deploy", "deployment", "deployments", "docker", "infra", "terraform", "k8s", "helm", "ansible",
}

func isSideFile(file string) bool {
	name := path.Base(file)
	return inSideFolder(file) || isVariant(name) || strings.HasPrefix(name, "drizzle.config.") ||
		slices.ContainsFunc(varname.Words(name), func(word string) bool { return slices.Contains(sideWords, word) })
}

func inSideFolder(file string) bool {
	dir, _, _ := strings.Cut(path.Dir(file), "src/main/") // what follows is a package's name, such as com/example/demo
	return strings.Contains(file, "src/bin/") || slices.ContainsFunc(strings.Split(dir, "/"), func(folder string) bool {
		return slices.Contains(sideFolders, strings.ToLower(folder)) || len(folder) > 1 && folder[0] == '.' ||
			slices.ContainsFunc(varname.Words(folder), func(word string) bool { return strings.HasPrefix(word, "TEST") })
	})
}

// isVariant reports whether a file is one that a flag or a profile picks, such as compose.s3.yml.
func isVariant(name string) bool {
	stem, suffix := strings.TrimSuffix(strings.TrimPrefix(name, "docker-"), path.Ext(name)), path.Ext(name)
	return slices.Contains([]string{".yml", ".yaml", ".properties"}, suffix) &&
		!slices.Contains([]string{"compose", "compose.override", "application", "bootstrap", "database", "config", "settings"}, stem)
}

// sideFiles returns which of the files with reads are not the application's own. Where the
// top folder is a package whose source reads variables, the packages inside it are side ones.
func sideFiles(found []reads.Read, packages packages) map[string]bool {
	side, rootIsApplication := map[string]bool{}, false
	for _, read := range found {
		if _, known := side[read.File]; !known {
			side[read.File] = read.CI || isSideFile(read.File)
		}
		source := !slices.Contains([]string{"", ".sh", ".yml", ".yaml", ".json", ".toml", ".envrc", ".npmrc"}, path.Ext(read.File)) && !strings.Contains(read.File, ".config.")
		rootIsApplication = rootIsApplication || packages["."] && source && !side[read.File] && packages.of(read.File) == "." && !isAmbient(read.Name)
	}
	for file := range side {
		side[file] = side[file] || rootIsApplication && packages.of(file) != "."
	}
	return side
}

// packages are the folders that have a manifest.
type packages map[string]bool

// of returns the package that a file is in, or ".".
func (p packages) of(file string) string {
	dir := path.Dir(file)
	for dir != "." && !p[dir] {
		dir = path.Dir(dir)
	}
	return dir
}
