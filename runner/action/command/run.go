package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hush/runner/action"
	"hush/runner/action/use"
	"hush/runner/deliver"
	"hush/runner/deliver/variable"
	"hush/runner/nested"
	"hush/runner/policy"
	"hush/runner/proc"
	"hush/runner/terms"
	"hush/scan/mask"
	"hush/vault"
	"hush/vault/secret"
	"hush/vault/varname"
)

// run is a command's plan under one set of choices.
type run struct {
	*draft
	forms     forms
	sandboxed bool
	// inCaller is true if the command is to run in its caller's process tree, and not hush's.
	inCaller   bool
	variables  variable.Values
	deliveries []deliver.Delivery
}

func (r *run) planDeliveries() {
	setting := Setting{Request: r.Request, Command: r.deliverCommand(), requesters: restore{slices.Concat(r.kept, r.notInEnv), r.environ}}
	for _, name := range r.kept {
		// A client has only the requester's value to go by. That of a key is not hush's to pass on.
		if value, _ := r.offers.values.Get(name); varname.Redirects(name) && r.forms.find(name) == nil {
			value.Text, value.Callers = secret.New(r.environ[name]), true
			setting.kept = append(setting.kept, value)
		}
	}
	var standIns []deliver.Delivery
	replaced := map[string]bool{}
	for _, g := range r.forms {
		if g.form == terms.StandIn && !replaced[g.Name] {
			standIns = append(standIns, g.standIn)
			for _, name := range g.standIn.Secrets() {
				replaced[name] = true
			}
		}
	}
	r.variables, setting.Values = make(variable.Values, 0, len(r.forms)), make(deliver.Values, 0, len(r.forms))
	for _, g := range r.forms {
		if !replaced[g.Name] {
			r.variables = append(r.variables, r.describe(g))
		}
		if _, renamed := r.As[g.Name]; g.form != terms.Nothing && !renamed && !slices.Contains(r.notInEnv, g.Name) {
			setting.Values = append(setting.Values, g.Value)
		}
	}
	for name, stored := range r.As {
		if g := r.forms.find(stored); g != nil && g.form != terms.Nothing {
			alias := g.Value
			alias.Name = name
			setting.Values = append(setting.Values, alias)
		}
	}
	if len(r.As) > 0 {
		slices.SortFunc(setting.Values, func(a, b deliver.Value) int { return cmp.Compare(a.Name, b.Name) })
	}
	r.deliveries = append([]deliver.Delivery{r.variables}, standIns...)
	for _, plan := range Deliveries {
		if delivery := plan(setting); delivery != nil {
			r.deliveries = append(r.deliveries, delivery)
		}
	}
}

func (r *run) describe(g given) variable.Given {
	described := variable.Given{Value: g.Value, Form: g.form}
	if !r.planner.Caller.Agent {
		return described
	}
	if len(r.planner.Layers.Sets) > 1 {
		described.How = "from " + g.Set
	}
	if g.form == terms.Real && g.unfit != "" {
		described.Detail = strings.TrimPrefix(described.How+"; no stand-in: "+g.unfit, "; ")
		if g.standIn != nil {
			described.How = described.Detail
		}
	}
	return described
}

// names returns what the command is given in some form.
func (r *run) names() []string {
	names := make([]string, 0, len(r.forms)+len(r.Ask))
	for _, g := range r.forms {
		if g.form != terms.Nothing {
			names = append(names, g.Name)
		}
	}
	return append(names, sorted(r.Ask)...)
}

func (r *run) do(e *action.Execution) (result action.Result, err error) {
	guard := proc.NewGuard()
	if r.forms.include(terms.StandIn) {
		guard.Prepare()
	}
	defer func() { _ = guard.Release() }() // a command that has started releases it, and tells of a failure
	prepared, err := r.prepare(e, guard)
	defer func() { _, _ = prepared.End() }() // for an early return, whose own error matters more
	if err != nil {
		return result, err
	}
	launch, injected := r.launch(e, prepared)
	input, err := e.Begin()
	if err != nil {
		return result, err
	}
	if prepared.Stdin != nil {
		input.Stdin = prepared.Stdin
	}
	began := time.Now()
	if r.inCaller && e.Streams.Launch != nil {
		e.Record(r.detail())
		result, err = e.Streams.Launch(e.Context, launch)
	} else {
		started := process{Request: r.Request, launch: launch, input: input, prepared: prepared, sandbox: r.sandboxConfig(e)}
		started.endGroup = r.forAgent && !r.inCaller
		result, err = started.run(e, func() { e.Record(r.detail()) })
	}
	notes, endErr := prepared.End()
	result.Injected = injected
	if hasFailed(result) && len(notes) == 0 {
		notes = prepared.Hints()
	}
	if err == nil {
		result.Notes = append(result.Notes, r.explain(e, result, notes)...)
	}
	if r.forAgent && e.Recorded() && len(r.forms.names(terms.Real))+len(r.Ask) > 0 {
		result.Note(searchWritten(e, began)...)
	}
	return result, cmp.Or(err, endErr)
}

