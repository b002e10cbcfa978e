package app

import (
	"fmt"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// Label names a set so that a shared one stands apart from its namesakes.
func Label(set *vault.Set) string {
	if set.Shared {
		return set.Name + " (shared in " + phrase.Tilde(set.Repo.Dir) + ")"
	}
	return set.Name
}

// Kind returns "plain" or "secret".
func Kind(plain bool) string {
	if plain {
		return "plain"
	}
	return "secret"
}

// Commit ends the report of a change to a shared set.
const Commit = " Commit .hush and push."

// CommitHint says how a change to set reaches the team, if it has one.
func CommitHint(set *vault.Set) string { return phrase.If(set.Shared, Commit) }

// MaxListed bounds a detail panel's list of names; the Secrets pane has them all.
const MaxListed = 100

// ListSome writes the first [MaxListed] items, and counts the rest.
func ListSome[T any](sheet *kit.Sheet, items []T, write func(T)) {
	for _, item := range items[:min(len(items), MaxListed)] {
		write(item)
	}
	if more := len(items) - MaxListed; more > 0 {
		sheet.Text(kit.Dim, fmt.Sprintf("and %d more; press o to see them all", more))
	}
}

// Introduce says what hush is.
func Introduce(sheet *kit.Sheet) {
	sheet.Text(kit.Strong, "Your coding agents use secrets without seeing them.")
	sheet.Gap()
	sheet.Text(kit.Plain, "Their commands get stand-ins in place of your secrets, and you say here where each may be used. What comes back is masked.")
}
