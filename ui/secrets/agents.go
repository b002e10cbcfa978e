package secrets

import (
	"cmp"
	"slices"

	"hush/runner/action"
	"hush/runner/terms"
	"hush/sets"
	"hush/ui/app"
	"hush/ui/cardtext"
	"hush/ui/kit"
	"hush/ui/phrase"
)

// showsProject reports whether the pane shows a project, for which the choices are kept, and not sets.
func (p *Pane) showsProject() bool { return !p.scope.AllSets && p.scope.SetID == "" }

// readAgentsGet finds out what agents get for each secret that is shown.
func (p *Pane) readAgentsGet() (work, then func()) {
	project, layers, wanted := p.view.Project, p.layers, p.showsProject()
	var found []action.Switch
	work = func() {
		if !wanted {
			return
		}
		p.app.KeyInUse.RLock()
		defer p.app.KeyInUse.RUnlock()
		// A set that does not open is marked in the Sets pane.
		found, _ = p.app.Gate.AgentsGet(project, layers)
	}
	return work, func() { p.agentsGet = found }
}

func (p *Pane) gets(name string) (action.Switch, bool) {
	i, known := slices.BinarySearchFunc(p.agentsGet, name, func(one action.Switch, name string) int { return cmp.Compare(one.Name, name) })
	if !known {
		return action.Switch{}, false
	}
	return p.agentsGet[i], true
}

// formGlyph returns the styled mark of what agents get for a name, or a space.
func (p *Pane) formGlyph(name string) string {
	gets, known := p.gets(name)
	if !known {
		return " "
	}
	glyph, _, _ := cardtext.Form(gets.Form)
	return toneOf(gets.Form).Of(glyph)
}

func toneOf(form terms.Form) kit.Tone {
	switch form {
	case terms.Real:
		return kit.Waiting
	case terms.Nothing:
		return kit.Dim
	}
	return kit.Good
}

func meaning(form terms.Form) string {
	switch form {
	case terms.StandIn:
		return "works only through hush"
	case terms.Real:
		return "masked in output, and asked for"
	case terms.MadeUp:
		return "random, the same in every run"
	}
	return "the variable is not set"
}

func (p *Pane) describeAgentsGet(sheet *kit.Sheet, name string) {
	gets, known := p.gets(name)
	if !known {
		return
	}
	glyph, _, _ := cardtext.Form(gets.Form)
	sheet.Fact("Agents get", toneOf(gets.Form), glyph+" "+string(gets.Form))
	if gets.NoStandIn != "" {
		sheet.Fact("", kit.Dim, "no stand-in: "+gets.NoStandIn)
	}
}

func (p *Pane) agentsGetKey(row secretRow) kit.Binding {
	var gets action.Switch
	if row != nil {
		gets, _ = p.gets(row.Name)
	}
	return kit.Binding{
		Key: "A", Label: "agents", Help: "choose what agents get for it", Footer: true, Do: func() { p.chooseForm(gets) },
		Off: cmp.Or(kit.DisabledIf(!p.showsProject(), "each project chooses for itself; esc goes back to this one"),
			kit.DisabledIf(row != nil && row.Plain, "agents get a plain value as it is"), kit.DisabledIf(gets.Name == "", "no usable secret is selected")),
	}
}

func (p *Pane) chooseForm(gets action.Switch) {
	folder := p.view.Project.Folder
	var choices []kit.Choice
	for _, form := range []terms.Form{terms.StandIn, terms.Real, terms.MadeUp, terms.Nothing} {
		glyph, _, _ := cardtext.Form(form)
		choice := kit.Choice{Key: string(form[:1]), Label: glyph + " " + string(form) + phrase.If(form == gets.Form, " (now)"), Note: meaning(form), Current: form == gets.Form}
		if !slices.Contains(gets.Options, form) {
			choice.Off = cmp.Or(phrase.If(form == terms.StandIn, gets.NoStandIn), "that cannot work for this secret")
		}
		choice.Do = func() {
			p.app.Change(func() (app.Outcome, error) {
				return app.Outcome{Text: "For " + gets.Name + ", agents now get: " + string(form) + "."}, p.app.Gate.SetAgentsGet(folder, gets.Name, form)
			})
		}
		choices = append(choices, choice)
	}
	p.shell.Pick("What agents get for "+gets.Name, "This holds for every stage of this project. Your own commands get the real value.", choices)
}

// carryAgentsGet makes what agents get follow a rename, as a part of its outcome.
func (p *Pane) carryAgentsGet(result *app.Outcome, project sets.Project, row secretRow, name string) {
	undo, err := p.app.Gate.CarryAgentsGet(project, row.Set, row.Name, name)
	if err != nil {
		result.Notices = append(result.Notices, "choose again with A what agents get for it: "+kit.Explain(err))
	} else if rename := result.Undo; undo != nil {
		result.Undo = func() error {
			if err := rename(); err != nil {
				return err
			}
			return undo()
		}
	}
}
