package kit

import (
	"slices"

	"hush/ui/phrase"
)

type undoStack struct {
	steps    []undoStep
	changing int // changes that are still being saved
	asked    int // presses of u that wait for them
}

// undoStep is a change as it was reported. With no reverse it is one that lasts.
type undoStep struct {
	text    string
	reverse func()
}

// Change is [Shell.Work] for a change whose then may offer an undo. A u pressed
// meanwhile waits for it, and so cannot take back an earlier change instead.
func (s *Shell) Change(work func() error, then func()) {
	s.undo.changing++
	s.Try("Working", work, func(err error) {
		s.undo.changing--
		if err != nil {
			s.undo.asked = 0
			s.Fail(err)
			return
		}
		then()
		s.undoIfAsked()
	})
}

// Did reports a change. With an undo function it also offers to undo it.
// Without one, the next u says so rather than take back an earlier change.
func (s *Shell) Did(text string, undo func()) {
	u := &s.undo
	if last := len(u.steps) - 1; undo == nil && last >= 0 && u.steps[last].reverse == nil {
		u.steps = u.steps[:last]
	}
	if undo != nil || len(u.steps) > 0 {
		u.steps = append(u.steps, undoStep{text, undo})
	}
	s.Say(Good, "✓ "+text+phrase.If(undo != nil, " Press u to undo."))
}

// Undo returns the binding that takes back the latest change.
func (s *Shell) Undo() Binding {
	steps := s.undo.steps
	key := Binding{Key: "u", Label: "undo", Help: "undo the last change", Do: func() {
		s.undo.asked++
		s.undoIfAsked()
	}}
	if last := len(steps) - 1; last >= 0 && steps[last].reverse != nil {
		key.Help, key.Footer = "undo: "+steps[last].text, true
	}
	key.Off = DisabledIf(len(steps)+s.undo.changing == 0, "there is no change to take back")
	return key
}

// ForgetUndo drops every offer to undo.
func (s *Shell) ForgetUndo() { s.undo.steps = nil }

func (s *Shell) undoIfAsked() {
	u := &s.undo
	if u.changing > 0 {
		return
	}
	u.asked = min(u.asked, len(u.steps))
	if u.asked == 0 {
		return
	}
	last := len(u.steps) - 1
	step := u.steps[last]
	u.steps, u.asked = slices.Delete(u.steps, last, last+1), u.asked-1
	if step.reverse != nil {
		step.reverse()
		return
	}
	u.asked = 0
	s.Say(Waiting, "! This cannot be undone: "+step.text+" Press u again to undo: "+u.steps[last-1].text)
}
