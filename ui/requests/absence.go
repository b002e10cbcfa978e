package requests

import "hush/ui/kit"

// absenceRow says why no request comes to this window.
type absenceRow struct {
	tone        kit.Tone
	short, long string
}

func (p *Pane) absence() []row {
	switch {
	case p.hosting:
		return nil
	case p.shell.ReadOnly != "":
		return []row{absenceRow{kit.Waiting, p.shell.ReadOnly, p.shell.ReadOnly + ". An agent must not answer its own requests, so none comes here. Open hush in a terminal of your own."}}
	case p.problem != nil:
		return []row{absenceRow{kit.Bad, "This window cannot take requests", p.problem.Error()}}
	}
	return []row{absenceRow{kit.Dim, "Another window has the queue", "Another hush window has the queue, so requests appear there. This one takes over when that one closes."}}
}

func (absenceRow) id() string               { return "absence" }
func (r absenceRow) text() string           { return r.short }
func (r absenceRow) line(width int) string  { return kit.Cut(r.tone.Of("! "+r.short), width) }
func (absenceRow) keys(*Pane) []kit.Binding { return nil }

func (r absenceRow) describe(_ *Pane, sheet *kit.Sheet) (title, badge string) {
	sheet.Text(kit.Plain, r.long)
	return "No requests here", ""
}
