package kit

import (
	"fmt"
	"slices"
	"strconv"
)

// Checklist is a dialog in which some of a list's rows are ticked.
type Checklist struct {
	Title, Intro string
	Verb         string // what y does with the ticked rows
	Rows         []Tick
	// Save gets the indexes of the ticked rows, of which there is at least one.
	Save func(ticked []int)

	shell    *Shell
	list     List[int]
	filter   Filter
	firstRow int
}

// Tick is one row of a [Checklist].
type Tick struct {
	Label, Note string
	On          bool
}

// Check opens a checklist.
func (s *Shell) Check(c *Checklist) {
	c.shell = s
	c.list.Empty = "There is nothing to choose from."
	c.list.ID = strconv.Itoa
	c.list.Text = func(i int) string { return c.Rows[i].Label + " " + c.Rows[i].Note }
	c.list.Row = func(i, width int) string {
		box := Dim.Of("[ ] ")
		if c.Rows[i].On {
			box = Good.Of("[x] ")
		}
		return Spread(box+Plain.Of(c.Rows[i].Label), Dim.Of(c.Rows[i].Note), width)
	}
	for i := range c.Rows {
		c.list.items = append(c.list.items, i)
	}
	s.Open(c)
}

func (c *Checklist) ticked() []int {
	return slices.DeleteFunc(slices.Clone(c.list.items), func(i int) bool { return !c.Rows[i].On })
}

func (c *Checklist) Press(key Key) {
	if c.filter.Press(key, &c.list) || c.list.Move(key.Name) {
		return
	}
	switch key.Name {
	case "/":
		c.filter.Start(&c.list)
	case "space":
		if i, ok := c.list.Selected(); ok {
			c.Rows[i].On = !c.Rows[i].On
		}
	case "y":
		if ticked := c.ticked(); len(ticked) > 0 {
			c.shell.Close(c)
			c.Save(ticked)
		}
	case "esc", "n", "q":
		c.shell.Close(c)
	}
}

func (c *Checklist) Click(line int) { c.list.Click(line - c.firstRow) }

func (c *Checklist) View(width, height int) []string {
	foot, ticked := dialogSheet(width), len(c.ticked())
	foot.Hints(Binding{Key: "y", Label: fmt.Sprintf("%s (%d)", c.Verb, ticked), Off: DisabledIf(ticked == 0, "nothing is ticked")},
		Binding{Key: "space", Label: "tick"}, Binding{Key: "/", Label: "filter"}, Binding{Key: "esc", Label: "cancel"})
	lines, firstRow := drawListDialog(Box{Title: c.Title, Footnote: c.filter.View(&c.list)}, c.Intro, &c.list, foot, height)
	c.firstRow = firstRow
	return lines
}
