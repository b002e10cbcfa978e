// Package activity is the window's Activity pane: the audit log, live.
package activity

import (
	"fmt"
	"slices"

	"hush/ui/app"
	"hush/ui/kit"
	"hush/vault/audit"
)

// page is how many events are read at a time. The rest stay on the disk, where
// the filter searches them, so memory does not grow with the log.
const page = 500

// Pane lists the newest events that match its filter, newest first.
type Pane struct {
	kit.List[entry]
	reader *kit.Reader
	log    *audit.Log
	follow func(folders ...string)

	want, have search
	cursor     audit.Cursor  // how far the log was read for have
	events     []audit.Event // newest first
	err        error
}

// search is which events the list holds.
type search struct {
	query string
	limit int
}

// New returns the pane, which reads the log in the background.
func New(a *app.App) *Pane {
	p := &Pane{log: a.Sets.Vault.Log, want: search{limit: page}}
	p.Row, p.Text = line, entry.Text
	p.ID = func(e entry) string { return fmt.Sprint(e.Time.UnixNano(), e.Action, e.Request) }
	p.reader = a.Shell.NewReader(p.read)
	// The app has reported a watcher that cannot start, and its ctrl+r reaches this pane too.
	p.follow, _ = a.Shell.Watch(p.reader.Run)
	a.OnChange(p.reader.Run)
	p.reader.Run()
	return p
}

// read brings the list up to date.
func (p *Pane) read() (work, then func()) {
	want, cursor := p.want, p.cursor
	if want != p.have {
		cursor = audit.Cursor{}
	}
	var events []audit.Event
	var err error
	work = func() {
		p.follow(p.log.Dir())
		events, cursor, err = p.log.Search(cursor, want.limit, want.query)
	}
	return work, func() {
		p.err = err
		if err == nil && want == p.want {
			p.show(events)
			p.have, p.cursor = want, cursor
		}
	}
}

func (p *Pane) show(events []audit.Event) {
	slices.Reverse(events)
	if p.want == p.have {
		if len(events) == 0 {
			return
		}
		events = append(events, p.events...)
	}
	p.events = events[:min(len(events), p.want.limit)]
	// A cursor on the newest event stays on the newest; any other stays on its event.
	onNewest := p.Index() == 0
	p.Empty = "Nothing has happened yet. Every use, refusal and change is listed here."
	if p.want.query != "" {
		p.Empty = "No match. Press esc to clear the filter."
	}
	p.Set(entries(p.events, p.want.query == ""))
	if onNewest {
		p.List.Move("home")
	}
}

// Rows returns the pane itself, which stands between the window and its list.
func (p *Pane) Rows() kit.Rows { return p }

// Filter narrows what is listed at once, and then searches the whole log.
func (p *Pane) Filter(query string) {
	if query != p.want.query {
		p.List.Filter(query)
		p.want = search{query, page}
		p.reader.Run()
	}
}

// Len counts a filter that matches nothing as a row, so that it can still be edited.
func (p *Pane) Len() int { return max(p.List.Len(), min(len(p.want.query), 1)) }

// Move reads older events as the cursor nears the last one.
func (p *Pane) Move(key string) bool {
	moved := p.List.Move(key)
	if moved && p.want == p.have && p.hasOlder() && p.Index() >= p.List.Len()-page/5 {
		p.want.limit += page
		p.reader.Run()
	}
	return moved
}

func (p *Pane) hasOlder() bool { return p.have.limit > 0 && len(p.events) == p.have.limit }

func (p *Pane) Position() string {
	if p.hasOlder() {
		return p.List.Position() + "+"
	}
	return p.List.Position()
}

func (p *Pane) Title() (name, badge string) {
	switch {
	case p.err != nil:
		badge = kit.Bad.Of("✗ unreadable")
	case p.want.query != p.have.query:
		badge = kit.Dim.Of("searching…")
	}
	return "Activity", badge
}

func (p *Pane) Keys() []kit.Binding {
	event, ok := p.Selected()
	return []kit.Binding{{
		Key: "f", Label: "same request", Help: "list every event of this request", Footer: p.Query() == "", Safe: true,
		Off: kit.DisabledIf(!ok || event.Request == "", "this event belongs to no request"), Do: func() { p.Filter(event.Request) },
	}}
}
