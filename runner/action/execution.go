package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hush/scan/mask"
	"hush/sets"
	"hush/vault/audit"
	"hush/vault/problem"
	"hush/vault/secret"
)

// Execution is one carrying out of a plan.
type Execution struct {
	Context context.Context
	Plan    *Plan
	Manager *sets.Manager
	// Typed are the values of the plan's prompts, by name.
	Typed   map[string]secret.Value
	Streams Streams
	// Verdict is how the plan came to be allowed, for the audit log.
	Verdict string
	// Own is the person's environment, for hush's own connections. It is never an agent's.
	Own []string
	// Approved reports whether the person has agreed to the uses of a secret's stand-in along with the plan.
	Approved func(name string) bool
	// Confirm returns the verdict that allows a further plan, from a grant or the person.
	Confirm func(ctx context.Context, further *Plan) (verdict string, err error)

	hidden   []mask.Secret
	matcher  *mask.Matcher
	recorded bool
	summary  string // masked
}

// HideStored has every value of the plan's sets masked, shadowed ones too. held
// reports those that the requester's command or call is given.
func (e *Execution) HideStored(held func(name string) bool) {
	for i, entries := range e.Plan.entries {
		stored := mask.Stored(entries)
		for j := range stored {
			winner, given := e.Plan.Layers.Secret(stored[j].Name)
			stored[j].Whole = !given || winner.Set != e.Plan.Layers.Sets[i] || !held(winner.Name)
		}
		e.Hide(stored...)
	}
	for name, value := range e.Typed {
		e.Hide(mask.Secret{Name: name, Value: value.Reveal()})
	}
	if e.Plan.Caller.Tool && e.Manager.Vault.Keys.Unprompted() {
		e.hideOthers()
	}
}

// hideOthers has every other stored secret and replaced value masked, since a tool's result goes straight to a model.
func (e *Execution) hideOthers() {
	// What does not open cannot be masked, and is no reason to refuse the request.
	others, _, _ := e.Manager.Everything(e.Plan.Project)
	others = append(others, e.Manager.Vault.Replaced()...)
	known := make(map[string]bool, len(e.hidden))
	for _, hidden := range e.hidden {
		known[hidden.Value] = true
	}
	e.Hide(slices.DeleteFunc(mask.Whole(mask.Stored(others)), func(other mask.Secret) bool { return other.Plain || known[other.Value] })...)
}

// Hide adds to what is masked.
func (e *Execution) Hide(secrets ...mask.Secret) {
	if len(secrets) > 0 {
		e.hidden, e.matcher = append(e.hidden, secrets...), nil
	}
}

// Hidden returns all that is masked so far.
func (e *Execution) Hidden() []mask.Secret { return e.hidden }

// Matcher returns the matcher of all that is hidden so far.
func (e *Execution) Matcher() *mask.Matcher {
	if e.matcher == nil {
		e.matcher = mask.New(e.hidden)
	}
	return e.matcher
}

// Mask returns text with all that is hidden masked.
func (e *Execution) Mask(text string) string {
	masked, _ := e.Matcher().Mask([]byte(text))
	return string(masked)
}

// Begin is the last moment at which a request can be cancelled with nothing done.
func (e *Execution) Begin() (input Input, err error) {
	if err = e.Context.Err(); err == nil && e.Streams.Begin != nil {
		input, err = e.Streams.Begin()
	}
	if err != nil {
		return input, Cancellation()
	}
	return input, nil
}

// Notice gives the caller lines that hold no value.
func (e *Execution) Notice(lines ...string) {
	for _, line := range lines {
		if e.Streams.OnNotice != nil {
			e.Streams.OnNotice(line)
		}
	}
}

// Record logs that the work has begun, and tells the caller if it cannot.
func (e *Execution) Record(detail string) {
	event := e.Plan.Event()
	event.What, event.Verdict, event.Detail = e.Summary(), e.Verdict, e.Mask(detail)
	e.Log(event)
	e.recorded = true
}

// Summary returns the plan's, masked.
func (e *Execution) Summary() string {
	if e.summary == "" {
		e.summary = e.Mask(e.Plan.Summary)
	}
	return e.summary
}

// Recorded reports whether the work has begun.
func (e *Execution) Recorded() bool { return e.recorded }

// Log adds an event to the audit log, and tells the caller if it cannot.
func (e *Execution) Log(event audit.Event) {
	// A person's own command has heard of it from the vault.
	if err := e.Manager.Vault.Record(event); err != nil && e.Plan.Caller.Agent {
		e.Notice("this use could not be written to the audit log: " + problem.Of(err).What)
	}
}

// Capture stores a newly issued credential.
func (e *Execution) Capture(result *Result, name, value string) error {
	saved, err := e.Manager.Add(sets.Target{Project: e.Plan.Project}, sets.New{Name: name, Value: secret.New(value), MustBeNew: true})
	if err != nil {
		return fmt.Errorf("the work was done, but %s was not stored, and is shown to nobody: %w", name, err)
	}
	result.Saved, result.SavedIn = saved.Added, saved.Set.Name
	result.Note(fmt.Sprintf("captured %s into set %q (not shown)", name, saved.Set.Name))
	result.Note(saved.Notices...)
	return nil
}

// Event returns the plan as a line of the audit log. Its What is not yet masked.
func (p *Plan) Event() audit.Event {
	return audit.Event{
		Who: p.Who(), Action: p.Kind, What: p.Summary, Project: p.Project.Folder,
		Set: strings.Join(p.Layers.SetNames(), ", "), Names: p.Names, Request: p.ID, PID: p.Process.PID,
	}
}
