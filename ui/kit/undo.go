package kit

type undoStack struct {
	steps    []func()
	changing int // changes that are still being saved
	asked    int // presses of u that wait for them
}

// Change is [Shell.Work] for a change whose then may offer an undo. A u pressed
// meanwhile waits for it, and so cannot take back an earlier change instead.
func (s *Shell) Change(work func() error, then func()) {
	s.undo.changing++
	s.Try("Working", work, func(err error) {
		if s.undo.changing--; err != nil {
			s.undo.asked = 0
			s.Fail(err)
			return
		}
		then()
		s.undoIfAsked()
	})
}

// Undo returns the binding that takes back the latest change.
func (s *Shell) Undo() Binding {
	off := Unless(len(s.undo.steps)+s.undo.changing == 0, "nothing to undo")
	return Binding{Key: "u", Label: "undo", Help: "undo the last change", Footer: len(s.undo.steps) > 0, Off: off, Do: func() {
		s.undo.asked++
		s.undoIfAsked()
	}}
}

// ForgetUndo drops every offer to undo.
func (s *Shell) ForgetUndo() { s.undo.steps = nil }

func (s *Shell) undoIfAsked() {
	u := &s.undo
	if u.changing > 0 {
		return
	}
	if u.asked = min(u.asked, len(u.steps)); u.asked > 0 {
		step := u.steps[len(u.steps)-1]
		u.steps, u.asked = u.steps[:len(u.steps)-1], u.asked-1
		step()
	}
}
