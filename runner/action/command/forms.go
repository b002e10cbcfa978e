package command

import (
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/terms"
	"hush/sets/catalog"
	"hush/vault/identity"
)

// given is a value with what the command gets for it.
type given struct {
	deliver.Value
	offer
	form terms.Form
}

type forms []given

// chooseForms decides what the command gets for each value that it wants.
func (d *draft) chooseForms(choices action.Choices) forms {
	chosen := make(forms, len(d.wanted))
	withStandIns := d.planner.Caller.Agent || d.StandIns
	for i, value := range d.wanted {
		chosen[i] = given{Value: value, form: terms.Real}
		if withStandIns {
			chosen[i].offer = d.offers.of(value.Name)
		}
		switch {
		case !d.offers.isSecret(value):
			chosen[i].form = terms.Plain
		case withStandIns:
			chosen[i].form = d.chooseForm(chosen[i], choices)
		}
	}
	chosen.keepPairsTogether(choices.Propose)
	return chosen
}

func (d *draft) chooseForm(g given, choices action.Choices) terms.Form {
	remembered := d.remembered(g.Name)
	if choices.Propose {
		return proposedForm(g.Name, g.standIn != nil, cmp.Or(choices.Forms[g.Name], remembered))
	}
	if d.Stdin == g.Name && remembered != terms.MadeUp {
		return terms.Real // nothing swaps a stand-in that a program reads as data
	}
	if form := choices.Forms[g.Name]; form != "" && (form != terms.StandIn || g.standIn != nil) {
		return form
	}
	switch {
	case has(d.real, g.Name):
		return terms.Real
	case d.StandIns && g.standIn != nil && (!d.forAgent || remembered != terms.MadeUp && remembered != terms.Nothing):
		return terms.StandIn
	case !d.forAgent:
		return terms.Real
	case remembered != "" && remembered != terms.StandIn:
		return remembered
	case g.standIn != nil && g.unfit == "":
		return terms.StandIn
	}
	return terms.Real
}

// remembered returns what the project's agents get for a name, if that has been
// chosen. A choice of a stand-in gives nothing for as long as the value can have none.
func (d *draft) remembered(name string) terms.Form {
	form := d.planner.Rules.AgentsGet[d.planner.Project.Folder][name]
	if form == terms.StandIn && d.offers.of(name).standIn == nil {
		return terms.Nothing
	}
	return form
}

// wantedReal returns, sorted, the stored names whose real value the request asks for
// against what agents get: by name, or on stdin or in a file where they get nothing.
func (d *draft) wantedReal() (names []string) {
	for _, name := range d.Real {
		names = append(names, cmp.Or(d.As[name], name))
	}
	for _, name := range append([]string{d.Stdin}, d.Files...) {
		if d.forAgent && d.remembered(name) == terms.Nothing {
			names = append(names, name)
		}
	}
	return sorted(names)
}

// proposedForm never is the real value.
func proposedForm(name string, hasStandIn bool, chosen terms.Form) terms.Form {
	switch {
	case chosen == terms.MadeUp || chosen == terms.Nothing:
		return chosen
	case hasStandIn:
		return terms.StandIn
	case catalog.SignsCookies(name):
		return terms.MadeUp
	}
	return terms.Nothing
}

// keepPairsTogether gives the secrets of one stand-in, such as an AWS pair, one form.
func (f forms) keepPairsTogether(proposing bool) {
	for _, g := range f {
		if g.standIn == nil || g.form == terms.StandIn || g.form == terms.Plain {
			continue
		}
		for _, name := range g.standIn.Secrets() {
			if partner := f.find(name); partner != nil && partner.form == terms.StandIn && (g.form != terms.Real || !proposing) {
				partner.form = g.form
			}
		}
	}
}

func (f forms) find(name string) *given {
	if i, found := slices.BinarySearchFunc(f, name, func(g given, name string) int { return cmp.Compare(g.Name, name) }); found {
		return &f[i]
	}
	return nil
}

func (f forms) include(form terms.Form) bool {
	return slices.ContainsFunc(f, func(g given) bool { return g.form == form })
}

func (f forms) names(form terms.Form) (names []string) {
	for _, g := range f {
		if g.form == form {
			names = append(names, g.Name)
		}
	}
	return names
}

func (f forms) switches() []action.Switch {
	switches, options := make([]action.Switch, 0, len(f)), []terms.Form{terms.StandIn, terms.Real, terms.MadeUp, terms.Nothing}
	for _, g := range f {
		if g.form == terms.Plain {
			continue
		}
		s := action.Switch{Name: g.Name, Form: g.form, Options: options}
		if g.standIn == nil {
			s.Options, s.NoStandIn = s.Options[1:], g.unfit
		}
		switches = append(switches, s)
	}
	return switches
}

// AgentsGet returns what an agent's command would get for each secret of the planner's sets.
func AgentsGet(p *action.Planner) []action.Switch {
	d := &draft{Request: &Request{}, planner: p, forAgent: true, offers: newOffers(p, p.Layers, p.Value, deliver.Command{})}
	d.wanted = d.offers.values
	return d.chooseForms(action.Choices{}).switches()
}

// madeUp returns random text that is the same in every run, and tells nothing of the value but its public prefix.
func madeUp(id *identity.Identity, project string, value deliver.Value) (string, error) {
	// An Ed25519 signature is deterministic, and only the key can make it.
	random, err := hkdf.Key(sha256.New, id.Sign("made-up", []byte(project+"\x00"+value.Name)), nil, "hush made-up value", 32)
	return catalog.PublicPrefix(value.Text.Reveal()) + hex.EncodeToString(random), err
}
