package secrets

import (
	"cmp"

	"hush/sets"
	"hush/sets/stage"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
)

// stageChoices lists the shown project's stages, but for one.
func (p *Pane) stageChoices(except string, picked func(sets.Stage)) (choices []kit.Choice) {
	for _, stage := range p.view.Stages {
		if stage.Name == except {
			continue
		}
		note := phrase.Count(len(stage.Gives.Secrets), "name")
		if len(stage.Sets) > 0 {
			note += ", with " + vault.Some(sets.Layers{Sets: stage.Sets}.SetNames())
		}
		choice := kit.Choice{Label: stage.Name, Note: note, Do: func() { picked(stage) }}
		if stage.Err != nil {
			choice.Off = kit.Explain(stage.Err)
		}
		choices = append(choices, choice)
	}
	return choices
}

func (p *Pane) pickStage() {
	p.shell.Pick("Show a stage", "Tests get test, and other commands development. `hush run --stage NAME` picks one.",
		p.stageChoices("", func(stage sets.Stage) { p.show(app.Scope{Folder: p.scope.Folder, Stage: stage.Name}) }))
}

// compareStages compares the stage that is shown with another.
func (p *Pane) compareStages() {
	name, shown := cmp.Or(p.scope.Stage, p.view.Gives.Stage, stage.Development), p.layers
	p.shell.Pick("Compare "+name+" with", "", p.stageChoices(name, func(other sets.Stage) {
		p.app.Compare(name, shown, other.Name, other.Gives)
	}))
}
