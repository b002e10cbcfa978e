package activity

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hush/ui/inert"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
)

func line(event audit.Event, width int) string {
	tone, glyph := mark(event)
	when, layout := event.Time.Local(), "Jan 2"
	if when.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		layout = "15:04"
	}
	left := tone.Of(glyph) + " " + kit.Dim.Of(when.Format(layout)) + " " + kit.Cut(kit.Dim.Of(event.Who), max(width/5, 6)) + "  " + kit.Plain.Of(summary(event))
	return kit.Spread(left, kit.Dim.Of(shortVerdict(event.Verdict)), width)
}

func summary(event audit.Event) string {
	switch {
	case event.Verdict != "" && event.What != "":
		return event.What // a request, which reads well without its action
	case strings.HasSuffix(event.Action, " set"):
		return event.Action + " " + event.Set
	}
	return event.Action + " " + cmp.Or(phrase.Tilde(event.What), vault.Some(event.Names), event.Set, phrase.Tilde(event.Project))
}

func shortVerdict(verdict string) string {
	switch how := strings.TrimSpace(strings.TrimPrefix(verdict, "allowed")); {
	case strings.HasPrefix(how, "by grant"):
		return "grant"
	case strings.HasPrefix(how, "for "):
		return "15 min"
	case strings.HasPrefix(how, "until "):
		return "window"
	default:
		return how
	}
}

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	if p.err != nil {
		sheet.Error(p.err)
		sheet.Gap()
	}
	event, ok := p.Selected()
	if !ok {
		sheet.Text(kit.Dim, "The log holds who did what, with which names, and the verdict. It never holds a value.")
		return "Activity", ""
	}
	who := event.Who
	if event.PID != 0 {
		who += fmt.Sprintf(", pid %d", event.PID)
	}
	for _, fact := range [][2]string{
		{"What", event.What}, {"Verdict", event.Verdict}, {"Detail", event.Detail}, {"Who", who},
		{"When", event.Time.Local().Format(time.DateTime) + ", " + phrase.Ago(event.Time)},
		{"Project", phrase.Tilde(event.Project)}, {"Set", event.Set}, {"Names", strings.Join(event.Names, ", ")}, {"Request", event.Request},
	} {
		if fact[1] != "" {
			sheet.Fact(fact[0], kit.Plain, inert.Line(fact[1]))
		}
	}
	tone, glyph := mark(event)
	verdict, _, _ := strings.Cut(event.Verdict, " ")
	if verdict != "" {
		badge = tone.Of(glyph + " " + verdict)
	}
	return event.Action, badge
}

// mark returns an event's glyph: allowed, refused, or a change.
func mark(event audit.Event) (kit.Tone, string) {
	switch {
	case event.Refusal():
		return kit.Bad, "✗"
	case event.Verdict != "":
		return kit.Good, "✓"
	}
	return kit.Dim, "·"
}
