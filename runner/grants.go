package runner

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hush/runner/action"
	"hush/runner/action/command"
	"hush/runner/rules"
	"hush/runner/terms"
	"hush/vault/audit"
	"hush/vault/problem"
)

// GrantTime is how long a Timed answer holds.
const GrantTime = 15 * time.Minute

// Granted returns an approval if a grant covers the plan and the key needs no passphrase, or else nil.
func (g *Gate) Granted(plan *Plan) *Approval {
	grants := slices.DeleteFunc(g.Grants(), func(grant rules.Grant) bool { return grant.Project != plan.Project.Folder })
	if len(grants) == 0 {
		return nil
	}
	if plan.Locked {
		// Only the values say for sure what the command would get, so a likely grant is worth a keyring's dialog.
		_, likely := rules.Find(grants, append(plan.Keys(), command.StandInsOnlyKey(plan.Project.Folder)), nil)
		if !likely || g.NeedsPassphrase() {
			return nil
		}
		err := g.unlock(plan)
		if err == nil {
			plan, err = g.replan(plan)
		}
		if err != nil {
			return &Approval{plan: plan, refusal: err}
		}
	}
	if plan.Standing != nil {
		return newApproval(plan, "allowed by grant "+plan.Standing.ID(), nil)
	}
	if sandboxed := plan.Switches.Sandboxed; sandboxed != nil && *sandboxed {
		// A command that the person let out of the sandbox needs that again.
		outside := plan.With(action.Choices{SwitchSandbox: true})
		if grant, found := rules.Find(grants, outside.Keys(), outside.Terms); found {
			return newApproval(outside, "allowed by grant "+grant.ID(), nil)
		}
	}
	if grant, found := rules.Find(grants, plan.Keys(), plan.Terms); found {
		return newApproval(plan, "allowed by grant "+grant.ID(), nil)
	}
	return nil
}

// GrantedNow is [Gate.Granted] for a plan that was made a while ago.
func (g *Gate) GrantedNow(plan *Plan) *Approval {
	fresh, err := g.replan(plan)
	if err != nil {
		return nil
	}
	return g.Granted(fresh)
}

// Within returns an approval for a plan that comes from inside a run, if it gets no
// set, real value or way out of the sandbox that the run lacks. Otherwise it is nil.
func (g *Gate) Within(plan *Plan, outer *Approval) *Approval {
	had := outer.plan
	if !plan.Nestable || plan.Locked {
		return nil
	}
	for _, set := range plan.Layers.Sets {
		if !slices.Contains(had.Layers.SetIDs(), set.ID) {
			return nil
		}
	}
	sameValue := func(name string) bool {
		inner, stored := plan.Layers.Secret(name)
		outer, _ := had.Layers.Secret(name)
		return !stored || outer.Set != nil && inner.Set.ID == outer.Set.ID
	}
	var exposed []string
	if !had.StandInsOnly() {
		exposed = had.Terms.Exposed()
	}
	for _, name := range plan.Terms.Exposed() {
		if !slices.Contains(exposed, name) || !sameValue(name) {
			return nil
		}
	}
	return &Approval{plan: plan, verdict: "allowed within request " + had.ID, approves: func(name string) bool {
		// The term names the stand-in's places.
		inner, shown := plan.Terms.Giving(name), had.Terms.Giving(name)
		return outer.approves(name) && sameValue(name) && (shown.Form == terms.Real || shown.Form == inner.Form && shown.Text == inner.Text)
	}}
}

// Grants returns the grants in force: this process's timed ones, then the stored.
func (g *Gate) Grants() []rules.Grant {
	stored := g.Rules().Grants
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timed = slices.DeleteFunc(g.timed, rules.Grant.Lapsed)
	return slices.Concat(g.timed, stored)
}

// Remember keeps what an answer says beyond its own request: its grants, and what agents get.
func (g *Gate) Remember(approval *Approval, answer Answer) error {
	plan, now := approval.plan, time.Now().Round(0)
	stored := slices.Clone(plan.Proposed)
	if cover, offered := coverOf(plan, answer.Scope); offered && answer.Verdict != Once {
		grant := plan.Grant(cover)
		if hide := g.masker(plan); hide != nil {
			grant.Covers = fmt.Sprintf("%.500s", hide(grant.Covers))
		} else {
			return problem.New("the project's sets do not all open, so the grant could not be kept free of values", "{} says why", problem.Do("doctor"))
		}
		grant.At = now
		if answer.Verdict == Always && !cover.Brief {
			stored = append(stored, grant)
		} else {
			g.keepTimed(grant, answer.Verdict)
		}
	}
	if len(stored) == 0 && len(plan.Remembered) == 0 {
		return nil
	}
	what := "what agents get"
	for i := range stored {
		stored[i].At, stored[i].Stored = now, true
		what = "grant " + stored[0].ID() + " " + stored[0].Covers
	}
	return g.rules.Edit(what, func(r *rules.Rules) error {
		r.Grants = rules.With(r.Grants, stored...)
		setForms(r, plan.Project.Folder, plan.Remembered)
		return nil
	})
}

func (g *Gate) keepTimed(grant rules.Grant, verdict Verdict) {
	if verdict == Timed {
		grant.Until = grant.At.Add(GrantTime)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timed = rules.With(g.timed, grant)
}

func setForms(r *rules.Rules, project string, forms map[string]terms.Form) {
	if len(forms) == 0 {
		return
	}
	if r.AgentsGet == nil {
		r.AgentsGet = map[string]map[string]terms.Form{}
	}
	if r.AgentsGet[project] == nil {
		r.AgentsGet[project] = map[string]terms.Form{}
	}
	maps.Copy(r.AgentsGet[project], forms)
}

// Revoke ends the grant with this id, or with "all" every grant that this process knows.
func (g *Gate) Revoke(id string) (revoked []rules.Grant, err error) {
	matches := func(grant rules.Grant) bool { return id == "all" || grant.ID() == id }
	revoked = slices.DeleteFunc(g.Grants(), func(grant rules.Grant) bool { return !matches(grant) })
	if len(revoked) == 0 && id != "all" {
		return nil, problem.New(fmt.Sprintf("no grant has the id %.20q", id), "{} lists the grants", problem.Do("policy"))
	}
	g.mu.Lock()
	g.timed = slices.DeleteFunc(g.timed, matches)
	g.mu.Unlock()
	if slices.ContainsFunc(revoked, func(grant rules.Grant) bool { return grant.Stored }) {
		return revoked, g.rules.Edit("revoke "+id, func(r *rules.Rules) error {
			r.Grants = slices.DeleteFunc(r.Grants, matches)
			return nil
		})
	}
	if len(revoked) > 0 {
		_ = g.sets.Vault.Record(audit.Event{Action: "policy", What: "revoke " + id})
	}
	return revoked, nil
}
