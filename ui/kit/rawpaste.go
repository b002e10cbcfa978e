package kit

import "time"

// pastePause is longer than the gaps in a paste, and shorter than those in typing.
const pastePause = 40 * time.Millisecond

// rawPaste follows a paste that a terminal sends as keys. Its first line break
// must not save the form: the other lines would reach the panes as commands.
type rawPaste struct {
	open   bool // an enter came, and the keys have not paused since
	breaks int  // enters that are not in the field yet
	pasted bool // text followed one
	keys   int
}

// takePasted takes an enter, and whatever is typed before the next pause.
func (f *Form) takePasted(field *Field, key Key) bool {
	paste := &f.paste
	if key.Name == "tab" && paste.open {
		key.Text = "\t"
	}
	switch {
	case key.Name == "enter":
		paste.breaks++
		if !paste.open {
			paste.open = true
			f.awaitPause(field, paste.keys+1)
		}
	case paste.open && key.Text != "":
		paste.pasted = true
		paste.addBreaks(field)
		field.Press(Key{Text: key.Text})
	case paste.open && !paste.pasted: // no paste has such a key, so the enter was meant
		f.paste = rawPaste{}
		f.submit()
		return f.saving
	default:
		return false
	}
	paste.keys++
	return true
}

func (paste *rawPaste) addBreaks(field *Field) {
	for ; paste.breaks > 0; paste.breaks-- {
		field.Press(Key{Text: "\n"})
	}
}

func (f *Form) awaitPause(field *Field, keys int) {
	f.shell.After(pastePause, func() {
		switch paste := &f.paste; {
		case !paste.open:
		case paste.keys != keys:
			f.awaitPause(field, paste.keys)
			return
		case paste.pasted:
			paste.addBreaks(field)
		case f.shell.Top() == f:
			f.submit()
		}
		f.paste = rawPaste{}
	})
}
