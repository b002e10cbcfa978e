package use

import (
	"slices"

	"hush/runner/action"
	"hush/runner/terms"
)

// MaxJoined is the most uses on one card, which must fit a small screen.
const MaxJoined = 4

// commandLabel labels the first of the terms that all uses by one run share.
const commandLabel = "Command"

// Together reports whether two plans are uses by the same run.
func Together(a, b *action.Plan) bool {
	return a.Kind == Kind && b.Kind == Kind && a.ID == b.ID && a.Caller == b.Caller && a.Dir == b.Dir &&
		a.Terms[commandAt(a)].Text == b.Terms[commandAt(b)].Text
}

// commandAt returns where the terms of a use end, and those of its command start.
func commandAt(use *action.Plan) int {
	return slices.IndexFunc(use.Terms, func(t terms.Term) bool { return t.Label == commandLabel })
}

// Join returns the card for several uses by one run. It is only shown: the answer goes to each use.
func Join(uses []*action.Plan) *action.Plan {
	p := uses[0].Clone()
	p.Terms = slices.Clone(p.Terms[:commandAt(p)])
	for i, use := range uses[1:] {
		first := len(p.Terms)
		for _, term := range use.Terms[:commandAt(use)] {
			term.Part = i + 1
			p.State(term)
		}
		p.Terms[first].Label, p.Summary = "Also", p.Summary+"; "+use.Summary
	}
	p.State(uses[0].Terms[commandAt(uses[0]):]...)
	const each = "each of these places with its secret, in this project"
	p.Covers = []action.Cover{{Scope: terms.Exact, What: p.Summary, Phrase: each}}
	if slices.ContainsFunc(uses, func(use *action.Plan) bool { return len(use.Covers) > 1 }) {
		p.Covers = append(p.Covers, action.Cover{Scope: terms.Prefix, What: p.Summary, Phrase: each + ", and every database on these servers"})
	}
	return p
}
