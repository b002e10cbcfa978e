package kit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// Form is a dialog of fields. It stays open, with all that was typed, until
// Save succeeds.
type Form struct {
	Title  string
	Intro  string
	Fields []*Field
	Keys   []Binding // extra keys, which must not be ones that type
	Verb   string    // what enter does; "save" if unset
	Retype bool      // a failure empties the secret fields, as for a wrong passphrase
	// Save runs on another goroutine and may read the fields.
	Save      func() error
	Saved     func()
	Cancelled func()

	shell  *Shell
	focus  int
	saving bool
	err    error
	paste  rawPaste
	scroll Scroll
	rows   []int // the dialog line of each field, as last drawn
}

// Ask opens a form, at its first required field that is empty.
func (s *Shell) Ask(form *Form) {
	form.shell, form.focus = s, max(slices.IndexFunc(form.Fields, (*Field).missing), 0)
	s.Open(form)
	form.Fields[form.focus].listFolder(s)
}

func (f *Form) Press(key Key) {
	field := f.Fields[f.focus]
	if f.saving || field.Multiline && f.takePasted(field, key) {
		return
	}
	defer func() { f.Fields[f.focus].listFolder(f.shell) }()
	if completed, ok := field.completion(); ok && key.Name == "tab" {
		f.err = nil
		field.Set(completed)
		return
	}
	if binding, ok := Find(f.Keys, key.Name); ok {
		binding.Do()
		return
	}
	switch n := len(f.Fields); key.Name {
	case "esc":
		f.close(f.Cancelled)
	case "tab", "down":
		f.focus = (f.focus + 1) % n
	case "shift+tab", "up":
		f.focus = (f.focus + n - 1) % n
	case "enter":
		f.submit()
	default:
		f.err = field.press(key)
	}
}

func (f *Form) submit() {
	switch at := slices.IndexFunc(f.Fields, func(field *Field) bool { return field.fault() != nil }); {
	case at >= 0 && at != f.focus && f.Fields[at].missing():
		f.focus, f.err = at, nil
	case at >= 0:
		f.focus, f.err = at, f.Fields[at].fault()
	case f.Save == nil:
		f.close(f.Saved)
	default:
		f.saving = true
		f.shell.Try("Working", f.Save, func(err error) {
			f.saving, f.err = false, err
			if err == nil {
				f.close(f.Saved)
			}
			for _, field := range f.Fields {
				if f.Retype && field.Secret {
					field.Set("")
				}
			}
		})
	}
}

func (f *Form) close(then func()) {
	f.shell.Close(f)
	if then != nil {
		then()
	}
}

func (f *Form) Click(line int) {
	if at := slices.Index(f.rows, line); at >= 0 {
		f.focus = at
	}
}

func (f *Form) View(width, height int) []string {
	body, foot := dialogSheet(width), dialogSheet(width)
	if f.Intro != "" {
		body.Text(Plain, f.Intro)
		body.Gap()
	}
	labels, first := 0, len(body.Lines)
	for _, field := range f.Fields {
		labels = max(labels, Width(field.Label)+4)
	}
	for i, field := range f.Fields {
		label := Dim.Of("  " + field.Label)
		if i == f.focus {
			label = Accent.Of("▸ " + field.Label)
		}
		body.Lines = append(body.Lines, Fit(label, labels)+field.view(body.Width-labels, i == f.focus))
	}
	f.explain(foot)
	room := bodyHeight(foot, height)
	f.scroll.Reach(first+f.focus, first+f.focus, room)
	shown := f.scroll.Show(body.Lines, room)
	f.rows = f.rows[:0]
	for i := range f.Fields {
		f.rows = append(f.rows, first+i+2-f.scroll.top)
	}
	return drawDialog(Box{Title: f.Title, Position: f.scroll.Position()}, shown, foot)
}

// explain writes the error or the focused field's help, then the keys. Help
// takes the same room for every field, so that the form does not jump.
func (f *Form) explain(foot *Sheet) {
	room := 0
	for _, field := range f.Fields {
		if field.Help != "" {
			room = max(room, len(Wrap(field.Help, foot.Width)))
		}
	}
	focused := f.Fields[f.focus]
	if f.err != nil && !errors.Is(f.err, ErrCancelled) {
		foot.Error(f.err)
	} else if room > 0 {
		foot.Text(Dim, focused.Help)
	}
	if slices.ContainsFunc(f.Fields, func(field *Field) bool { return field.paths != nil }) {
		room++
		foot.Lines = append(foot.Lines, Cut(Plain.Of(strings.Join(focused.candidates(), "  ")), foot.Width))
	}
	if used := len(foot.Lines); used > 0 {
		foot.Lines = append(foot.Lines, make([]string, max(room-used, 0)+1)...)
	}
	verb := cmp.Or(f.Verb, "save")
	if slices.ContainsFunc(f.Fields, func(other *Field) bool { return other != focused && other.missing() }) {
		verb = "next"
	}
	tab := Binding{Key: "tab", Label: "move", Off: DisabledIf(len(f.Fields) == 1, "one field")}
	if _, ok := focused.completion(); ok {
		tab = Binding{Key: "tab", Label: "complete"}
	}
	foot.Hints(slices.Concat([]Binding{
		{Key: "enter", Label: verb},
		tab,
		{Key: "space", Label: "change", Off: DisabledIf(len(focused.Options) < 2, "no options")},
	}, f.Keys, []Binding{{Key: "esc", Label: "cancel"}})...)
}
