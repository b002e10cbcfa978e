package kit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Field is one row of a [Form]: text, a secret, or one of some options.
type Field struct {
	Input
	Label    string
	Help     string // shown while the field has the cursor
	Required bool
	Options  []string // if set, the value is one of these and is not typed
}

// TextField returns a field that starts with value.
func TextField(label, value, help string) *Field {
	return &Field{Label: label, Help: help, Input: Input{before: value}}
}

// SecretField returns an empty masked field.
func SecretField(label, help string) *Field {
	return &Field{Label: label, Help: help, Input: Input{Secret: true}}
}

// OptionField returns a field that starts at value and cycles through options.
func OptionField(label, value, help string, options ...string) *Field {
	return &Field{Label: label, Help: help, Input: Input{before: value}, Options: options}
}

// Require makes the form refuse an empty field.
func (f *Field) Require() *Field {
	f.Required = true
	return f
}

// Trimmed returns the value without spaces around it.
func (f *Field) Trimmed() string { return strings.TrimSpace(f.Value()) }

func (f *Field) press(key Key) {
	n := len(f.Options)
	switch at := slices.Index(f.Options, f.Value()); {
	case n == 0:
		f.Press(key)
	case key.Name == "left" || key.Name == "h":
		f.Set(f.Options[(max(at, 0)+n-1)%n])
	case key.Name == "right" || key.Name == "l" || key.Name == "space":
		f.Set(f.Options[(at+1)%n])
	}
}

func (f *Field) view(width int, focused bool) string {
	switch value := f.Value(); {
	case len(f.Options) > 0:
		return Dim.Of("‹ ") + Cut(Plain.Of(value), width-4) + Dim.Of(" ›")
	case f.Secret && value != "":
		size := Count(utf8.RuneCountInString(value), "character")
		if breaks := strings.Count(strings.TrimSuffix(value, "\n"), "\n"); breaks > 0 {
			size = Count(breaks+1, "line") + ", " + size
		}
		return Spread(f.View(width-len(size)-1, focused), Dim.Of(size), width)
	}
	return f.View(width, focused)
}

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
	scroll Scroll
	rows   []int // the dialog line of each field, as last drawn
}

// Ask opens a form, at its first required field that is empty.
func (s *Shell) Ask(form *Form) {
	form.shell, form.focus = s, max(form.firstEmpty(), 0)
	s.Open(form)
}

func (f *Form) firstEmpty() int {
	return slices.IndexFunc(f.Fields, func(field *Field) bool { return field.Required && field.Value() == "" })
}

func (f *Form) Press(key Key) {
	if f.saving {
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
		f.err = nil
		f.Fields[f.focus].press(key)
	}
}

func (f *Form) submit() {
	switch empty := f.firstEmpty(); {
	case empty == f.focus:
		f.err = errors.New(f.Fields[empty].Label + " cannot be empty")
	case empty >= 0:
		f.focus = empty
	case f.Save == nil:
		f.close(f.Saved)
	default:
		f.saving = true
		f.shell.Try("Working", f.Save, func(err error) {
			if f.saving, f.err = false, err; err == nil {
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
	if f.err != nil && !errors.Is(f.err, ErrCancelled) {
		foot.Error(f.err)
	} else if room > 0 {
		foot.Text(Dim, f.Fields[f.focus].Help)
	}
	if used := len(foot.Lines); used > 0 {
		foot.Lines = append(foot.Lines, make([]string, max(room-used, 0)+1)...)
	}
	verb := cmp.Or(f.Verb, "save")
	if slices.ContainsFunc(f.Fields, func(other *Field) bool {
		return other != f.Fields[f.focus] && other.Required && other.Value() == ""
	}) {
		verb = "next"
	}
	foot.Hints(slices.Concat([]Binding{
		{Key: "enter", Label: verb},
		{Key: "tab", Label: "move", Off: Unless(len(f.Fields) == 1, "one field")},
		{Key: "space", Label: "change", Off: Unless(len(f.Fields[f.focus].Options) < 2, "no options")},
	}, f.Keys, []Binding{{Key: "esc", Label: "cancel"}})...)
}
