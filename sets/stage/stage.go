// Package stage knows the names of stages, and tells from a command line which
// stage the command is meant for.
package stage

import (
	"slices"
	"strings"
)

// The stages that have rules of their own.
const (
	Development = "development"
	Test        = "test"
	Production  = "production"
)

// Canonical returns the name of a stage that may be spelt as an alias.
func Canonical(name string) string {
	switch name = strings.ToLower(name); name {
	case "dev":
		return Development
	case "testing":
		return Test
	case "prod":
		return Production
	}
	return name
}

// IsLive reports production, and a stage whose name says the same: production-eu, prd, live.
func IsLive(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }), func(word string) bool {
		return slices.Contains([]string{Production, "prd", "live"}, Canonical(word))
	})
}

// Spellings returns a stage's name and its alias.
func Spellings(stage string) []string {
	switch stage {
	case Development:
		return []string{stage, "dev"}
	case Test:
		return []string{stage, "testing"}
	case Production:
		return []string{stage, "prod"}
	}
	return []string{stage}
}

// Common reports whether a word names a stage in any project.
func Common(word string) bool {
	return slices.Contains([]string{Development, Test, Production, "staging", "stage", "preview", "qa", "uat", "ci"}, Canonical(word))
}

// Split parts a name such as shop-prod into a set's name and a [Common] stage.
// The stage is empty if the name ends in none.
func Split(setName string) (base, stage string) {
	if at := strings.LastIndexByte(setName, '-'); at > 0 && Common(setName[at+1:]) {
		return setName[:at], Canonical(setName[at+1:])
	}
	return setName, ""
}
