package kit

import (
	"fmt"
	"slices"
)

// ordering is a dialog in which the rows of a list are moved up and down.
type ordering struct {
	shell        *Shell
	title, intro string
	list         List[int] // the rows' first places
	save         func(order []int)
	firstRow     int
}

// Reorder lets the person rearrange labels. If they did, save gets the labels'
// indexes in their new order.
func (s *Shell) Reorder(title, intro string, labels []string, save func(order []int)) {
	o := &ordering{shell: s, title: title, intro: intro, save: save}
	o.list.ID = func(label int) string { return fmt.Sprint(label) }
	o.list.Row = func(label, width int) string {
		return Cut(Dim.Of(fmt.Sprint(slices.Index(o.list.items, label)+1, " "))+Plain.Of(labels[label]), width)
	}
	for i := range labels {
		o.list.items = append(o.list.items, i)
	}
	s.Open(o)
}

func (o *ordering) Press(key Key) {
	switch key.Name {
	case "J", "shift+down":
		o.carry(1)
	case "K", "shift+up":
		o.carry(-1)
	case "enter":
		o.shell.Close(o)
		if !slices.IsSorted(o.list.items) {
			o.save(o.list.items)
		}
	case "esc", "q":
		o.shell.Close(o)
	default:
		o.list.Move(key.Name)
	}
}

func (o *ordering) carry(by int) {
	items, from := o.list.items, o.list.cursor
	o.list.moveTo(from + by)
	items[from], items[o.list.cursor] = items[o.list.cursor], items[from]
}

func (o *ordering) Click(line int) { o.list.Click(line - o.firstRow) }

func (o *ordering) View(width, height int) []string {
	foot := dialogSheet(width)
	foot.Hints(Binding{Key: "j k", Label: "select"}, Binding{Key: "J K", Label: "move it"}, Binding{Key: "enter", Label: "save"}, Binding{Key: "esc", Label: "cancel"})
	lines, firstRow := drawListDialog(Box{Title: o.title}, o.intro, &o.list, foot, height)
	o.firstRow = firstRow
	return lines
}
