package ui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hush/ui/kit"
)

const maxStatusLines = 3

func (w *Window) View() string {
	if w.width < minWidth || w.height < minHeight {
		return strings.Join(kit.Wrap(fmt.Sprintf("hush needs a terminal of at least %dx%d.", minWidth, minHeight), w.width), "\n")
	}
	status := w.shell.Status(w.width - 1)
	status = status[:min(len(status), maxStatusLines)]
	lines := append([]string{w.headerLine()}, w.body(w.height-2-len(status))...)
	lines = append(append(lines, status...), w.footer())
	if dialog := w.shell.Top(); dialog != nil {
		w.overlay(lines, dialog)
	}
	return strings.Join(lines, "\n")
}

func (w *Window) headerLine() string {
	folder, sets, state := w.header()
	sets = " → " + sets
	var news []string
	for _, pane := range w.panes {
		if headliner, ok := pane.(kit.Headliner); ok && headliner.Headline() != "" {
			news = append(news, headliner.Headline())
		}
	}
	const brand = " hush  "
	room := w.width - len(brand) - 1
	right := strings.Join(append(news, state), "   ")
	if len(news) > 0 && kit.Width(right)+kit.Width(folder+sets)+2 > room {
		right = strings.Join(news, "   ")
	}
	right = kit.Cut(right, room)
	room -= kit.Width(right)
	// Each keeps half of the room: the folder its end, and the sets their start.
	folder = kit.CutStart(folder, max(room-2-kit.Width(sets), room/2))
	return kit.Accent.Of(brand) + kit.Fit(kit.Cut(folder+kit.Plain.Of(sets), room-2), room) + right
}

func (w *Window) body(height int) []string {
	lines := make([]string, 0, height)
	w.drawn.listWidth, w.drawn.paneHeights = w.listWidth(), nil
	if w.zoomed {
		return w.detailPanel(w.width, height)
	}
	w.drawn.paneHeights = w.paneHeights(height)
	for i, paneHeight := range w.drawn.paneHeights {
		lines = append(lines, w.paneBox(i, w.drawn.listWidth, paneHeight)...)
	}
	if !w.narrow() {
		for i, line := range w.detailPanel(w.width-w.drawn.listWidth, height) {
			lines[i] += line
		}
	}
	return lines
}

func (w *Window) paneBox(index, width, height int) []string {
	name, badge := w.panes[index].Title()
	rows, focused := w.panes[index].Rows(), index == w.focus
	box := kit.Box{Title: fmt.Sprintf("%d %s", index+1, name), Badge: badge, Tone: kit.Dim, Footnote: new(kit.Filter).View(rows)}
	if focused {
		box.Tone, box.Heavy, box.Footnote = kit.Accent, true, w.filter.View(rows)
	}
	if focused || rows.Len() > height-2 {
		box.Position = kit.Dim.Of(rows.Position())
	}
	return box.Draw(rows.Draw(width-4, max(height-2, 0), focused), width, height)
}

func (w *Window) detailPanel(width, height int) []string {
	if row := fmt.Sprint(w.focus, w.pane().Rows().Cursor()); row != w.detailOf {
		w.detail, w.detailOf = kit.Scroll{}, row
	}
	sheet := kit.Sheet{Width: width - 6, Height: height - 2, Lines: []string{""}}
	box := kit.Box{Tone: kit.Dim, Heavy: w.zoomed}
	box.Title, box.Badge = w.pane().Detail(&sheet)
	var body []string
	for _, line := range w.detail.Show(sheet.Lines, height-2) {
		body = append(body, " "+line)
	}
	box.Position = w.detail.Position()
	if w.zoomed {
		box.Tone = kit.Accent
	} else if box.Position != "" {
		box.Footnote = kit.Binding{Key: "J K", Label: "scroll"}.Hint()
	}
	return box.Draw(body, width, height)
}

// overlay centres a dialog under the header, and dims the panes behind it.
func (w *Window) overlay(lines []string, dialog kit.Dialog) {
	box := dialog.View(w.width, w.height-1)
	if len(box) == 0 {
		return
	}
	width := kit.Width(box[0])
	left, top := max(w.width-width, 0)/2, 1+max(w.height-2-len(box), 0)/2
	w.drawn.dialogTop = top
	for i := 1; i < len(lines); i++ {
		behind := ansi.Strip(lines[i])
		switch {
		case i >= top && i < top+len(box):
			// A margin of two keeps the borders apart, and has room for a wide character cut in half.
			before, after := ansi.Truncate(behind, max(left-2, 0), ""), ansi.TruncateLeft(behind, left+width+2, "")
			lines[i] = kit.Fit(kit.Dim.Of(before), left) + box[i-top] + kit.Spaces(kit.Width(behind)-left-width-kit.Width(after)) + kit.Dim.Of(after)
		case i < len(lines)-2:
			lines[i] = kit.Dim.Of(behind)
		}
	}
}
