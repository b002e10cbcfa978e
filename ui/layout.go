package ui

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"hush/ui/kit"
)

const (
	minWidth, minHeight = 40, 14
	splitWidth          = 80 // from here the detail panel has a column of its own
	stackHeight         = 28 // from here unfocused panes show their rows
)

// regions records where the last frame put things, for the mouse.
type regions struct {
	listWidth   int
	paneHeights []int
	dialogTop   int
}

func (w *Window) narrow() bool { return w.width < splitWidth }

func (w *Window) listWidth() int {
	switch {
	case w.zoomed:
		return 0
	case w.narrow():
		return w.width
	}
	return min(max(w.width*44/100, 38), 76)
}

// paneHeights shares the column out. Panes grow towards the height of their
// lists, the focused one fastest, so that a layout in which everything fits
// does not move with the focus.
func (w *Window) paneHeights(total int) []int {
	heights := make([]int, len(w.panes))
	if w.height < stackHeight {
		for i := range heights {
			heights[i] = 1
		}
		heights[w.focus] = total - len(heights) + 1
		return heights
	}
	spare := total
	grow := func(i, by int) bool {
		rows := cmp.Or(w.panes[i].Rows().Len(), 2) // an empty list says what to press
		by = min(by, spare, rows+2-heights[i])
		heights[i] += by
		spare -= by
		return by > 0
	}
	for i := range heights {
		grow(i, 3)
	}
	for grew := true; grew; {
		grew = grow(w.focus, 5)
		for i := range heights {
			grew = grow(i, 1) || grew
		}
	}
	for i := range heights {
		heights[i] += spare / (len(heights) + 2)
		total -= heights[i]
	}
	heights[0] += total
	return heights
}

// point applies the mouse: a click focuses and selects, the wheel scrolls.
func (w *Window) point(mouse tea.MouseMsg) {
	if mouse.Action != tea.MouseActionPress {
		return
	}
	wheel := map[tea.MouseButton]string{tea.MouseButtonWheelUp: "up", tea.MouseButtonWheelDown: "down"}[mouse.Button]
	click := mouse.Button == tea.MouseButtonLeft
	if dialog := w.shell.Top(); dialog != nil {
		if clicker, ok := dialog.(kit.Clicker); ok && click {
			clicker.Click(mouse.Y - w.drawn.dialogTop)
		} else if wheel != "" {
			dialog.Press(kit.Key{Name: wheel})
		}
		return
	}
	if mouse.X >= w.drawn.listWidth {
		w.detail.Move(wheel)
		return
	}
	line := mouse.Y - 1
	for i, height := range w.drawn.paneHeights {
		if line >= 0 && line < height {
			if click || wheel != "" && i != w.focus && height > 1 {
				w.focusOn(i)
			}
			if click {
				w.pane().Rows().Click(line - 1)
			} else if i == w.focus {
				w.pane().Rows().Move(wheel)
			}
		}
		line -= height
	}
}
