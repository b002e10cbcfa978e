// Package use is the action of a running command that uses a stand-in at a place.
package use

import (
	"fmt"
	"strconv"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/terms"
	"hush/sets"
	"hush/sets/catalog"
	"hush/vault"
)

// Kind names the action in the audit log and in its grants.
const Kind = "stand-in"

// Plan returns what there is to approve when the command of a plan makes a use. redact
// is for the words that reach the agent, the log or a stored grant.
func Plan(command *action.Plan, use deliver.Use, redact func(string) string) *action.Plan {
	p := command.Brief()
	p.Kind, p.Summary, p.Title = Kind, use.Secret.Stored+" at "+redact(Describe(use.Place)), "Use this secret?"
	p.Names, p.Layers = []string{use.Secret.Stored}, sets.Layers{Sets: []*vault.Set{{ID: use.Secret.SetID, Name: use.Secret.Set}}}
	p.State(terms.Term{
		Label: "Secret", Text: fmt.Sprintf("%s, of set %s", use.Secret.Stored, use.Secret.Set), Tone: terms.Main, Vital: true,
		Grant: terms.Fixed("secret", use.Secret.SetID, use.Secret.Stored),
	})
	if prefix := catalog.PublicPrefix(use.Secret.Text.Reveal()); prefix != "" {
		p.Terms[0].Text += " (" + prefix + "••••••)"
	}
	p.State(terms.Term{Label: "Place", Text: use.Place.Address, Tone: terms.Main, Vital: true, Grant: placeRule(use.Place)})
	if use.Place.Field != "" {
		p.State(terms.Term{Label: "Sent in", Text: use.Place.Field + ", which is not its usual place", Tone: terms.Warning, Vital: true, Grant: terms.Fixed("field", use.Place.Field)})
	}
	p.State(
		terms.Term{Label: "Request", Text: fmt.Sprintf("%.300s", use.Request), Vital: true, Grant: terms.Free},
		terms.Term{Label: commandLabel, Text: fmt.Sprintf("%.300s, from %s", command.Summary, command.Who()), Grant: terms.Free},
		terms.Term{Label: "Project", Text: command.Project.Folder, Grant: terms.Free},
	)
	if why := command.OnceOnly(); why != "" && !command.StandInsOnly() {
		p.State(terms.Once(why))
	}
	p.Covers = covers(use, redact)
	return p
}

// Describe names a place in a few words.
func Describe(place deliver.Place) string {
	text := place.Address
	if place.Field != "" {
		text += ", in " + place.Field
	}
	if place.Reading {
		text += ", reading"
	}
	return text
}

// placeRule lets a grant for any request cover reading, and one for a server cover its databases.
func placeRule(place deliver.Place) terms.Rule {
	return func(scope terms.Scope) []terms.Clause {
		switch {
		case scope == terms.Exact:
			return []terms.Clause{terms.Says("place", place.Address, strconv.FormatBool(place.Reading)), terms.Says("place", place.Address, "false")}
		case scope == terms.Prefix && place.Server != "":
			return []terms.Clause{terms.Says("server", place.Server)}
		}
		return nil
	}
}

func covers(use deliver.Use, redact func(string) string) []action.Cover {
	const where = " with this secret, in this project"
	exact := action.Cover{Scope: terms.Exact, What: use.Secret.Stored + " at " + redact(Describe(use.Place)), Phrase: "any use of this place" + where}
	if use.Place.Reading {
		exact.Phrase = "reading (GET and HEAD) from this host" + where
	}
	if use.Place.Server == "" {
		return []action.Cover{exact}
	}
	exact.Phrase = "this database" + where
	return []action.Cover{exact, {Scope: terms.Prefix, What: use.Secret.Stored + " at " + redact(use.Place.Server) + "/*", Phrase: "every database on this server" + where}}
}
