// Package secrets is the window's Secrets pane.
package secrets

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"hush/runner/action"
	"hush/sets"
	"hush/ui/activity"
	"hush/ui/app"
	"hush/ui/importer"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/reveal"
	"hush/ui/team"
	"hush/vault"
	"hush/vault/secret"
)

const paneNumber = 1

// Findings is what a check of the project found, as "file:line" by variable.
type Findings struct {
	Missing map[string][]string // names that the code needs and the vault lacks
	Leaks   map[string][]string // secrets whose value lies in a file
}

// ShowFindings marks missing and leaked names in the Secrets pane.
func (p *Pane) ShowFindings(findings Findings) {
	p.findings = findings
	p.list()
}

// secretRow is a secret or, with no set, a name that the code needs or that waits for an answer.
type secretRow = *sets.Layered

func rowID(set *vault.Set, name string) string {
	if set == nil {
		return name
	}
	return name + " " + set.Name
}

// Pane lists the secrets of a project, of a set or of all sets.
type Pane struct {
	kit.List[secretRow]
	app      *app.App
	shell    *kit.Shell
	revealer *reveal.Revealer
	team     *team.Dialogs
	importer *importer.Dialogs
	recent   *activity.Recent

	scope           app.Scope
	view            app.View        // of the scope's project; for sets, of this one
	layers          sets.Layers     // of scope; for all sets, a name can repeat
	offered         bool            // the secrets that look like settings have been counted
	agentsGet       []action.Switch // by name
	agentsGetReader *kit.Reader
	findings        Findings
	waiting         map[string]*vault.Set // the set in which a name waits for an answer
}

// New returns the pane.
func New(a *app.App, revealer *reveal.Revealer) *Pane {
	p := &Pane{app: a, shell: a.Shell, revealer: revealer, team: team.New(a, revealer), importer: importer.New(a), recent: activity.Follow(a)}
	p.ID = func(row secretRow) string { return rowID(row.Set, row.Name) }
	p.Row = p.row
	p.agentsGetReader = a.Shell.NewReader(p.readAgentsGet)
	a.ShowSecrets = p.show
	a.OnChange(p.fill)
	a.OnChange(p.offerPlain)
	p.fill()
	p.offerPlain()
	return p
}

func (p *Pane) show(scope app.Scope) {
	p.scope = scope
	p.Filter("")
	p.fill()
	p.shell.Focus(paneNumber)
}

func (p *Pane) atHome() bool { return p.scope == app.Scope{} }

// resolve returns what the scope holds. A scope that is gone gives way to this project.
func (p *Pane) resolve() sets.Layers {
	now := &p.app.Now
	p.view = now.View
	if p.scope.AllSets {
		all := sets.Layers{Sets: now.All}
		for _, set := range now.All {
			all.Secrets = append(all.Secrets, sets.Layer([]*vault.Set{set}).Secrets...)
		}
		return all
	}
	if set := now.ByID[p.scope.SetID]; set != nil {
		return sets.Layer([]*vault.Set{set})
	}
	if at := slices.IndexFunc(now.Bindings, func(binding sets.Binding) bool { return binding.Folder == p.scope.Folder }); at >= 0 {
		p.view = now.ViewOf(now.Bindings[at])
	} else if p.scope.Folder != "" {
		p.scope = app.Scope{}
	}
	if stage, ok := p.view.Stage(p.scope.Stage); ok && stage.Err == nil {
		return stage.Gives
	}
	p.scope = app.Scope{Folder: p.scope.Folder}
	return p.view.Gives
}

// target returns the set for a new secret, or nil for the project's own.
func (p *Pane) target() *vault.Set {
	candidates := p.layers.Sets
	if stage, ok := p.view.Stage(p.scope.Stage); ok {
		candidates = stage.Sets
	} else if p.scope.Folder != "" {
		candidates = p.app.Now.Bound(p.view.Project.Binding)
	}
	if p.atHome() || p.scope.AllSets || len(candidates) == 0 {
		return nil
	}
	return candidates[len(candidates)-1]
}

