package app

import (
	"fmt"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

func Label(set *vault.Set) string {
	if set.Shared {
		return set.Name + " (shared in " + phrase.Tilde(set.Repo.Dir) + ")"
	}
	return set.Name
}

func Kind(plain bool) string {
	if plain {
		return "plain"
	}
	return "secret"
}

const Commit = " Commit .hush and push."

// CommitHint says how a change to set reaches the team, if it has one.
func CommitHint(set *vault.Set) string { return phrase.If(set.Shared, Commit) }

// MaxListed bounds a detail panel's list of names; the Secrets pane has them all.
const MaxListed = 100

func ListSome[T any](sheet *kit.Sheet, items []T, write func(T)) {
	for _, item := range items[:min(len(items), MaxListed)] {
		write(item)
	}
	if more := len(items) - MaxListed; more > 0 {
		sheet.Text(kit.Dim, fmt.Sprintf("and %d more; press o to see them all", more))
	}
}

func Introduce(sheet *kit.Sheet) {
	sheet.Text(kit.Strong, "Your coding agents use secrets without seeing them.")
	sheet.Gap()
	sheet.Text(kit.Plain, "An agent asks to run a command, you approve it here, and hush masks every value in what comes back.")
}
