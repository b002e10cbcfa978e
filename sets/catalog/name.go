package catalog

import (
	"slices"
	"strings"

	"hush/vault/varname"
)

func splitName(name string) []string { return varname.Words(name) }

// oneOf reports whether word is in a space-separated list.
func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, list) })
}
