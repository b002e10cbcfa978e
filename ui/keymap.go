package ui

import (
	"cmp"
	"fmt"
	"slices"

	"hush/ui/kit"
)

// keymap returns every key that means something now, the pane's first.
// Dispatch, the footer and the help all read it, so they cannot disagree.
func (w *Window) keymap() []kit.Binding {
	var keys []kit.Binding
	for _, key := range slices.Concat(w.pane().Keys(), []kit.Binding{w.shell.Undo()}, w.global(), w.frameKeys()) {
		if _, taken := kit.Find(keys, key.Key); taken {
			continue
		}
		if !key.Safe && w.shell.ReadOnly != "" {
			key.Off = w.shell.ReadOnly
		}
		keys = append(keys, key)
	}
	return keys
}

func (w *Window) frameKeys() []kit.Binding {
	rows := w.pane().Rows()
	keys := []kit.Binding{
		{Key: "enter", Label: "details", Help: "fill the screen with the details", Footer: w.narrow() && !w.zoomed, Do: func() { w.zoomed = !w.zoomed }},
		{Key: "/", Label: "filter", Help: "filter the list; esc clears it", Footer: !w.zoomed, Off: kit.DisabledIf(rows.Len() == 0, "the list is empty"), Do: func() {
			w.zoomed = false
			w.filter.Start(rows)
		}},
		{Key: "J", Label: "scroll the details down", Do: func() { w.detail.Move("pgdown") }},
		{Key: "K", Label: "scroll the details up", Do: func() { w.detail.Move("pgup") }},
		{Key: "tab", Label: "next pane", Do: func() { w.focusOn(w.focus + 1) }},
		{Key: "shift+tab", Label: "previous pane", Do: func() { w.focusOn(w.focus - 1) }},
		{Key: "?", Label: "help", Help: "this list", Do: w.help},
		{Key: "q", Label: "quit", Do: w.quit},
	}
	for i := range keys {
		keys[i].Safe = true
	}
	return keys
}

func (w *Window) help() {
	var choices []kit.Choice
	for _, key := range w.keymap() {
		choices = append(choices, kit.Choice{Key: key.Key, Label: cmp.Or(key.Help, key.Label), Off: key.Off, Do: key.Do})
	}
	name, _ := w.pane().Title()
	w.shell.Pick("Keys in "+name, fmt.Sprintf("1-%d jump to a pane; j k g G, arrows and page keys move.", len(w.panes)), choices)
}

// footer shows as many of the keys that work now as fit. Help always stays.
func (w *Window) footer() string {
	var keys []kit.Binding
	always := []kit.Binding{{Key: fmt.Sprintf("1-%d", len(w.panes)), Label: "panes"}, {Key: "?", Label: "help"}, {Key: "q", Label: "quit"}}
	switch {
	case w.shell.Top() != nil:
		return ""
	case w.filter.Typing:
		return " " + kit.Hints([]kit.Binding{{Key: "enter", Label: "keep the filter"}, {Key: "esc", Label: "clear"}, {Key: "↑↓", Label: "move"}}...)
	case w.zoomed:
		keys = []kit.Binding{{Key: "esc", Label: "back"}}
	case w.pane().Rows().Query() != "":
		keys = []kit.Binding{{Key: "esc", Label: "clear filter"}}
	}
	for _, key := range w.keymap() {
		switch {
		case !key.Footer || key.Off != "":
		case key.Key == "enter":
			keys = slices.Insert(keys, 0, key)
		default:
			keys = append(keys, key)
		}
	}
	tooWide := func() bool { return kit.Width(kit.Hints(keys...)+kit.Hints(always...))+4 > w.width }
	if tooWide() {
		always = always[1:]
	}
	if tooWide() {
		always = always[:1]
	}
	for len(keys) > 0 && tooWide() {
		keys = keys[:len(keys)-1]
	}
	return " " + kit.Spread(kit.Hints(keys...), kit.Hints(always...), w.width-2)
}
