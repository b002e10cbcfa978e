package kit

import "cmp"

const dialogWidth = 80

// Page is a dialog of scrolling text with keys under it. Any of its keys
// closes it first, and so does esc.
type Page struct {
	Title  string
	Tone   Tone // of the border; Accent if unset
	Body   func(sheet *Sheet)
	Keys   []Binding
	Escape string // what esc is called; "close" if unset
	Closed func() // called after esc
	// OnlyEscape stops enter, n and q from closing a page that cannot be opened again.
	OnlyEscape bool
	// Dismissible lets a pane's number or q close the page and then act as usual.
	Dismissible bool

	shell  *Shell
	scroll Scroll
	sheet  Sheet
}

// Show opens a page.
func (s *Shell) Show(page *Page) {
	page.shell = s
	s.Open(page)
}

// Confirm states a consequence and calls yes only after y. The default is no.
func (s *Shell) Confirm(title, consequence, verb string, yes func()) {
	s.Show(&Page{
		Title: title, Tone: Waiting, Escape: "no",
		Body: func(sheet *Sheet) { sheet.Text(Plain, consequence) },
		Keys: []Binding{{Key: "y", Label: verb, Do: yes}},
	})
}

func (p *Page) Press(key Key) {
	binding, bound := Find(p.Keys, key.Name)
	switch {
	case bound && binding.Off != "":
		p.shell.Say(Waiting, "! "+binding.Off)
	case bound:
		p.shell.Close(p)
		binding.Do()
	case key.Name == "esc" || !p.OnlyEscape && (key.Name == "enter" || key.Name == "n" || key.Name == "q"):
		p.shell.Close(p)
		if p.Closed != nil {
			p.Closed()
		}
	default:
		p.scroll.Move(key.Name)
	}
}

func (p *Page) View(width, height int) []string {
	foot := dialogSheet(width)
	if p.sheet.Width != foot.Width { // a long body is laid out once, not at every key
		p.sheet = Sheet{Width: foot.Width}
		p.Body(&p.sheet)
	}
	foot.Hints(append(p.Keys[:len(p.Keys):len(p.Keys)], Binding{Key: "esc", Label: cmp.Or(p.Escape, "close")})...)
	body := p.scroll.Show(p.sheet.Lines, bodyHeight(foot, height))
	return drawDialog(Box{Title: p.Title, Tone: p.Tone, Position: p.scroll.Position()}, body, foot)
}

// dialogSheet returns an empty sheet as wide as a dialog's inside.
func dialogSheet(screenWidth int) *Sheet {
	return &Sheet{Width: min(screenWidth, dialogWidth) - 6}
}

// bodyHeight is the room that a dialog's border, gaps and foot leave.
func bodyHeight(foot *Sheet, screenHeight int) int {
	return max(screenHeight-len(foot.Lines)-4, 1)
}

func drawDialog(box Box, body []string, foot *Sheet) []string {
	box.Tone = cmp.Or(box.Tone, Accent)
	var lines []string
	for _, part := range [][]string{body, foot.Lines} {
		lines = append(lines, "")
		for _, line := range part {
			lines = append(lines, " "+Fit(line, foot.Width))
		}
	}
	return box.Draw(lines, foot.Width+6, len(lines)+2)
}

// drawListDialog draws an introduction and a list, and says on which line the list starts.
func drawListDialog(box Box, intro string, list Rows, foot *Sheet, height int) (lines []string, firstRow int) {
	body := Sheet{Width: foot.Width}
	if intro != "" {
		body.Text(Plain, intro)
		body.Gap()
	}
	rows := make([]string, max(min(bodyHeight(foot, height)-len(body.Lines), list.Len()), 1))
	copy(rows, list.Draw(body.Width, len(rows), true))
	box.Position = Dim.Of(list.Position())
	return drawDialog(box, append(body.Lines, rows...), foot), len(body.Lines) + 2
}
