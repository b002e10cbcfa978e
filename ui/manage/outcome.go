package manage

import (
	"strings"

	"hush/ui/kit"
	"hush/vault"
)

// outcome is what a change has to tell.
type outcome struct {
	text    string
	notices []string
	undo    func() error
	final   bool   // earlier changes can no longer be undone with u
	passing bool   // it is no change that u could be meant for
	then    func() // runs once the panes show the change
}

func changed(text string, change vault.Change) outcome {
	return outcome{text: text, notices: change.Notices, undo: change.Undo}
}

// change runs work off the window's goroutine, and reports its outcome.
func (d *Desk) change(work func() (outcome, error)) {
	d.Shell.Change(d.reported(work))
}

// ask is [Desk.change] behind a form.
func (d *Desk) ask(form *kit.Form, work func() (outcome, error)) {
	form.Save, form.Saved = d.reported(work)
	d.Shell.Ask(form)
}

func (d *Desk) reported(work func() (outcome, error)) (save func() error, saved func()) {
	var result outcome
	var next snapshot
	save = func() (err error) {
		if result, err = work(); err == nil {
			next = d.read()
		}
		return err
	}
	return save, func() {
		d.apply(next)
		d.report(result)
	}
}

func (d *Desk) report(result outcome) {
	if result.final {
		d.Shell.ForgetUndo()
	}
	var undo func()
	// The offer lasts, so it keeps only these two and not the snapshot behind the rest.
	if text, reverse := result.text, result.undo; reverse != nil {
		undo = func() {
			d.change(func() (outcome, error) { return outcome{text: "Undone: " + text, passing: true}, reverse() })
		}
	}
	sentences := []string{result.text}
	for _, notice := range result.notices {
		sentences = append(sentences, sentence(notice))
	}
	if text := strings.Join(sentences, " "); result.passing {
		d.Shell.Say(kit.Good, "✓ "+text)
	} else {
		d.Shell.Did(text, undo)
	}
	if result.then != nil {
		result.then()
	}
}

// sentence makes one of the vault's lower-case notices a sentence.
func sentence(notice string) string {
	if notice == "" || strings.HasPrefix(notice, "hush") {
		return notice + "."
	}
	return strings.ToUpper(notice[:1]) + notice[1:] + "."
}
