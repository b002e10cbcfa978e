package kit

import "time"

// floodPause is longer than the gaps in a paste, and shorter than those in typing.
const floodPause = 40 * time.Millisecond

// flood follows a paste that a terminal sends as keys. Its first line break
// must not save the form: the other lines would reach the panes as commands.
type flood struct {
	open   bool // an enter came, and the keys have not paused since
	breaks int  // enters that are not in the field yet
	pasted bool // text followed one
	keys   int
}

// flooded takes an enter, and whatever is typed before the next pause.
func (f *Form) flooded(field *Field, key Key) bool {
	fl := &f.flood
	if key.Name == "tab" && fl.open {
		key.Text = "\t"
	}
	switch {
	case key.Name == "enter":
		if fl.breaks++; !fl.open {
			fl.open = true
			f.awaitPause(field, fl.keys+1)
		}
	case fl.open && key.Text != "":
		fl.pasted = true
		fl.addBreaks(field)
		field.Press(Key{Text: key.Text})
	case fl.open && !fl.pasted: // no paste has such a key, so the enter was meant
		f.flood = flood{}
		f.submit()
		return f.saving
	default:
		return false
	}
	fl.keys++
	return true
}

func (fl *flood) addBreaks(field *Field) {
	for ; fl.breaks > 0; fl.breaks-- {
		field.Press(Key{Text: "\n"})
	}
}

func (f *Form) awaitPause(field *Field, keys int) {
	f.shell.After(floodPause, func() {
		switch fl := &f.flood; {
		case !fl.open:
		case fl.keys != keys:
			f.awaitPause(field, fl.keys)
			return
		case fl.pasted:
			fl.addBreaks(field)
		case f.shell.Top() == f:
			f.submit()
		}
		f.flood = flood{}
	})
}
