package command

import (
	"strings"

	"hush/runner/action"
	"hush/runner/proc"
	"hush/runner/sandbox"
	"hush/runner/terms"
	"hush/runner/wire"
)

// wayOut starts the names that a plan exposes besides real values. No secret's name holds a space.
const wayOut = "reach "

func isWayOut(exposed string) bool { return strings.HasPrefix(exposed, wayOut) }

func (d *draft) canSandbox() bool { return d.forAgent && sandbox.Available() == nil }

func (d *draft) startsSandboxed() bool {
	return d.canSandbox() && (d.command.NeedsOutside() == "" || len(d.Allow) > 0)
}

func (d *draft) checkSandbox() (err error) {
	d.allowed, err = sandbox.ResolveAllow(d.Allow, d.planner.Project.Dir, d.planner.Manager.Vault.Home)
	return err
}

func (d *draft) sandboxTerms(sandboxed bool) []terms.Term {
	const everything = wayOut + "outside the sandbox"
	where := terms.Term{Label: "Sandbox", Text: "inside it", Tone: terms.Safe, Spares: everything, Grant: terms.Free}
	if !d.canSandbox() {
		where = terms.Term{Label: "Sandbox", Text: "none", Tone: terms.Quiet, Exposes: everything, Grant: terms.Free}
		// Anyone can claim to be a person. Only where people are asked has one of format 1's grants been theirs.
		if sandbox.Available() == nil && !d.planner.Rules.AskEveryone {
			where.Grant = outsideRule
		}
	} else if !sandboxed {
		where = terms.Term{Label: "Sandbox", Text: "! OUTSIDE it, in reach of hush's key", Tone: terms.Warning, Vital: true, Exposes: everything, Grant: outsideRule}
		if needy := d.command.NeedsOutside(); needy != "" {
			where.Text += ": " + needy + " does not work inside"
		}
	}
	stated := []terms.Term{where}
	for _, allowed := range d.allowed {
		stated = append(stated, terms.Term{Label: "Sandbox", Text: "! it can reach " + allowed, Tone: terms.Warning, Vital: true, Exposes: wayOut + allowed})
	}
	return stated
}

// outsideRule lets no grant for any command at all cover leaving the sandbox.
func outsideRule(scope terms.Scope) []terms.Clause {
	if scope == terms.Wide {
		return nil
	}
	return []terms.Clause{terms.Says("outside the sandbox")}
}

func (r *run) sandboxConfig(e *action.Execution) *sandbox.Config {
	if !r.sandboxed || r.inCaller {
		return nil
	}
	home := e.Manager.Vault.Home
	copies := sandbox.PlaintextCopies(e.Manager, e.Plan.Project)
	return &sandbox.Config{Home: home, SocketDir: wire.Dir(home), Empty: copies, Allow: r.allowed, Environ: proc.Variables(r.Environ)}
}
