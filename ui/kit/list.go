package kit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Rows is a [List] as the window sees it.
type Rows interface {
	// Len counts the rows, ignoring the filter.
	Len() int
	// Cursor identifies the selected row.
	Cursor() string
	Move(key string) bool
	Click(line int)
	Query() string
	Filter(query string)
	Draw(width, height int, focused bool) []string
	Position() string
}

// List is a filterable list that draws only the rows in sight.
type List[T any] struct {
	Row   func(item T, width int) string // one styled line
	ID    func(item T) string            // keeps the selection on its item when the items change
	Text  func(item T) string            // what the filter searches, never a value; ID if nil
	Empty string                         // says what to press when there are no items

	items   []T
	folded  []string // lower-case Text, made when first needed
	query   string
	matches []int // indexes of items, while there is a query
	cursor  int
	top     int
	height  int
}

// Rows lets a pane embed its list.
func (l *List[T]) Rows() Rows { return l }

// Items returns every item, ignoring the filter.
func (l *List[T]) Items() []T { return l.items }

// Set replaces the items and keeps the filter and the selection.
func (l *List[T]) Set(items []T) {
	id := l.Cursor()
	l.items, l.folded = items, nil
	l.match(false)
	if !l.seek(id) {
		l.moveTo(l.cursor)
	}
}

// Selected returns the item under the cursor.
func (l *List[T]) Selected() (item T, ok bool) {
	if l.cursor >= l.shown() {
		return item, false
	}
	return l.at(l.cursor), true
}

// Index returns how many rows are above the cursor.
func (l *List[T]) Index() int { return l.cursor }

// Select moves to the item with this ID, dropping a filter that hides it.
func (l *List[T]) Select(id string) {
	if !l.seek(id) {
		l.Filter("")
		l.seek(id)
	}
}

func (l *List[T]) Len() int      { return len(l.items) }
func (l *List[T]) Query() string { return l.query }

func (l *List[T]) Cursor() string {
	if item, ok := l.Selected(); ok {
		return l.ID(item)
	}
	return ""
}

// Move applies a movement key, and reports whether it was one.
func (l *List[T]) Move(key string) bool {
	by, ok := movement(key, l.height, l.shown())
	l.moveTo(l.cursor + by)
	return ok
}

// Click selects the row drawn on this line.
func (l *List[T]) Click(line int) {
	if line >= 0 && line < l.height && l.top+line < l.shown() {
		l.cursor = l.top + line
	}
}

// Filter keeps the items that hold every word of query, in any case.
func (l *List[T]) Filter(query string) {
	if query == l.query {
		return
	}
	if query == "" && l.cursor < len(l.matches) {
		l.cursor = l.matches[l.cursor]
	} else {
		l.cursor = 0
	}
	narrows := l.query != "" && strings.HasPrefix(query, l.query)
	l.query = query
	l.match(narrows)
}

func (l *List[T]) match(narrows bool) {
	if l.query == "" {
		l.matches = nil
		return
	}
	if l.folded == nil {
		text := l.Text
		if text == nil {
			text = l.ID
		}
		l.folded = make([]string, len(l.items))
		for i, item := range l.items {
			l.folded[i] = strings.ToLower(text(item))
		}
	}
	if !narrows {
		l.matches = slices.Grow(l.matches[:0], len(l.items))
		for i := range l.items {
			l.matches = append(l.matches, i)
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(l.query)) {
		l.matches = slices.DeleteFunc(l.matches, func(i int) bool { return !strings.Contains(l.folded[i], word) })
	}
}

// Draw returns the rows in sight.
func (l *List[T]) Draw(width, height int, focused bool) []string {
	l.height = height
	if l.shown() == 0 {
		sheet := Sheet{Width: width}
		if len(l.items) > 0 {
			sheet.Item("  ", Dim, "No match. Press esc to clear the filter.")
		} else {
			sheet.Item("  ", Dim, l.Empty)
		}
		return sheet.Lines
	}
	l.top = max(min(l.top, l.cursor, l.shown()-height), l.cursor-height+1, 0)
	var lines []string
	for i := l.top; i < min(l.top+height, l.shown()); i++ {
		line := l.Row(l.at(i), width-2)
		if focused && i == l.cursor {
			lines = append(lines, Accent.Of("▸ "+ansi.Strip(line)))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// Position returns "3 of 12".
func (l *List[T]) Position() string {
	if len(l.items) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", min(l.cursor+1, l.shown()), l.shown())
}

func (l *List[T]) shown() int {
	if l.query == "" {
		return len(l.items)
	}
	return len(l.matches)
}

func (l *List[T]) at(row int) T {
	if l.query == "" {
		return l.items[row]
	}
	return l.items[l.matches[row]]
}

func (l *List[T]) moveTo(row int) { l.cursor = max(min(row, l.shown()-1), 0) }

func (l *List[T]) seek(id string) bool {
	for row := 0; id != "" && row < l.shown(); row++ {
		if l.ID(l.at(row)) == id {
			l.cursor = row
			return true
		}
	}
	return false
}
