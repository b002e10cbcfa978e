// Package requests is the window's Requests pane: the approval queue and its
// cards, running commands, grants and the policy.
package requests

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/desktop"
	"hush/runner/queue"
	"hush/runner/rules"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault/crash"
)

// redrawEvery bounds how often a command's output redraws the window.
const redrawEvery = 50 * time.Millisecond

// Pane lists the queue's requests, the grants and the policy.
type Pane struct {
	kit.List[row]
	shell *kit.Shell
	gate  *runner.Gate
	queue *queue.Queue
	app   *app.App

	waiting  []int // the ids of the requests that wait, oldest first
	running  int
	lastSeen int // the highest id that has been announced
	hosting  bool
	problem  error
	card     *card
	ticking  bool
	offered  map[int]bool // the ended requests whose dependents the person has been asked about

	rules     rules.Rules
	grants    []rules.Grant
	ruleReads int
	detail    detail
}

// New returns the pane for the window's queue.
func New(a *app.App) *Pane {
	p := &Pane{shell: a.Shell, gate: a.Gate, queue: a.Queue, app: a, offered: map[int]bool{}}
	p.ID, p.Text, p.Row = row.id, row.text, row.line
	crash.Go(p.follow)
	a.OnChange(p.readRules)
	p.readRules()
	p.refresh()
	return p
}

func (p *Pane) follow() {
	for {
		select {
		case <-p.queue.Changed():
			time.Sleep(redrawEvery) // first, so that drawing does not hold up a command's start
			p.shell.Post(p.refresh)
		case <-p.shell.Done():
			return
		}
	}
}

// readRules reads the policy and the grants. Of overlapping readings the latest counts.
func (p *Pane) readRules() {
	p.ruleReads++
	read := p.ruleReads
	var stored rules.Rules
	var grants []rules.Grant
	p.shell.Work("", func() error {
		stored, grants = p.gate.Rules(), p.gate.Grants()
		p.queue.MarkStale()
		return nil
	}, func() {
		if read == p.ruleReads {
			p.rules, p.grants = stored, grants
			p.refresh()
		}
	})
}

// refresh rebuilds the rows from the queue, which is in memory.
func (p *Pane) refresh() {
	var waiting, running []row
	before := len(p.waiting)
	p.waiting = nil
	for _, item := range p.queue.Items() {
		if item.Running {
			running = append(running, runningRow{item})
		} else {
			waiting, p.waiting = append(waiting, waitingRow{item}), append(p.waiting, item.ID)
		}
	}
	p.running = len(running)
	p.noteHosting()
	rows := slices.Concat(p.absence(), waiting, running)
	for _, ended := range slices.Backward(p.queue.Ended()) {
		if !slices.ContainsFunc(running, func(r row) bool { return r.id() == requestID(ended.ID) }) {
			rows = append(rows, endedRow{ended})
		}
		// Never over a dialog, whose y would become this one's.
		if len(ended.Result.Dependents) > 0 && !p.offered[ended.ID] && p.shell.Top() == nil {
			p.offered[ended.ID] = true
			p.app.OfferUpdates(ended.Result.Dependents, p.refresh)
		}
	}
	p.grants = slices.DeleteFunc(p.grants, rules.Grant.Lapsed)
	for _, grant := range p.grants {
		rows = append(rows, grantRow{grant})
	}
	was, _ := p.Selected()
	p.Set(append(rows, policyRow{p.rules}))
	// A request far down a queue that has emptied would leave the cursor on a grant or the policy.
	if now, _ := p.Selected(); isRequest(was) && !isRequest(now) && p.Cursor() != was.id() {
		p.Move("home")
	}
	p.announce(before)
	if p.card != nil && !slices.Contains(p.waiting, p.card.Item.ID) {
		p.card.withdraw()
	}
	p.tick()
}

func (p *Pane) noteHosting() {
	hosting, problem := p.queue.Hosting()
	if hosting && !p.hosting && p.Len() > 0 {
		p.shell.Say(kit.Good, "✓ The other window has closed, so requests now come here.")
	}
	p.hosting, p.problem = hosting, problem
}

// announce tells of new requests. It moves this pane's cursor, never the focus.
func (p *Pane) announce(before int) {
	if len(p.waiting) != before {
		title := "hush"
		if len(p.waiting) > 0 {
			title = "● " + phrase.Count(len(p.waiting), "request") + " waiting · hush"
		}
		p.shell.Emit(ansi.SetWindowTitle(title))
	}
	if len(p.waiting) == 0 || slices.Max(p.waiting) <= p.lastSeen {
		return
	}
	p.lastSeen = slices.Max(p.waiting)
	p.shell.Emit("\a")
	desktop.Notify("A request is waiting in the hush window. Press 4 there to answer it.")
	if selected, _ := p.Selected(); !isRequest(selected) && p.Query() == "" {
		p.Select(requestID(p.waiting[0]))
	}
}

