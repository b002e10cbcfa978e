package app

import (
	"strings"

	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// Outcome is what a change has to tell.
type Outcome struct {
	Text      string
	Notices   []string
	Undo      func() error
	Final     bool   // earlier changes can no longer be undone with u
	Transient bool   // it is no change that u could be meant for
	Then      func() // runs once the panes show the change
}

// Changed is the outcome of an edit, which can be undone.
func Changed(text string, change vault.Change) Outcome {
	return Outcome{Text: text, Notices: change.Notices, Undo: change.Undo}
}

// Change runs work off the window's goroutine, and reports its outcome.
func (a *App) Change(work func() (Outcome, error)) {
	a.Shell.Change(a.reported(work))
}

// Ask is [App.Change] behind a form.
func (a *App) Ask(form *kit.Form, work func() (Outcome, error)) {
	form.Save, form.Saved = a.reported(work)
	a.Shell.Ask(form)
}

func (a *App) reported(work func() (Outcome, error)) (save func() error, saved func()) {
	var result Outcome
	var next Snapshot
	save = func() (err error) {
		if result, err = work(); err == nil {
			next = a.read()
		}
		return err
	}
	return save, func() {
		a.apply(next)
		a.report(result)
	}
}

func (a *App) report(result Outcome) {
	if result.Final {
		a.Shell.ForgetUndo()
	}
	var undo func()
	// The offer lasts, so it keeps only these two and not the snapshot behind the rest.
	if text, reverse := result.Text, result.Undo; reverse != nil {
		undo = func() {
			a.Change(func() (Outcome, error) { return Outcome{Text: "Undone: " + text, Transient: true}, reverse() })
		}
	}
	sentences := []string{result.Text}
	for _, notice := range result.Notices {
		sentences = append(sentences, phrase.Sentence(notice))
	}
	text := strings.Join(sentences, " ")
	if result.Transient {
		a.Shell.Say(kit.Good, "✓ "+text)
	} else {
		a.Shell.Did(text, undo)
	}
	if result.Then != nil {
		result.Then()
	}
}
