package activity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hush/ui/inert"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/audit"
)

// The actions that the pane treats apart from the rest.
const (
	ending  = "end"
	standIn = "stand-in"
)

// entry is one row: an event and, for a request that has ended, its ending.
type entry struct {
	audit.Event
	end *audit.Event
}

// entries makes rows of events, newest first. With fold, an ending joins the row of its request.
func entries(events []audit.Event, fold bool) (rows []entry) {
	began := map[string]int{}
	for _, event := range slices.Backward(events) {
		at, known := began[event.Request]
		switch {
		case fold && event.Action == ending && known:
			rows[at].end = &event
			continue
		case event.Request != "" && event.Action != standIn && !known:
			began[event.Request] = len(rows)
		}
		rows = append(rows, entry{Event: event})
	}
	slices.Reverse(rows)
	return rows
}

// endingTone sets a request that went wrong apart.
func endingTone(verdict string) kit.Tone {
	if verdict == "exit 0" || verdict == "saved" || strings.HasPrefix(verdict, "HTTP 2") || strings.HasPrefix(verdict, "HTTP 3") {
		return kit.Dim
	}
	return kit.Waiting
}

func line(event entry, width int) string {
	tone, glyph := mark(event.Event)
	when, layout := event.Time.Local(), "Jan 2"
	if when.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		layout = "15:04"
	}
	left := tone.Of(glyph) + " " + kit.Dim.Of(when.Format(layout)) + " " + kit.Cut(kit.Dim.Of(event.Who), max(width/5, 6)) + "  " + kit.Plain.Of(summary(event.Event))
	if event.end != nil {
		return kit.Spread(left, endingTone(event.end.Verdict).Of(event.end.Verdict), width)
	}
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
	case how == "for this run":
		return "this run"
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
	ended := ""
	if end := event.end; end != nil {
		ended = end.Verdict + ", after " + end.Time.Sub(event.Time).Round(10*time.Millisecond).String() + phrase.If(end.Detail != "", ": "+end.Detail)
	}
	for _, fact := range [][2]string{
		{"What", event.What}, {"Verdict", event.Verdict}, {"Ended", ended}, {"Detail", event.Detail}, {"Who", who},
		{"When", event.Time.Local().Format(time.DateTime) + ", " + phrase.Ago(event.Time)},
		{"Project", phrase.Tilde(event.Project)}, {"Set", event.Set}, {"Names", strings.Join(event.Names, ", ")}, {"Request", event.Request},
	} {
		if fact[1] != "" {
			sheet.Fact(fact[0], kit.Plain, inert.Line(fact[1]))
		}
	}
	tone, glyph := mark(event.Event)
	verdict, _, _ := strings.Cut(event.Verdict, " ")
	if verdict != "" && event.Action != ending {
		badge = tone.Of(glyph + " " + verdict)
	}
	return event.Action, badge
}

// mark returns an event's glyph: refused, ended, a use of a stand-in, allowed, or a change.
func mark(event audit.Event) (kit.Tone, string) {
	switch {
	case event.Refusal():
		return kit.Bad, "✗"
	case event.Action == ending:
		return endingTone(event.Verdict), "■"
	case event.Action == standIn:
		return kit.Good, "◇"
	case event.Action == audit.Leak:
		return kit.Bad, "!"
	case event.Verdict != "":
		return kit.Good, "✓"
	}
	return kit.Dim, "·"
}
