package kit

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"hush/ui/phrase"
)

// Field is one row of a [Form]: text, a secret, or one of some options.
type Field struct {
	Input
	Label    string
	Help     string // shown while the field has the cursor
	Required bool
	Options  []string // if set, the value is one of these and is not typed
	// Check says what is wrong with the trimmed text, before the form goes on.
	Check func(text string) error
	// Pasted is offered a paste first. One that it takes does not reach the text.
	Pasted func(text string) (taken bool, err error)
	// Multiline lets the field take a paste of several lines that is not bracketed.
	Multiline bool

	paths *paths // set for a [PathField]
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

func (f *Field) missing() bool { return f.Required && f.Value() == "" }

func (f *Field) fault() error {
	switch {
	case f.missing():
		return errors.New(f.Label + " cannot be empty")
	case f.Check == nil:
		return nil
	}
	return f.Check(f.Trimmed())
}

// Trimmed returns the value without spaces around it.
func (f *Field) Trimmed() string { return strings.TrimSpace(f.Value()) }

func (f *Field) press(key Key) error {
	if key.Name == Paste && f.Pasted != nil {
		if taken, err := f.Pasted(lineFeeds(key.Text)); taken {
			return err
		}
	}
	n := len(f.Options)
	switch at := slices.Index(f.Options, f.Value()); {
	case n == 0:
		f.Press(key)
	case key.Name == "left" || key.Name == "h":
		f.Set(f.Options[(max(at, 0)+n-1)%n])
	case key.Name == "right" || key.Name == "l" || key.Name == "space":
		f.Set(f.Options[(at+1)%n])
	}
	return nil
}

func (f *Field) view(width int, focused bool) string {
	switch value := f.Value(); {
	case len(f.Options) > 0:
		return Dim.Of("‹ ") + Cut(Plain.Of(value), width-4) + Dim.Of(" ›")
	case f.Secret && value != "":
		size := phrase.Count(utf8.RuneCountInString(value), "character")
		if breaks := strings.Count(strings.TrimSuffix(value, "\n"), "\n"); breaks > 0 {
			size = phrase.Count(breaks+1, "line") + ", " + size
		}
		return Spread(f.View(width-len(size)-1, focused), Dim.Of(size), width)
	}
	return f.View(width, focused)
}
