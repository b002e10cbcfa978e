package runner

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hush/runner/policy"
	"hush/vault/audit"
	"hush/vault/problem"
)

// GrantTime is how long a Timed answer holds.
const GrantTime = 15 * time.Minute

// maxPrefix bounds the words or path segments that a widened grant fixes.
const maxPrefix = 32

// Scope is how much a grant covers.
type Scope int

const (
	// Exact is the command or call as shown.
	Exact Scope = iota
	// Prefix is any command, or path, that starts the same way.
	Prefix
	// Wide is any allowed command in the project, or any path on the origin. It
	// ends when the window closes, if not before.
	Wide
)

// Grant is a standing approval.
type Grant struct {
	// Key is a hash of all that the grant covers; its start is the grant's id.
	Key string `json:"key"`
	// Covers says the same for a person, masked.
	Covers  string    `json:"covers"`
	Project string    `json:"project"`
	Sets    []string  `json:"sets"`
	At      time.Time `json:"at"`
	// Stored is true for a grant that outlives the window. Another ends at
	// Until or, if that is zero, with the window.
	Stored bool      `json:"stored"`
	Until  time.Time `json:"until,omitzero"`
}

// ID returns the short name by which the grant is revoked.
func (g Grant) ID() string { return fmt.Sprintf("%.8s", g.Key) }

// Lapsed goes by the wall clock, which unlike the monotonic one runs on while a laptop sleeps.
func (g Grant) Lapsed() bool { return !g.Until.IsZero() && time.Now().Round(0).After(g.Until) }

func (a Answer) lasts() string {
	switch {
	case a.Verdict == Timed:
		return "for " + string(Timed)
	case a.Verdict == Always && a.Scope == Wide:
		return "until the window closes"
	}
	return string(a.Verdict)
}

// Scopes returns what a grant from this plan could cover, narrowest first. It is empty if none can.
func (p *Plan) Scopes() []Scope {
	switch {
	case p.OnceOnly != "":
		return nil
	case p.Command.Inline != "":
		return []Scope{Exact}
	case p.Kind == Command && (p.Command.Prefix == nil || len(p.Command.Prefix) > maxPrefix), p.Kind == HTTP && len(p.prefix()) > maxPrefix:
		return []Scope{Exact, Wide}
	}
	return []Scope{Exact, Prefix, Wide}
}

// Covers says what a grant of this scope covers, as in "gh pr *".
func (p *Plan) Covers(scope Scope) string {
	switch {
	case p.Kind == HTTP && scope == Exact:
		return p.Call.Method + " " + p.Call.Origin + p.Call.Path
	case p.Kind == HTTP && scope == Prefix:
		return p.Call.Method + " " + p.Call.Origin + strings.Join(p.prefix(), "/") + "/*"
	case p.Kind == HTTP:
		return p.Call.Method + " " + p.Call.Origin + "/*"
	case scope == Prefix:
		return policy.Quote(p.prefix()) + " *"
	case scope == Wide:
		return "any allowed command"
	}
	return p.Summary()
}

// words are a command's arguments, or a path's segments.
func (p *Plan) words() []string {
	if p.Kind == HTTP {
		return strings.Split(p.Call.Path, "/")
	}
	return p.Request.Run.Args
}

func (p *Plan) prefix() []string {
	if words := p.words(); p.Kind == HTTP {
		return words[:len(words)-1]
	}
	return p.Command.Prefix
}

