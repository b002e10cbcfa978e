package command

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/deliver/dotenv"
	"hush/runner/policy"
	"hush/runner/proc"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
)

// draft is all of a plan that does not depend on the person's choices.
type draft struct {
	*Request
	planner *action.Planner
	// forAgent is false for a person's run, even one that needs an approval.
	forAgent bool
	command  policy.Command
	environ  map[string]string // the requester's
	// wanted are the stored values that the command gets in some way.
	wanted deliver.Values
	// kept are the stored names for which the requester's own value wins, and
	// notInEnv those that are wanted but not as variables.
	kept, notInEnv []string
	// real is what [draft.wantedReal] returned.
	real []string
	// allowed is what the sandbox is to leave open.
	allowed []string
	offers  *offers
	// stages are the values of the project's other stages, for a proposal.
	stages func() []*offers
}

func (r *Request) Plan(p *action.Planner) error {
	if err := r.check(); err != nil {
		return err
	}
	if r.isBare(p) {
		return &action.Failure{Outcome: action.Bare}
	}
	d := &draft{Request: r, planner: p, forAgent: p.Caller.Agent && !p.Caller.Person, environ: proc.Variables(r.Environ)}
	maps.Copy(d.environ, r.Env)
	maps.DeleteFunc(d.environ, func(name, _ string) bool { return isOwnVariable(name) })

	var notFound error
	d.command, notFound = policy.Inspect(r.Args, p.Project.Dir, d.environ["PATH"])
	denied := p.Rules.Lists.Check(d.command, d.forAgent || p.Rules.AskEveryone)
	refusal := denied
	if d.standingGrant() != nil {
		refusal = p.Rules.Lists.CheckOwn(d.command)
	}
	if refusal != nil {
		return refusal
	}
	choice := sets.Choice{Inherited: r.OuterStage, Args: r.Args, Getenv: func(name string) string { return d.environ[name] }}
	if err := cmp.Or(p.Select(choice), notFound); err != nil {
		return err
	}
	if err := cmp.Or(d.checkNames(), d.checkPlaceholders(), d.checkSandbox(), d.checkDotenv(), p.Capture(r.Capture)); err != nil {
		return err
	}
	if err := p.Open(); err != nil {
		return err
	}
	d.pickValues()
	d.real = d.wantedReal()
	d.stateCommand()
	d.stages = sync.OnceValue(d.readStages)
	base := p.Plan
	p.Plan = d.with(base, action.Choices{})
	if denied != nil && p.Standing == nil {
		return problem.New(problem.Of(denied).What+", and this run is not stand-ins only: "+d.beyondGrant(p.Plan),
			"run another program, or leave the secret out with {}", problem.Do("--only"))
	}
	return nil
}

// isBare reports a command for which hush has nothing to add.
func (r *Request) isBare(p *action.Planner) bool {
	unbound := len(p.Sets) == 0 && !p.Project.Binding.GivesAny()
	return unbound && (r.Optional && r.Capture == "" || r.Keep != "") || r.Keep == p.Project.Folder
}

func (d *draft) checkNames() error {
	for _, name := range slices.Concat(d.Only, d.named()) {
		if _, renamed := d.As[name]; renamed && !slices.Contains(d.sources(), name) {
			continue
		}
		if _, err := d.planner.Layers.Need(name); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) checkDotenv() error {
	if !d.Dotenv {
		return nil
	}
	return dotenv.Check(d.planner.Project.Dir)
}

// sources returns the stored names that are given under other names.
func (d *draft) sources() []string { return sorted(slices.Collect(maps.Values(d.As))) }

// named returns the names that the request asks for one by one.
func (d *draft) named() []string {
	names := slices.Concat(d.Files, d.sources(), d.Real)
	if d.Stdin != "" {
		names = append(names, d.Stdin)
	}
	return names
}

// checkPlaceholders tells someone who wrote $NAME for a stored value why it will not work.
func (d *draft) checkPlaceholders() error {
	placeholder := func(text string) (found string) {
		os.Expand(text, func(name string) string {
			if _, stored := d.planner.Layers.Secret(name); stored {
				found = name
			}
			return ""
		})
		return found
	}
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		if stored := placeholder(d.Env[name]); stored != "" {
			return problem.New(fmt.Sprintf("$%s in env would be passed as it is, not as its value", stored),
				"give the secret another name with {}", problem.Do("--as", name+"="+stored))
		}
	}
	if d.command.Inline != "" {
		return nil
	}
	for _, argument := range d.Args {
		stored := placeholder(argument)
		if stored == "" {
			continue
		}
		what := fmt.Sprintf("$%s in an argument is passed as it is, since any process can read arguments", stored)
		const next = "the command has it in its environment, or can get it on stdin or in a file; to put a stand-in in an argument, run sh -c '…'"
		if d.planner.Caller.Tool {
			return problem.New(what, next)
		}
		d.planner.Notices = append(d.planner.Notices, what+"; "+next)
		break
	}
	return nil
}

