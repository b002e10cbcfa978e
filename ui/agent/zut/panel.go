package zut

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/inert"
	"hush/vault/keystore"
	"hush/vault/problem"
)

// requests is what the panel needs of a [queue.Queue].
type requests interface {
	Items() []queue.Item
	Resolve(queue.Item, runner.Answer) error
}

// panel shows the waiting requests one at a time, oldest first.
type panel struct {
	queue requests
	send  func(outgoing)
	now   func() time.Time

	mu        sync.Mutex
	card      *card // nil while the panel is closed
	lastShown int   // the queue's ids rise, and an answered request stays listed for a moment
}

func (p *panel) follow(ctx context.Context, changed <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
			p.mu.Lock()
			p.refresh()
			p.mu.Unlock()
		}
	}
}

// refresh takes down the card of a request that has gone, and opens the next.
func (p *panel) refresh() {
	waiting := slices.DeleteFunc(p.queue.Items(), func(item queue.Item) bool { return item.Running })
	if c := p.card; c != nil && !c.gone && !slices.ContainsFunc(waiting, func(item queue.Item) bool { return item.ID == c.Item.ID }) {
		if c.takesText() {
			// If it closed, the rest of a password would be typed into zut's prompt, for the model.
			c.withdraw()
			p.render()
		} else {
			p.close()
		}
	}
	if i := slices.IndexFunc(waiting, func(item queue.Item) bool { return item.ID > p.lastShown }); p.card == nil && i >= 0 {
		p.card, p.lastShown = newCard(waiting[i], p.now), waiting[i].ID
		p.send(outgoing{Type: "open_panel", Panel: p.open()})
	}
}

// reopen answers /hush. Another extension's panel replaces hush's without notice.
func (p *panel) reopen(commandID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.card != nil {
		p.send(outgoing{Type: "command_response", ID: commandID, Action: "open_panel", OpenPanel: p.open()})
		return
	}
	// Not the display action, which zut does not draw until the next key.
	p.send(outgoing{Type: "notify", Level: "info", Message: "No request waits here. Run hush in a terminal to manage secrets."})
	p.send(outgoing{Type: "command_response", ID: commandID, Action: "noop"})
}

func (p *panel) press(panelID, key, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.card == nil {
		return
	}
	if !p.shows(panelID) {
		p.card.WaitForQuiet()
	} else if answer := p.card.press(key, text); answer != nil {
		p.answer(*answer)
	} else {
		p.render()
	}
}

// closed hears of esc and Ctrl-C, which zut keeps for itself.
func (p *panel) closed(panelID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shows(panelID) {
		_ = p.queue.Resolve(p.card.Item, runner.Answer{Verdict: runner.Deny}) // it fails only if the request has gone
		p.card = nil
		p.refresh()
	}
}

func (p *panel) answer(answer runner.Answer) {
	err := p.queue.Resolve(p.card.Shown(), answer)
	switch {
	case errors.Is(err, queue.ErrNotRemembered):
		p.send(outgoing{Type: "notify", Level: "warn", Message: "hush: " + inert.Line(problem.Line(err))})
		fallthrough
	case err == nil, errors.Is(err, queue.ErrGone):
		p.close()
		p.refresh()
		return
	case errors.Is(err, keystore.ErrLocked):
		p.card.NotTaken(err, "The vault is locked. Run hush in a terminal, and answer there.")
	default:
		p.card.NotTaken(err, problem.Line(err))
	}
	p.render()
}

// id differs for each request, so a key for one card can never answer another.
func (p *panel) id() string { return fmt.Sprint("hush-", p.card.Item.ID) }

func (p *panel) shows(panelID string) bool { return p.card != nil && panelID == p.id() }

func (p *panel) open() *view {
	p.card.Hidden()
	view := p.card.view()
	view.ID = p.id()
	return &view
}

func (p *panel) render() {
	view := p.card.view()
	p.send(outgoing{Type: "panel_render", PanelID: p.id(), Title: view.Title, Lines: view.Lines, Footer: view.Footer})
}

func (p *panel) close() {
	p.send(outgoing{Type: "panel_close", PanelID: p.id()})
	p.card = nil
}