// key hashes what a grant covers. Every part is quoted, so no two lists collide.
func (p *Plan) key(scope Scope, words, only, standIns []string) string {
	hash := sha256.New()
	part := func(label string, texts ...string) { fmt.Fprintf(hash, "%s %q\n", label, texts) }
	part(fmt.Sprint("hush/1 grant ", p.Kind, " ", scope), p.Project.Folder)
	part("sets", p.setIDs()...)
	part("words", words...)
	if p.Kind == HTTP {
		part("call", p.Call.Method, p.Call.Origin)
		for _, use := range p.Call.Uses {
			part("use", use.Name, use.Place)
		}
		return hex.EncodeToString(hash.Sum(nil))
	}
	run := p.Request.Run
	part("environment", p.steering...)
	part("kept", p.kept...)
	part("only", distinct(only)...)
	if scope != Wide {
		part("program", p.Command.Program)
		part("stdin", run.Stdin)
		part("files", distinct(run.Files)...)
	} else {
		// Stdin and files are free to vary, but only among the names that the card listed.
		part("beyond", slices.DeleteFunc(distinct(append([]string{run.Stdin}, run.Files...)), func(name string) bool {
			return name == "" || (len(only) == 0 || slices.Contains(only, name)) && !slices.Contains(p.kept, name)
		})...)
	}
	for _, name := range standIns {
		part("stand-in", name)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (p *Plan) standIns() (names []string) {
	for _, gift := range p.Gives {
		if gift.StandIn {
			names = append(names, gift.Name)
		}
	}
	return names
}

func (p *Plan) only() []string {
	if p.Kind == Command {
		return p.Request.Run.Only
	}
	return nil
}

// keys returns the key of every grant that would cover the plan.
func (p *Plan) keys() (keys []string) {
	if p.OnceOnly != "" {
		return nil
	}
	// A grant for all of a set's names also covers a request for some of them,
	// and a grant for the real values covers stand-ins.
	for _, only := range [][]string{p.only(), nil} {
		keys = append(keys, p.keysFor(only, nil)...)
		if standIns := p.standIns(); standIns != nil {
			keys = append(keys, p.keysFor(only, standIns)...)
		}
	}
	return keys
}

func (p *Plan) keysFor(only, standIns []string) []string {
	words := p.words()
	keys := []string{p.key(Exact, words, only, standIns)}
	if p.Command.Inline != "" {
		return keys
	}
	keys = append(keys, p.key(Wide, nil, only, standIns))
	for n := 1; n <= min(len(words), maxPrefix); n++ {
		if p.Kind == HTTP && n < len(words) || p.Kind == Command && p.Command.Within(words[:n]) {
			keys = append(keys, p.key(Prefix, words[:n], only, standIns))
		}
	}
	return keys
}

// Granted returns an approval if a grant covers the plan and the key is at hand, or else nil.
func (g *Gate) Granted(plan *Plan) *Approval {
	grants := g.Grants()
	if len(grants) == 0 {
		return nil
	}
	keys := plan.keys()
	i := slices.IndexFunc(grants, func(grant Grant) bool { return slices.Contains(keys, grant.Key) })
	if i < 0 || !g.sets.Vault.Keys.Unlocked() {
		return nil
	}
	return &Approval{plan: plan, verdict: "allowed by grant " + grants[i].ID()}
}

// Grants returns the grants in force: this process's timed ones, then the stored.
func (g *Gate) Grants() []Grant {
	stored := g.Rules().Grants
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timed = slices.DeleteFunc(g.timed, Grant.Lapsed)
	return slices.Concat(g.timed, stored)
}

// Remember keeps what an answer says beyond its own request: its grant, and its stand-in switches.
func (g *Gate) Remember(approval *Approval, answer Answer) (err error) {
	plan := approval.plan
	for _, name := range slices.Sorted(maps.Keys(answer.StandIns)) {
		if slices.ContainsFunc(plan.Gives, func(gift Gift) bool { return gift.Name == name && gift.NoStandIn == "" }) {
			err = errors.Join(err, g.SetStandIn(plan.Project.Folder, name, answer.StandIns[name]))
		}
	}
	if answer.Verdict == Once {
		return err
	}
	masking := &use{gate: g, plan: plan}
	if err := masking.openForMasking(); err != nil {
		return err
	}
	words := [...][]string{Exact: plan.words(), Prefix: plan.prefix(), Wide: nil}[answer.Scope]
	grant := Grant{
		Key: plan.key(answer.Scope, words, plan.only(), plan.standIns()), Covers: fmt.Sprintf("%.500s", masking.maskText(plan.Covers(answer.Scope))),
		Project: plan.Project.Folder, Sets: plan.Layers.SetNames(), At: time.Now().Round(0),
		Stored: answer.Verdict == Always && answer.Scope != Wide,
	}
	if grant.Stored {
		return errors.Join(err, g.editRules("grant "+grant.ID()+" "+grant.Covers, func(rules *Rules) error {
			rules.Grants = append(without(rules.Grants, grant.Key), grant)
			return nil
		}))
	}
	if answer.Verdict == Timed {
		grant.Until = grant.At.Add(GrantTime)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timed = append(without(g.timed, grant.Key), grant)
	return err
}

// Revoke ends the grant with this id, or with "all" every grant that this process knows.
func (g *Gate) Revoke(id string) (revoked []Grant, err error) {
	matches := func(grant Grant) bool { return id == "all" || grant.ID() == id }
	revoked = slices.DeleteFunc(g.Grants(), func(grant Grant) bool { return !matches(grant) })
	if len(revoked) == 0 && id != "all" {
		return nil, problem.New(fmt.Sprintf("no grant has the id %.20q", id), "`hush policy` lists the stored grants, and the window the timed ones")
	}
	g.mu.Lock()
	g.timed = slices.DeleteFunc(g.timed, matches)
	g.mu.Unlock()
	if slices.ContainsFunc(revoked, func(grant Grant) bool { return grant.Stored }) {
		return revoked, g.editRules("revoke "+id, func(rules *Rules) error {
			rules.Grants = slices.DeleteFunc(rules.Grants, matches)
			return nil
		})
	}
	if len(revoked) > 0 {
		g.sets.Vault.Record(audit.Event{Action: "policy", What: "revoke " + id})
	}
	return revoked, nil
}

func without(grants []Grant, key string) []Grant {
	return slices.DeleteFunc(grants, func(grant Grant) bool { return grant.Key == key })
}
