package kit

import "slices"

// Choice is one row of a picker.
type Choice struct {
	Key   string // a key that picks it at once, if any
	Label string
	Note  string // shown dimmed at the right
	Off   string // why it cannot be picked; shown instead of Note
	Do    func()
	// Current starts the cursor here, so that enter alone changes nothing.
	Current bool
}

type picker struct {
	shell        *Shell
	title, intro string
	list         List[Choice]
	filter       Filter
	firstRow     int
}

// Pick opens a list of choices under an introduction, which may be empty.
func (s *Shell) Pick(title, intro string, choices []Choice) {
	keyWidth := 0
	for _, choice := range choices {
		if choice.Key != "" {
			keyWidth = max(keyWidth, Width(choice.Key)+2)
		}
	}
	p := &picker{shell: s, title: title, intro: intro}
	p.list.ID = func(c Choice) string { return c.Key + " " + c.Label + " " + c.Note }
	p.list.Empty = "There is nothing to choose from."
	p.list.Row = func(c Choice, width int) string {
		if c.Off != "" {
			label, why := Fit(Dim.Of(c.Key), keyWidth)+Dim.Of(c.Label), Dim.Of("✗ "+c.Off)
			if Width(label+why) >= width { // the foot has it whole, once the row is selected
				why = Dim.Of("✗")
			}
			return Spread(label, why, width)
		}
		return Spread(Fit(Accent.Of(c.Key), keyWidth)+Plain.Of(c.Label), Dim.Of(c.Note), width)
	}
	p.list.Set(choices)
	p.list.moveTo(slices.IndexFunc(choices, func(c Choice) bool { return c.Off == "" }))
	if current := slices.IndexFunc(choices, func(c Choice) bool { return c.Current }); current >= 0 {
		p.list.moveTo(current)
	}
	s.Open(p)
}

func (p *picker) Press(key Key) {
	if p.filter.Press(key, &p.list) || p.list.Move(key.Name) {
		return
	}
	switch key.Name {
	case "/":
		p.filter.Start(&p.list)
	case "esc", "q", "?":
		p.shell.Close(p)
	case "enter":
		if choice, ok := p.list.Selected(); ok {
			p.pick(choice)
		}
	default:
		for _, choice := range p.list.Items() {
			if choice.Key == key.Name {
				p.pick(choice)
				return
			}
		}
	}
}

func (p *picker) pick(choice Choice) {
	if choice.Off != "" {
		p.list.Select(p.list.ID(choice)) // the foot then says why
		return
	}
	p.shell.Close(p)
	if choice.Do != nil {
		choice.Do()
	}
}

func (p *picker) Click(line int) { p.list.Click(line - p.firstRow) }

func (p *picker) View(width, height int) []string {
	foot := dialogSheet(width)
	if choice, _ := p.list.Selected(); choice.Off != "" {
		foot.Text(Waiting, "✗ "+choice.Off)
	} else {
		foot.Hints(Binding{Key: "enter", Label: "choose"}, Binding{Key: "/", Label: "filter"}, Binding{Key: "esc", Label: "close"})
	}
	lines, firstRow := drawListDialog(Box{Title: p.title, Footnote: p.filter.View(&p.list)}, p.intro, &p.list, foot, height)
	p.firstRow = firstRow
	return lines
}