// isRequest reports whether a row is a request that waits or runs.
func isRequest(r row) bool {
	switch r.(type) {
	case waitingRow, runningRow:
		return true
	}
	return false
}

// tick keeps ages and countdowns current, and stops when none is shown.
func (p *Pane) tick() {
	timed := slices.ContainsFunc(p.grants, func(grant rules.Grant) bool { return !grant.Until.IsZero() })
	if p.ticking || len(p.waiting)+p.running == 0 && !timed {
		return
	}
	p.ticking = true
	p.shell.After(time.Second, func() {
		p.ticking = false
		p.refresh()
	})
}

// Focused selects the oldest request, so that 4 and enter open it.
func (p *Pane) Focused() {
	if p.refresh(); len(p.waiting) > 0 {
		p.Select(requestID(p.waiting[0]))
	}
}

func (p *Pane) review(item queue.Item) {
	p.card = newCard(p, item)
	p.shell.Open(p.card)
}

func (p *Pane) answered(card *approval.Card, answer runner.Answer) {
	cover, _ := card.Cover()
	tone, text := kit.Good, "✓ "+map[runner.Verdict]string{
		runner.Once: "Request allowed once.", runner.Timed: "Request allowed for 15 minutes.", runner.Always: "Request allowed always.",
	}[answer.Verdict]
	switch {
	case answer.Verdict == runner.Deny:
		tone, text = kit.Plain, "✗ Request denied."
	case answer.Verdict == runner.Always && cover.Brief:
		text = "✓ Request allowed until hush closes."
	case card.Plan.Proposed != nil:
		text = "✓ Agents can now run any command here, with stand-ins only."
	case answer.Verdict == runner.Once && card.Plan.Action == nil:
		text = "✓ Allowed for this run."
	case len(answer.Values) > 0:
		text = "✓ Request allowed. The agent never gets what you typed."
	}
	if p.refresh(); len(p.waiting) > 0 {
		p.Select(requestID(p.waiting[0]))
		text += " Press enter for the next."
	}
	p.shell.Say(tone, text)
	p.readRules()
}

func (p *Pane) Title() (name, badge string) {
	switch {
	case len(p.waiting) > 0:
		badge = kit.Waiting.Of(fmt.Sprintf("● %d waiting", len(p.waiting)))
	case p.running > 0:
		badge = kit.Accent.Of(fmt.Sprintf("▶ %d running", p.running))
	case p.problem != nil:
		badge = kit.Bad.Of("✗ off")
	case !p.hosting:
		badge = kit.Dim.Of(cmp.Or(phrase.If(p.shell.ReadOnly != "", "off"), "in another window"))
	}
	return "Requests", badge
}

func (p *Pane) Headline() string {
	switch {
	case len(p.waiting) > 0:
		return kit.Waiting.Of("● " + phrase.Count(len(p.waiting), "request") + " waiting, press 4")
	case p.problem != nil:
		return kit.Bad.Of("✗ no requests, press 4")
	}
	return ""
}

func (p *Pane) QuitWarning() string {
	switch p.refresh(); p.running {
	case 0:
		return ""
	case 1:
		return "1 command is still running. Quitting stops it, and its agent is told that the outcome is unknown."
	}
	return fmt.Sprintf("%d commands are still running. Quitting stops them, and their agents are told that the outcome is unknown.", p.running)
}

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	if selected, ok := p.Selected(); ok {
		return selected.describe(p, sheet)
	}
	return "Requests", ""
}

func (p *Pane) Keys() []kit.Binding {
	var keys []kit.Binding
	if selected, ok := p.Selected(); ok {
		keys = selected.keys(p)
	}
	return append(keys,
		kit.Binding{Key: "p", Label: "policy", Help: "change the policy: denied programs, who is asked", Footer: true, Do: p.editPolicy},
		kit.Binding{Key: "X", Label: "revoke all", Help: "revoke every grant", Off: kit.DisabledIf(len(p.grants) == 0, "there is no grant"), Do: p.revokeAll},
	)
}

// row is one line of the pane: a request, a grant, the policy or a notice.
type row interface {
	id() string
	text() string
	line(width int) string
	describe(p *Pane, sheet *kit.Sheet) (title, badge string)
	keys(p *Pane) []kit.Binding
}
