package runner

import (
	"context"
	"slices"
	"strings"

	"hush/scan/mask"
	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
)

// use is one execution of a plan.
type use struct {
	gate    *Gate
	ctx     context.Context
	plan    *Plan
	typed   map[string]string
	streams Streams
	verdict string

	values  map[string]string // the winners
	hidden  []mask.Secret
	matcher *mask.Matcher
	// whole, if set, limits masking to text that holds a whole value. Masking
	// pieces of an unapproved request would let it guess a value piece by piece.
	whole    *mask.Finder
	recorded bool
}

// open reads the plan's sets. Shadowed values are hidden too.
func (u *use) open() error {
	u.values = make(map[string]string, len(u.plan.Layers.Secrets))
	for name, value := range u.typed {
		u.hidden = append(u.hidden, mask.Secret{Name: name, Value: value})
	}
	for _, set := range u.plan.Layers.Sets {
		entries, err := u.gate.sets.Vault.Entries(set)
		if err != nil {
			return err
		}
		pinned, err := u.gate.sets.Vault.Trust(set)
		if err != nil {
			return err
		}
		u.streams.notice(pinned...)
		u.take(entries)
	}
	return nil
}

func (u *use) openForMasking() error {
	u.values = map[string]string{}
	// The project's other sets count too: the request may quote any of them.
	others, planned := u.plan.Project, u.plan.setIDs()
	others.Binding.Sets = slices.DeleteFunc(slices.Clone(others.Binding.Sets), func(ref sets.Ref) bool { return slices.Contains(planned, ref.ID) })
	for _, set := range slices.Concat(u.plan.Layers.Sets, u.gate.sets.Bound(others)) {
		entries, err := u.gate.sets.Vault.Entries(set)
		if err != nil {
			return err
		}
		u.take(entries)
	}
	return nil
}

func (u *use) take(entries []vault.Entry) {
	u.hidden = slices.Grow(u.hidden, len(entries))
	for _, entry := range entries {
		if u.values[entry.Name] = entry.Value.Reveal(); !entry.Plain {
			u.hidden = append(u.hidden, mask.Secret{Name: entry.Name, Value: entry.Value.Reveal()})
		}
	}
}

// masker returns the matcher of all that is hidden so far.
func (u *use) masker() *mask.Matcher {
	if u.matcher == nil {
		u.matcher = mask.New(u.hidden)
	}
	return u.matcher
}

func (u *use) hide(secrets ...mask.Secret) {
	u.hidden, u.matcher = append(u.hidden, secrets...), nil
}

func (u *use) maskText(text string) string {
	if u.whole != nil {
		found := false
		if _ = u.whole.Find(strings.NewReader(text), func(string, int) { found = true }); !found {
			return text
		}
	}
	masked, _ := u.masker().Mask([]byte(text))
	return string(masked)
}

func (u *use) mask(f *Failure) *Failure {
	masked := *f
	masked.What, masked.Next.Text = u.maskText(f.What), u.maskText(f.Next.Text)
	return &masked
}

func (u *use) record(detail string) {
	event := u.plan.event()
	event.What, event.Verdict, event.Detail = u.maskText(event.What), u.verdict, u.maskText(detail)
	u.gate.sets.Vault.Record(event)
	u.recorded = true
}

// begin is the last moment at which a request can be cancelled with nothing done.
func (u *use) begin() (Input, error) {
	input, err := Input{}, u.ctx.Err()
	if err == nil {
		input, err = u.streams.begin()
	}
	if err != nil {
		return input, Cancellation()
	}
	return input, nil
}

// Cancellation returns the failure for a request whose caller gave up before it started.
func Cancellation() *Failure {
	return Fail(Cancelled, "the request was cancelled, and nothing was done", "send it again if it is still wanted")
}

func (p *Plan) event() audit.Event {
	event := audit.Event{
		Who: p.Who(), Action: string(p.Kind), What: p.Summary(), Project: p.Project.Folder,
		Set: strings.Join(p.Layers.SetNames(), ", "), Request: p.Request.ID, PID: p.Process.PID,
	}
	event.Names = make([]string, 0, len(p.Gives)+len(p.Prompts))
	for _, gift := range p.Gives {
		event.Names = append(event.Names, gift.Name)
	}
	for _, prompt := range p.Prompts {
		event.Names = append(event.Names, prompt.Name)
	}
	return event
}