// prepare starts the deliveries. Its run is to be ended even if it fails.
func (r *run) prepare(e *action.Execution, guard *proc.Guard) (*deliver.Run, error) {
	environ := make(map[string]string, len(r.environ)+len(r.forms))
	maps.Copy(environ, r.environ)
	prepared := deliver.NewRun(environ, guard)
	real := r.forms.names(terms.Real)
	prepared.Own, prepared.StandInsOnly = e.Own, r.inCaller
	prepared.Redact = r.forms.redactLogins
	prepared.Unheld = func() (secrets []mask.Secret) {
		for _, value := range r.offers.values {
			if r.offers.isSecret(value) && !has(real, value.Name) {
				secrets = append(secrets, mask.Secret{Name: value.Name, Value: value.Text.Reveal()})
			}
		}
		return secrets
	}
	prepared.Use = func(ctx context.Context, u deliver.Use) error { return r.allowUse(ctx, e, u) }
	r.tellOfValues(e)
	if r.forAgent {
		e.Hide(mask.Inherited(r.Environ)...)
	}
	// The caller's own process tree gets what the caller could print for itself.
	if !r.inCaller {
		e.HideStored(func(name string) bool { return has(real, name) })
	}
	if !r.forms.include(terms.StandIn) {
		e.Matcher() // no delivery will add to it, so it can be prepared meanwhile
	}
	if err := r.makeUp(e); err != nil {
		return prepared, err
	}
	for _, delivery := range r.deliveries {
		if err := delivery.Start(prepared); err != nil {
			return prepared, err
		}
		// What the person typed wins, and later deliveries pass it on.
		for name, value := range e.Typed {
			prepared.Setenv(name, value.Reveal())
		}
	}
	if !r.inCaller {
		e.Hide(prepared.Hidden()...)
	}
	return prepared, nil
}

func (r *run) makeUp(e *action.Execution) error {
	for i, g := range r.variables {
		if g.Form != terms.MadeUp {
			continue
		}
		id, err := e.Manager.Vault.Keys.Identity()
		if err != nil {
			return err
		}
		text, err := madeUp(id, e.Plan.Project.Folder, g.Value)
		if err != nil {
			return err
		}
		r.variables[i].Text = secret.New(text)
	}
	return nil
}

// launch returns the command as it is to start, and counts the names that it is given.
func (r *run) launch(e *action.Execution, prepared *deliver.Run) (launch action.Launch, injected int) {
	env := prepared.Env()
	if e.Plan.Caller.Tool {
		env["PWD"] = e.Plan.Project.Dir
	}
	// A hush that the command starts must know that it too is in an agent's hands.
	if _, marked := policy.DetectAgent(func(name string) string { return env[name] }, true); r.forAgent && !marked {
		env["AI_AGENT"] = "agent"
	}
	oversized := proc.Oversized(r.Args, env, r.environ)
	for _, name := range oversized {
		delete(env, name)
	}
	if len(oversized) > 0 {
		// This is said before the command starts, and a notice is only text.
		how := "--file " + oversized[0]
		if e.Plan.Caller.Tool {
			how = `the argument "files"`
		}
		e.Notice(fmt.Sprintf("too large for the environment, and skipped: %s; pass it as a file with %s", vault.Some(oversized), how))
	}
	launch = action.Launch{Program: cmp.Or(prepared.Program, r.command.Program), Env: proc.Environ(env)}
	launch.Outer = nested.Choice{Project: e.Plan.Project.Folder, Sets: e.Plan.Sets, Stage: cmp.Or(e.Plan.Stage, r.OuterStage), Picked: e.Plan.Layers.Stage}
	return launch, len(e.Plan.Names) + len(r.As) - len(oversized)
}

// allowUse decides on one use of a stand-in, and logs it.
func (r *run) allowUse(ctx context.Context, e *action.Execution, u deliver.Use) (err error) {
	further, verdict := use.Plan(e.Plan, u, r.forms.redactLogins), e.Verdict
	// A card that approved the command showed the stand-in's places, but no other.
	g := r.forms.find(u.Secret.Name)
	shown := g != nil && e.Approved(g.Name) && u.Place.Field == "" && !u.Unlisted
	if e.Plan.Caller.Agent && !shown {
		if verdict, err = e.Confirm(ctx, further); err != nil {
			return err
		}
	}
	event := further.Event()
	event.Verdict, event.Detail = verdict, u.Request
	e.Log(event)
	return nil
}

// redactLogins names the secrets that go with a stand-in's own, such as a host or a
// user's name that is stored as one, where text about a place would show them.
func (f forms) redactLogins(text string) string {
	for _, g := range f {
		// The command chooses part of the text, so matching a password in it would let it guess.
		if g.standIn != nil && g.form != terms.Plain && !varname.Credential(g.Name) && len(g.standIn.Secrets()) > 1 {
			text = strings.ReplaceAll(text, g.Text.Reveal(), "$"+g.Name)
		}
	}
	return text
}

func (r *run) detail() string {
	var parts []string
	for _, form := range []terms.Form{terms.StandIn, terms.MadeUp} {
		if names := r.forms.names(form); len(names) > 0 {
			parts = append(parts, string(form)+": "+vault.Some(names))
		}
	}
	if r.sandboxed && !r.inCaller {
		parts = append(parts, "in the sandbox")
	}
	return strings.Join(parts, "; ")
}
