package scan

import (
	"path"
	"slices"
	"strings"

	"hush/scan/reads"
	"hush/vault/varname"
)

// sideWords in a path mark code that starting the application does not run.
var sideWords = []string{
	"TEST", "TESTS", "TESTING", "TESTDATA", "CONFTEST", "SPEC", "SPECS", "FIXTURES", "MOCKS", "STORIES", "BENCH", "BENCHMARK", "BENCHMARKS",
	"SCRIPT", "SCRIPTS", "TOOL", "TOOLS", "TOOLING", "TASKS", "HACK", "CONTRIB", "SEED", "SEEDS", "MIGRATE", "MIGRATIONS", "RELEASE", "PUBLISH",
	"EXAMPLE", "EXAMPLES", "SAMPLE", "SAMPLES", "DEMO", "DOC", "DOCS", "WEBSITE", "CI", "INFRA", "TERRAFORM", "HELM", "ANSIBLE",
	// The files of a stage that is not the usual one.
	"PROD", "PRODUCTION", "STAGING",
	// The configuration of tools.
	"PLAYWRIGHT", "CYPRESS", "JEST", "VITEST", "ESLINT", "DOCKERFILE", "MAKEFILE", "RAKEFILE", "FASTFILE", "JUSTFILE", "GRADLE",
}

// sideFolders are like sideWords, for the whole name of a folder.
var sideFolders = []string{"dev", "e2e", "k8s", "deploy", "deployment", "deployments", "docker", "build"}

func isSideFile(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	return slices.ContainsFunc(varname.Words(file), func(word string) bool { return slices.Contains(sideWords, word) }) ||
		slices.ContainsFunc(folders, func(folder string) bool {
			return slices.Contains(sideFolders, folder) || len(folder) > 1 && folder[0] == '.'
		}) ||
		strings.Contains(file, "src/bin/") || strings.Contains(file, "drizzle.config.") || isVariant(path.Base(file))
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