// pickValues decides which stored values the command gets, in whatever form.
func (d *draft) pickValues() {
	p := d.planner
	only, files, sources := sorted(d.Only), sorted(d.Files), d.sources()
	d.offers = newOffers(p, p.Layers, p.Value, d.deliverCommand())
	d.wanted = make(deliver.Values, 0, len(d.offers.values))
	for _, value := range d.offers.values {
		name := value.Name
		if isOwnVariable(name) {
			p.Notices = append(p.Notices, name+" is left out: no command gets a variable that starts with HUSH_")
			continue
		}
		_, replaced := d.As[name]
		inEnv := (len(only) == 0 || has(only, name)) && !slices.Contains(d.Ask, name) && !replaced
		if inEnv && !has(files, name) && d.requesterSets(name) {
			inEnv, d.kept = false, append(d.kept, name)
		}
		switch {
		case inEnv || has(files, name):
			d.wanted = append(d.wanted, value)
		case d.Stdin == name || has(sources, name):
			d.wanted = append(d.wanted, value)
			if !replaced {
				d.notInEnv = append(d.notInEnv, name)
			}
		}
	}
}

func (d *draft) requesterSets(name string) bool {
	_, asked := d.Env[name]
	_, inherited := d.environ[name]
	return asked || inherited && !d.planner.Caller.Tool && !d.Override
}

func (d *draft) deliverCommand() deliver.Command {
	return deliver.Command{Program: d.command.Program, Runtime: d.command.Runtime, Args: d.Args, Dir: d.planner.Project.Dir}
}

// with finishes the plan under the person's choices.
func (d *draft) with(base *action.Plan, choices action.Choices) *action.Plan {
	p := base.Clone()
	p.Choices = choices
	p.With = func(choices action.Choices) *action.Plan { return d.with(base, choices) }
	r := &run{draft: d, forms: d.chooseForms(choices), sandboxed: d.startsSandboxed() != (choices.SwitchSandbox && d.canSandbox())}
	r.planDeliveries()
	p.Names, p.Do = r.names(), r.do
	if !p.Caller.Agent {
		return p
	}
	p.State(d.sandboxTerms(r.sandboxed)...)
	for _, delivery := range r.deliveries {
		p.State(delivery.Terms()...)
	}
	p.State(d.releasedStandIns(r.forms))
	p.Covers = slices.DeleteFunc(slices.Clone(p.Covers), func(cover action.Cover) bool { return p.Terms.Keys(p.Kind, cover.Scope, "") == nil })
	p.Switches = action.Switches{Secrets: r.forms.switches(), NoProposal: d.noProposal()}
	p.Remembered = choices.Forms
	if d.canSandbox() {
		p.Switches.Sandboxed = &r.sandboxed
	}
	switch {
	case choices.Propose && p.Switches.NoProposal == "":
		d.propose(p, choices)
	case len(choices.Forms) == 0 && !choices.SwitchSandbox && d.beyondGrant(p) == "":
		p.Standing = d.standingGrant()
	case d.standingGrant() != nil:
		p.Switches.BeyondGrant = d.beyondGrant(p)
	}
	if p.Switches.NoProposal == "" {
		p.Prepare = func() { d.stages() }
	}
	r.inCaller = p.StandInsOnly() && !p.Caller.Tool && !d.PrivateDotenv
	return p
}

func (d *draft) stateCommand() {
	p := d.planner
	p.Title, p.Covers, p.Nestable = "Run this command with secrets?", d.covers(), len(d.Ask) == 0 && d.Capture == ""
	for _, name := range sorted(d.Ask) {
		p.Prompts = append(p.Prompts, action.Prompt{Name: name, Noun: "value", Fate: "used once, not stored"})
		p.State(terms.Once("it asks for a one-time value"))
	}
	if !p.Caller.Agent {
		return
	}
	if p.Project.Dir != p.Project.Folder {
		p.State(terms.Term{Label: "Folder", Text: p.Project.Dir, Grant: terms.Free})
	}
	p.State(terms.Term{Label: "Command", Text: p.Summary, Tone: terms.Main, Vital: true, Grant: d.wordsRule},
		terms.Term{Label: "Program", Text: d.command.Program, Grant: terms.UnlessWide("program", d.command.Program)})
	p.State(d.environmentTerms()...)
	p.State(terms.Term{Grant: terms.Fixed("kept", d.kept...)}, terms.Term{Grant: d.onlyRule})
	if len(d.kept) > 0 {
		p.State(terms.Warn("the requester's own value replaces the stored one for " + vault.Some(d.kept)))
	}
	if len(d.real) > 0 {
		p.State(terms.Term{Label: "Asks for", Text: "the real " + strings.Join(d.real, ", "), Tone: terms.Warning, Vital: true})
	}
	if d.command.Inline != "" {
		p.State(terms.Warn(fmt.Sprintf("inline code (%s): it can do anything with these values", d.command.Inline)))
	}
	if d.command.CodeIsUnseen() {
		p.State(terms.Once(unseenCode))
	}
}

const unseenCode = "its code comes from standard input, which the card cannot show"
