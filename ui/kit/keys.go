package kit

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

// Unless returns why if off is true, for [Binding.Off].
func Unless(off bool, why string) string {
	if off {
		return why
	}
	return ""
}

// Find returns the first binding of a key.
func Find(keys []Binding, name string) (Binding, bool) {
	for _, key := range keys {
		if key.Key == name {
			return key, true
		}
	}
	return Binding{}, false
}