func (p *Pane) fill() {
	p.layers = p.resolve()
	p.agentsGetReader.Run()
	p.list()
}

func (p *Pane) list() {
	shown, rows := p.layers.Sets, []secretRow(nil)
	p.waiting = waitingNames(slices.DeleteFunc(slices.Clone(shown), p.app.Now.Outsider))
	for name, set := range p.waiting {
		if _, listed := set.Secret(name); !listed {
			rows = append(rows, &sets.Layered{Secret: vault.Secret{Name: name}})
		}
	}
	for name := range p.findings.Missing {
		if _, listed := p.layers.Secret(name); p.atHome() && !listed && p.waiting[name] == nil {
			rows = append(rows, &sets.Layered{Secret: vault.Secret{Name: name}})
		}
	}
	for i := range p.layers.Secrets {
		rows = append(rows, &p.layers.Secrets[i])
	}
	slices.SortStableFunc(rows, func(a, b secretRow) int { return cmp.Compare(a.Name, b.Name) })
	p.Empty = "No secrets yet. Press n to add one, or i to import a file."
	if len(shown) == 0 && len(p.app.Now.All) > 0 {
		p.Empty = "No set in use. Press 2 to pick one, n to add, or i to import."
	}
	p.Set(rows)
}

func waitingNames(shown []*vault.Set) map[string]*vault.Set {
	waiting := map[string]*vault.Set{}
	for _, set := range shown {
		for _, conflict := range set.Conflicts {
			waiting[conflict.Name] = set
		}
		for _, held := range set.Held {
			waiting[held.Name] = set
		}
	}
	delete(waiting, "") // those of a set as a whole
	return waiting
}

// question returns, in a word, what a name waits for.
func question(set *vault.Set, name string) string {
	if slices.ContainsFunc(set.Conflicts, func(conflict vault.Conflict) bool { return conflict.Name == name }) {
		return "conflict"
	}
	return "review"
}

func (p *Pane) Title() (name, badge string) {
	switch set := p.app.Now.ByID[p.scope.SetID]; {
	case p.scope.AllSets:
		badge = "all sets"
	case set != nil:
		badge = "set " + set.Name
	case p.scope.Stage != "":
		badge = phrase.If(p.scope.Folder != "", kit.CutStart(filepath.Base(p.scope.Folder), 12)+", ") + "stage " + p.scope.Stage
	case p.scope.Folder != "":
		badge = kit.CutStart(phrase.Tilde(p.scope.Folder), 20)
	}
	return "Secrets", kit.Accent.Of(badge)
}

func (p *Pane) row(row secretRow, width int) string {
	return p.nameAndState(row, width-2) + " " + p.formGlyph(row.Name)
}

func (p *Pane) nameAndState(row secretRow, width int) string {
	if set := p.waiting[row.Name]; set != nil {
		return kit.Spread(kit.Plain.Of(row.Name), kit.Bad.Of(question(set, row.Name)+"    !"), width)
	}
	if row.Set == nil {
		return kit.Spread(kit.Bad.Of(row.Name), kit.Bad.Of("missing    !"), width)
	}
	where, mark := kit.Dim.Of(row.Set.Name), kit.Dim.Of(fmt.Sprintf("%4s", phrase.Age(row.At)))
	switch {
	case len(p.findings.Leaks[row.Name]) > 0:
		where, mark = kit.Bad.Of("leaked"), kit.Bad.Of("   !")
	case row.Rotate != "":
		where, mark = kit.Bad.Of("rotate"), kit.Bad.Of("   !")
	case row.Empty():
		where = kit.Waiting.Of("empty")
	case p.scope.SetID != "":
		where = kit.Dim.Of(app.Kind(row.Plain))
	}
	// The name matters most, so the set's column gives way to it.
	room := min(width-len(row.Name)-6, width/2)
	if room < 6 {
		return kit.Spread(kit.Plain.Of(row.Name), mark, width)
	}
	return kit.Spread(kit.Plain.Of(row.Name), kit.Cut(where, room)+" "+mark, width)
}

