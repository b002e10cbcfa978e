package ui

import (
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault/keystore"
)

// header returns where the window is, as plain text, and the key's styled state.
func header(a *app.App) (folder, sets, state string) {
	switch {
	case a.Shell.ReadOnly != "":
		state = kit.Waiting.Of("! read-only")
	case a.Now.KeyLost:
		state = kit.Bad.Of("✗ key lost")
	case a.Now.Key == keystore.None:
		state = kit.Dim.Of("no key yet")
	case !a.Now.Unlocked:
		state = kit.Waiting.Of("vault locked")
	default:
		state = kit.Dim.Of("vault unlocked")
	}
	return phrase.Tilde(a.Now.Project.Folder), a.Now.SetNames(a.Now.Project.Binding), state
}

// reminder returns the most pressing thing that waits for the person.
func reminder(a *app.App) string {
	if a.Shell.ReadOnly != "" {
		return "! " + a.Shell.ReadOnly + ". To approve, reveal or change anything, open hush in your own terminal."
	}
	if a.Now.Err != nil {
		return "✗ " + kit.Explain(a.Now.Err)
	}
	if set := a.Now.Urgent(); set != nil {
		return "! Set " + set.Name + " needs you: press 2, then f."
	}
	switch former, moved := a.Now.Former(); {
	case moved:
		return "! Was this project in " + phrase.Tilde(former.Folder) + "? Press 3, then l to get its sets back."
	case !a.Now.Unlocked:
		return "! The vault is locked. Press L to unlock it."
	case a.Suggestion != "":
		return a.Suggestion
	case a.Now.BackedUp.IsZero() && a.Now.Key != keystore.None && a.Now.Key != keystore.Environment && len(a.Now.All) > 0:
		return "! You have no backup yet. Press V, then b to make one."
	}
	return ""
}
