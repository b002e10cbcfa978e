package runner

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"hush/runner/policy"
	"hush/runner/proxy"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/varname"
)

// Inside is set in every command's environment.
const Inside = "INSIDE_HUSH"

func (g *Gate) planRun(plan *Plan) error {
	run, caller := plan.Request.Run, plan.Request.Caller
	if err := run.check(); err != nil {
		return err
	}
	plan.readEnvironment()
	rules := g.Rules()
	if rules.Problem != "" {
		plan.Notices = append(plan.Notices, rules.Problem)
	}
	var notFound error
	plan.Command, notFound = policy.Inspect(run.Args, plan.Project.Dir, plan.environ["PATH"])
	if err := cmp.Or(rules.Lists.Check(plan.Command, caller.Agent), g.resolve(plan), notFound); err != nil {
		return err
	}
	if err := cmp.Or(plan.pickGifts(), plan.pickPrompts(), g.planCapture(plan, run.Capture)); err != nil {
		return err
	}
	if plan.Command.Inline != "" {
		plan.warn("inline code (%s): it can do anything with these values", plan.Command.Inline)
	}
	plan.explainPlaceholders()
	if caller.Agent || run.StandIns {
		plan.offerStandIns(rules.StandIns[plan.Project.Folder])
	}
	return nil
}

func (r *Run) check() error {
	if len(r.Args) == 0 || r.Args[0] == "" {
		return problem.New("no command was given", "name one, as in `hush run -- npm test`")
	}
	for _, text := range slices.Concat(r.Args, slices.Collect(maps.Values(r.Env))) {
		if strings.Contains(text, "\x00") {
			return problem.New("an argument holds a NUL byte, which no command can take", "pass such data in a file")
		}
	}
	for name := range r.Env {
		if !varname.Valid(name) {
			return problem.New("env holds a name that is not a variable's", "use letters, digits and _")
		}
	}
	return nil
}

// Scrub returns an environment less hush's own variables, which can hold the key.
func Scrub(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), isOwnVariable)
}

func isOwnVariable(name string) bool { return strings.HasPrefix(name, "HUSH_") }

// readEnvironment takes the requester's environment, and picks out what steers the command.
func (p *Plan) readEnvironment() {
	run := p.Request.Run
	p.environ = make(map[string]string, len(run.Environ)+len(run.Env))
	for _, variable := range run.Environ {
		if name, value, ok := strings.Cut(variable, "="); ok {
			p.environ[name] = value
		}
	}
	maps.Copy(p.environ, run.Env)
	maps.DeleteFunc(p.environ, func(name, _ string) bool { return isOwnVariable(name) })
	if !p.Request.Caller.Agent {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(p.environ)) {
		value := p.environ[name]
		if _, asked := run.Env[name]; asked || varname.Steers(name) {
			p.steering = append(p.steering, name+"="+value)
			if own, set := os.LookupEnv(name); asked || !set || own != value {
				p.Environment = append(p.Environment, name+"="+withoutLogin(value))
			}
		}
	}
}

// withoutLogin hides the password in a URL, such as a proxy's.
func withoutLogin(text string) string {
	if parsed, err := url.Parse(text); err == nil && parsed.User != nil {
		return parsed.Redacted()
	}
	return text
}

func (p *Plan) pickGifts() error {
	run := p.Request.Run
	named := slices.Concat(run.Only, run.Files)
	if run.Stdin != "" {
		named = append(named, run.Stdin)
	}
	for _, name := range named {
		if _, err := p.Layers.Need(name); err != nil {
			return err
		}
	}
	only, files := setOf(run.Only), setOf(run.Files)
	p.Gives = make([]Gift, 0, len(p.Layers.Secrets))
	for _, secret := range p.Layers.Secrets {
		gift := Gift{Name: secret.Name, Set: secret.Set.Name, Plain: secret.Plain, Hosts: secret.Hosts}
		gift.OnStdin, gift.AsFile = run.Stdin == secret.Name, files[secret.Name]
		gift.InEnv = !gift.AsFile && (len(only) == 0 || only[secret.Name]) && !slices.Contains(run.Ask, secret.Name)
		switch {
		case isOwnVariable(secret.Name):
			p.Notices = append(p.Notices, secret.Name+" is left out: no command gets a variable that starts with HUSH_")
			continue
		case gift.InEnv && p.requesterSets(secret.Name):
			gift.InEnv, p.kept = false, append(p.kept, secret.Name)
		}
		if gift.InEnv || gift.OnStdin || gift.AsFile {
			p.Gives = append(p.Gives, gift)
		}
	}
	if len(p.kept) > 0 {
		p.warn("the requester's own value replaces the stored one for %s", vault.Some(p.kept))
	}
	return nil
}

func (p *Plan) requesterSets(name string) bool {
	_, asked := p.Request.Run.Env[name]
	_, inherited := p.environ[name]
	return asked || inherited && !p.Request.Caller.Tool && !p.Request.Run.Override
}

func (p *Plan) pickPrompts() error {
	names := distinct(p.Request.Run.Ask)
	if len(names) > maxPrompts {
		return problem.New(fmt.Sprintf("a request can ask for at most %d values", maxPrompts), "store the others with `hush add`")
	}
	for _, name := range names {
		if err := vault.CheckName(name); err != nil {
			return err
		}
		if isOwnVariable(name) {
			return problem.New("cannot ask for "+name+": no command gets a variable that starts with HUSH_", "pick another name")
		}
		p.Prompts, p.OnceOnly = append(p.Prompts, Prompt{Name: name}), "it asks for a one-time value"
	}
	return nil
}

// explainPlaceholders tells someone who wrote $NAME in an argument why it will not work.
func (p *Plan) explainPlaceholders() {
	if p.Command.Inline != "" {
		return
	}
	for _, argument := range p.Request.Run.Args {
		named := ""
		os.Expand(argument, func(name string) string {
			if _, stored := p.Layers.Secret(name); stored {
				named = name
			}
			return ""
		})
		if named != "" {
			p.Notices = append(p.Notices, fmt.Sprintf("$%s in an argument is passed as it is, since any process can read arguments; "+
				"the command has it in its environment, or can get it on stdin or in a file", named))
			return
		}
	}
}

func (p *Plan) offerStandIns(remembered []string) {
	offered := false
	for i := range p.Gives {
		gift := &p.Gives[i]
		switch {
		case gift.Plain:
			gift.NoStandIn = "it is a plain value"
		case gift.OnStdin || gift.AsFile:
			gift.NoStandIn = "it is not passed in the environment"
		default:
			gift.NoStandIn = proxy.Unfit(proxy.Secret{Name: gift.Name, Hosts: gift.Hosts})
		}
		wanted := p.Request.Run.StandIns || slices.Contains(remembered, gift.Name)
		gift.StandIn, offered = wanted && gift.NoStandIn == "", offered || gift.NoStandIn == ""
	}
	if offered {
		p.NoProxy = proxy.UnfitProgram(p.Command.Program, func(name string) (string, error) {
			found, err := policy.Inspect([]string{name}, p.Project.Dir, p.environ["PATH"])
			return found.Program, err
		})
	}
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