// answer returns the way to settle a name that waits.
func (p *Pane) answer(row secretRow) (fix kit.Choice, waits bool) {
	if row == nil || p.waiting[row.Name] == nil {
		return fix, false
	}
	return p.team.Questions(p.waiting[row.Name], func(name string) bool { return name == row.Name })[0], true
}

func (p *Pane) valueOf(row secretRow) reveal.Source {
	return func() (secret.Value, error) { return p.app.Sets.Vault.Value(row.Set, row.Name) }
}

func (p *Pane) Keys() []kit.Binding {
	row, ok := p.Selected()
	none := kit.DisabledIf(!ok || row.Set == nil, "no secret is selected")
	noStage := kit.DisabledIf(len(p.view.Stages) == 0, "this project has no stage: import .env.test or the like")
	notStage := kit.DisabledIf(!p.showsProject(), "show a stage first")
	target, missing := p.target(), ""
	if ok && row.Set == nil && p.waiting[row.Name] == nil {
		missing = row.Name
	}
	keys := []kit.Binding{
		{Key: "n", Label: "new", Help: "add a secret", Footer: true, Do: func() { p.newSecret(p.view.Project, missing, target) }},
		{Key: "e", Label: "edit", Help: "edit: value, name, hosts, note, plain", Footer: true, Off: none, Do: func() { p.editSecret(row) }},
		{Key: "c", Label: "copy", Help: "copy the value, for a while", Footer: true, Off: none, Do: func() { p.revealer.Copy(row.Set, row.Name, p.valueOf(row)) }},
		{Key: "r", Label: "reveal", Help: "reveal the value, for a while", Footer: true, Off: none, Do: func() { p.revealer.Show(row.Set, row.Name, p.valueOf(row)) }},
		{Key: "d", Label: "delete", Footer: true, Off: none, Do: func() { p.deleteSecret(row) }},
		p.agentsGetKey(row),
		{Key: "m", Label: "move", Help: "move to another set", Off: none, Do: func() { p.transfer(row, true) }},
		{Key: "D", Label: "duplicate", Help: "duplicate into another set", Off: none, Do: func() { p.transfer(row, false) }},
		{Key: "h", Label: "show earlier values", Help: "restore an earlier value", Off: none, Do: func() { p.earlierValues(row) }},
		{Key: "H", Label: "restore a deleted secret", Do: func() { p.deletedSecrets(p.layers.Sets) }},
		{Key: "i", Label: "import", Help: "import a .env or JSON file", Footer: !ok, Do: func() { p.importer.Choose(target) }},
		{Key: "P", Label: "make plain", Help: "make many secrets plain at once", Do: p.makePlain},
		{Key: "s", Label: "stage", Help: "show what a stage gives", Footer: true, Safe: true, Off: noStage, Do: p.pickStage},
		{Key: "C", Label: "compare", Help: "compare this stage with another", Footer: p.scope.Stage != "", Off: cmp.Or(noStage, notStage), Do: p.compareStages},
		{Key: "a", Label: "all sets", Help: "list the secrets of all sets", Safe: true, Do: func() { p.show(app.Scope{AllSets: true}) }},
	}
	if fix, waits := p.answer(row); waits {
		keys = slices.Insert(keys, 0, kit.Binding{Key: "f", Label: "fix", Help: "pick in the conflict, or review the pulled change", Footer: true, Do: fix.Do})
	} else if set := p.app.Now.Urgent(); set != nil {
		keys = slices.Insert(keys, 0, kit.Binding{Key: "f", Label: "fix", Help: "fix set " + set.Name, Footer: true, Do: func() { p.team.Fix(set) }})
	}
	if !p.atHome() {
		keys = slices.Insert(keys, 0, kit.Binding{Key: "esc", Label: "back", Help: "back to this project's secrets", Footer: true, Safe: true, Do: func() { p.show(app.Scope{}) }})
	}
	return keys
}
