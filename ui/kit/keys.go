package kit

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"hush/ui/inert"
	"hush/ui/phrase"
)

// Key is one key press or one whole paste.
type Key struct {
	Name string // as bubbletea names it ("a", "enter", "ctrl+u"), or "space" or [Paste]
	Text string // what it would type
}

// Paste is the name of a pasted [Key]. No binding has it, so a paste can only
// ever be text.
const Paste = "paste"

// Binding is one row of the keymap, which drives dispatch, footer and help.
type Binding struct {
	Key    string
	Label  string // a word or two, for the footer
	Help   string // a phrase for the help; Label if empty
	Footer bool
	Safe   bool   // shows no value and changes nothing, so it works in a read-only window
	Off    string // why it does not work now
	Do     func()
}

// Hint returns the key and its label, styled.
func (b Binding) Hint() string { return Accent.Of(b.Key) + " " + Plain.Of(b.Label) }

// DisabledIf returns why if disabled is true, for [Binding.Off].
func DisabledIf(disabled bool, why string) string { return phrase.If(disabled, why) }

// Hints returns the keys that work now, styled, on one line.
func Hints(keys ...Binding) string {
	bindings := make([]key.Binding, len(keys))
	for i, b := range keys {
		bindings[i] = key.NewBinding(key.WithKeys(b.Key), key.WithHelp(b.Key, inert.Line(b.Label)))
		bindings[i].SetEnabled(b.Off == "")
	}
	return help.Model{ShortSeparator: "  ", Styles: help.Styles{ShortKey: Accent.style()}}.ShortHelpView(bindings)
}

// Find returns the first binding of a key.
func Find(keys []Binding, name string) (Binding, bool) {
	for _, binding := range keys {
		if binding.Key == name {
			return binding, true
		}
	}
	return Binding{}, false
}
