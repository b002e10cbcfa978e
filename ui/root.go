package ui

import (
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"hush/ui/kit"
)

// Window is the root model. It holds the focus and the layout, and hands each
// key to the top dialog, the filter or the keymap.
type Window struct {
	shell  *kit.Shell
	panes  []kit.Pane
	header func() (folder, sets, state string)
	global func() []kit.Binding

	focus         int
	zoomed        bool // the detail panel fills the screen
	filter        kit.Filter
	detail        kit.Scroll
	detailOf      string // the row that detail was scrolled for
	width, height int
	drawn         regions
}

// darkBackground is the terminal's answer about its colour.
type darkBackground bool

func (w *Window) Init() tea.Cmd { return w.shell.Commands() }

// Close stops what the window started. It must be called once.
func (w *Window) Close() { w.shell.Shut() }

func (w *Window) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case kit.Then:
		msg()
	case kit.Key:
		w.press(msg)
	case tea.KeyMsg:
		for _, key := range keysOf(msg) {
			w.press(key)
		}
	case tea.MouseMsg:
		w.point(msg)
	case tea.WindowSizeMsg:
		w.width, w.height = msg.Width, msg.Height
	case darkBackground:
		lipgloss.SetHasDarkBackground(bool(msg))
	}
	return w, w.shell.Commands()
}

// keysOf separates what bubbletea joins when keys arrive together.
func keysOf(msg tea.KeyMsg) []kit.Key {
	switch {
	case msg.Paste:
		return []kit.Key{{Name: kit.Paste, Text: string(msg.Runes)}}
	case slices.Contains([]string{"alt+backspace", "alt+left", "alt+right", "alt+b", "alt+f"}, msg.String()): // editing by words
		return []kit.Key{{Name: msg.String()}}
	case msg.Alt: // esc, closely followed by another key
		msg.Alt = false
		return append([]kit.Key{{Name: "esc"}}, keysOf(msg)...)
	case msg.Type == tea.KeySpace:
		return []kit.Key{{Name: "space", Text: " "}}
	case msg.Type == tea.KeyCtrlJ:
		return []kit.Key{{Name: "enter"}}
	case msg.Type != tea.KeyRunes:
		return []kit.Key{{Name: msg.String()}}
	}
	keys := make([]kit.Key, len(msg.Runes))
	for i, r := range msg.Runes {
		keys[i] = kit.Key{Name: string(r), Text: string(r)}
	}
	return keys
}

func (w *Window) press(key kit.Key) {
	if page, ok := w.shell.Top().(*kit.Page); ok && page.Dismissible && (key.Name == "q" || w.paneNumbered(key.Name) >= 0) {
		w.shell.Close(page)
	}
	dialog, rows := w.shell.Top(), w.pane().Rows()
	switch {
	case key.Name == "ctrl+c":
		w.quit()
	case dialog != nil:
		dialog.Press(key)
	case w.zoomed && key.Name == "esc":
		w.zoomed = false
	case w.filter.Press(key, rows):
	case w.dispatch(key.Name):
	case key.Name == "right":
		w.focusOn(w.focus + 1)
	case key.Name == "left":
		w.focusOn(w.focus - 1)
	case w.zoomed:
		w.detail.Move(key.Name)
	default:
		rows.Move(key.Name)
	}
}

func (w *Window) dispatch(name string) bool {
	if index := w.paneNumbered(name); index >= 0 {
		w.focusOn(index)
		return true
	}
	binding, ok := kit.Find(w.keymap(), name)
	switch {
	case !ok:
	case binding.Off != "":
		w.shell.Say(kit.Waiting, "! Cannot use "+binding.Key+" ("+binding.Label+"): "+binding.Off+".")
	default:
		binding.Do()
	}
	return ok
}

// paneNumbered returns the index of the pane that a key names, or -1.
func (w *Window) paneNumbered(key string) int {
	if n, err := strconv.Atoi(key); err == nil && n <= len(w.panes) {
		return n - 1
	}
	return -1
}

func (w *Window) pane() kit.Pane { return w.panes[w.focus] }

func (w *Window) focusOn(index int) {
	w.focus, w.zoomed, w.filter.Typing = (index+len(w.panes))%len(w.panes), false, false
	if pane, ok := w.pane().(kit.Focuser); ok {
		pane.Focused()
	}
}

func (w *Window) quit() {
	var warnings []string
	for _, pane := range w.panes {
		if guard, ok := pane.(kit.QuitGuard); ok && guard.QuitWarning() != "" {
			warnings = append(warnings, guard.QuitWarning())
		}
	}
	const title = "Quit hush?"
	if page, ok := w.shell.Top().(*kit.Page); len(warnings) == 0 || ok && page.Title == title {
		w.shell.Quit()
		return
	}
	w.shell.Confirm(title, strings.Join(warnings, "\n"), "quit", w.shell.Quit)
}
