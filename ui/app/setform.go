package app

import (
	"hush/ui/kit"
	"hush/vault"
)

const alwaysAsk = "always ask"

// SetFields are a set's name and controls, as they were when the form opened.
type SetFields struct {
	was                 *vault.Set
	Name                *kit.Field
	description, agents *kit.Field
}

// NewSetFields returns the fields for a set, which is empty for a new one.
func NewSetFields(was *vault.Set) SetFields {
	agents := kit.OptionField("Agents", "may get a grant", "Always ask suits production: no grant covers such a set.", "may get a grant", alwaysAsk)
	if was.AlwaysAsk {
		agents.Set(alwaysAsk)
	}
	return SetFields{
		was, SetNameField(was.Name, "Letters, digits and . _ -, such as shop-prod."),
		kit.TextField("Description", was.Description, "Agents read it when they choose a set."), agents,
	}
}

// SetNameField returns a field that takes a set's name.
func SetNameField(name, help string) *kit.Field {
	field := kit.TextField("Name", name, help).Require()
	field.Check = vault.CheckSetName
	return field
}

// Form returns a form of the fields.
func (f SetFields) Form(title string) *kit.Form {
	return &kit.Form{Title: title, Fields: []*kit.Field{f.Name, f.description, f.agents}}
}

// Fill writes only what the person changed, and so keeps changes made elsewhere.
func (f SetFields) Fill(draft *vault.Draft) error {
	if f.description.Value() != f.was.Description {
		draft.Description = f.description.Trimmed()
	}
	if ask := f.agents.Value() == alwaysAsk; ask != f.was.AlwaysAsk {
		draft.AlwaysAsk = ask
	}
	return nil
}

// Made is the outcome of making set, which is nil if that failed.
func (a *App) Made(verb string, set *vault.Set) Outcome {
	if set == nil {
		return Outcome{}
	}
	return Outcome{
		Text: verb + " set " + set.Name + ".", Then: func() { a.SelectSet(SetID(set)) },
		Undo: func() error { return a.Sets.Unmake(set) },
	}
}

// NewSet asks for a set, and hands it to use, which may be nil.
func (a *App) NewSet(use func(*vault.Set)) {
	fields := NewSetFields(&vault.Set{})
	a.Ask(fields.Form("New set"), func() (Outcome, error) {
		set, _, err := a.Sets.Vault.Create(fields.Name.Trimmed(), fields.Fill)
		result := a.Made("Made", set)
		if use != nil {
			result.Then = func() { use(set) }
		}
		return result, err
	})
}
