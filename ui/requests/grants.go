package requests

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hush/runner/action/command"
	"hush/runner/action/use"
	"hush/runner/rules"
	"hush/ui/inert"
	"hush/ui/kit"
	"hush/ui/phrase"
)

type grantRow struct{ rules.Grant }

func (r grantRow) id() string { return r.Key }

func (r grantRow) text() string {
	return "grant " + r.Covers + " " + r.Project + " " + strings.Join(r.Sets, " ")
}

func (r grantRow) lasts() string {
	switch {
	case r.Stored:
		return "always"
	case r.Until.IsZero():
		return "this window"
	}
	return fmt.Sprintf("%dm left", (time.Until(r.Until)+time.Minute-1)/time.Minute)
}

func (r grantRow) line(width int) string {
	kind, covers := "grant  ", r.Covers
	if r.Action == use.Kind {
		// One secret's places differ at their ends, so the middle is cut.
		covers = inert.Line(covers)
		if kind = "place  "; kit.Width("◈ "+kind+covers+" "+r.lasts()) > width {
			room := width - kit.Width("◈  "+r.lasts())
			name, _, _ := strings.Cut(covers, " ")
			head := ansi.Truncate(name, room*2/5, "")
			kind, covers = "", head+kit.CutStart(covers[len(head):], max(room-kit.Width(head), 1))
		}
	}
	return kit.Spread(kit.Good.Of("◈ ")+kit.Dim.Of(kind)+kit.Plain.Of(covers), kit.Dim.Of(r.lasts()), width)
}

func (r grantRow) describe(_ *Pane, sheet *kit.Sheet) (title, badge string) {
	sheet.Fact("Covers", kit.Strong, inert.Line(r.Covers))
	sheet.Fact("Project", kit.Plain, inert.Line(phrase.Tilde(r.Project)))
	sheet.Fact("Sets", kit.Plain, strings.Join(r.Sets, ", "))
	sheet.Fact("Granted", kit.Plain, phrase.Ago(r.At))
	switch {
	case r.Stored:
		sheet.Fact("Ends", kit.Plain, "when you revoke it. Outside `hush agent`, it also works with no window open")
	case r.Until.IsZero():
		sheet.Fact("Ends", kit.Plain, "when this window closes")
	default:
		sheet.Fact("Ends", kit.Plain, "at "+r.Until.Local().Format("15:04")+", or when this window closes")
	}
	sheet.Gap()
	switch r.Action {
	case use.Kind:
		sheet.Text(kit.Dim, "Any command that holds this secret's stand-in can use it there without asking.")
	case command.StandInsOnly:
		sheet.Text(kit.Dim, "Agents can run any code here that holds no real secret, in any stage but production. hush asks when a stand-in is first used at a place.")
	default:
		sheet.Text(kit.Dim, "Any agent can do this without asking. That includes later edits to the scripts that a command runs.")
	}
	return "Grant " + r.ID(), kit.Dim.Of(r.lasts())
}

func (r grantRow) keys(p *Pane) []kit.Binding {
	return []kit.Binding{{Key: "x", Label: "revoke", Help: "revoke the grant", Footer: true, Do: func() {
		p.change("Revoked the grant. The next such request will ask again.", func() error {
			_, err := p.gate.Revoke(r.ID())
			return err
		})
	}}}
}

func (p *Pane) revokeAll() {
	p.shell.Confirm("Revoke every grant?", phrase.Count(len(p.grants), "grant")+" will end, and each request will ask again. This cannot be undone.", "revoke", func() {
		p.change("Revoked every grant.", func() error {
			_, err := p.gate.Revoke("all")
			return err
		})
	})
}

// change edits the grants or the policy off the window's goroutine.
func (p *Pane) change(done string, work func() error) {
	p.shell.Work("Working", work, func() {
		p.shell.Did(done, nil)
		p.readRules()
	})
}
