// Package terms states, once, what matters about a request. The approval card,
// the check for changes and a grant's key all derive from that one list.
package terms

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Term is one thing that matters about a request. With only a label and a text,
// it is on the card, must not change before the answer, and is part of every grant.
type Term struct {
	// Label has at most 8 characters. Terms with the same label are shown together.
	Label string
	// Part keeps them apart on a card that asks about several things.
	Part int
	// Text may quote the requester. A term with no text is not on the card.
	Text string
	// Detail replaces Text where the whole request is shown.
	Detail string
	Tone   Tone
	// Vital terms are never shortened, and are seen before the request is allowed.
	Vital bool
	// Bulk terms are never shortened, but may lie out of sight below the others.
	Bulk bool

	// Name and Form are set in a term about one stored value. A card sums up a long list of these.
	Name string
	Form Form

	// Exposes names something that the request gets, such as a real value, and
	// Spares something that it could have got and does not. No grant covers a
	// request that exposes what the grant's card spared.
	Exposes, Spares string

	// Grant says what a grant records of the term. Nil records its label, name and text.
	Grant Rule
	// OnceOnly says why no grant can cover the request, if none can.
	OnceOnly string
}

// Tone is how much attention a term asks for.
type Tone int

const (
	Normal Tone = iota
	// Main is the thing asked for: the command, the call, the names to add.
	Main
	Quiet
	Warning
	Safe
)

// Form is what a command gets for a stored value.
type Form string

// The forms. All but Plain are what a project can choose for its agents.
const (
	Real    Form = "real"
	StandIn Form = "stand-in"
	MadeUp  Form = "made-up"
	Nothing Form = "nothing"
	Plain   Form = "plain"
)

// Gives returns the term for one stored value. how completes its row, as in
// "in a file" or "for api.stripe.com".
func Gives(name string, form Form, how string) Term {
	term := Term{Label: "Gives", Name: name, Form: form, Text: how, Grant: Free}
	if form == Real {
		term.Exposes, term.Vital = name, true
	} else if form != Plain {
		term.Spares = name
	}
	return term
}

// Warn returns a warning for the person who approves.
func Warn(text string) Term {
	return Term{Label: "Warning", Text: "! " + text, Tone: Warning, Vital: true, Grant: Free}
}

// Once returns a term that no grant can cover.
func Once(why string) Term { return Term{OnceOnly: why, Grant: Free} }

// List is all the terms of one request.
type List []Term

// OnceOnly says why no grant can cover the request, if none can.
func (l List) OnceOnly() string {
	for _, term := range slices.Backward(l) {
		if term.OnceOnly != "" {
			return term.OnceOnly
		}
	}
	return ""
}

// Giving returns the term about a stored value, which is empty if there is none.
func (l List) Giving(name string) Term {
	if i := slices.IndexFunc(l, func(t Term) bool { return t.Name == name }); i >= 0 {
		return l[i]
	}
	return Term{}
}

// Exposed returns, sorted, what the request gets that a card can spare.
func (l List) Exposed() []string { return l.collect(func(t Term) string { return t.Exposes }) }

// Spared returns, sorted, what the request is kept from.
func (l List) Spared() []string { return l.collect(func(t Term) string { return t.Spares }) }

// Unusable returns, sorted, the secrets that the request cannot use even through a stand-in.
func (l List) Unusable() []string { return l.names(MadeUp, Nothing) }

// Usable returns, sorted, the other secrets.
func (l List) Usable() []string { return l.names(Real, StandIn) }

func (l List) names(forms ...Form) []string {
	return l.collect(func(t Term) string {
		if slices.Contains(forms, t.Form) {
			return t.Name
		}
		return ""
	})
}

func (l List) collect(field func(Term) string) (names []string) {
	for _, term := range l {
		if name := field(term); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Same reports whether two lists would give the same card and the same grant.
func (l List) Same(other List) bool { return l.digest() == other.digest() }

func (l List) digest() string {
	hash := sha256.New()
	for _, t := range l {
		if t.Form == Real {
			t.Detail = "" // why it has no stand-in, which can be told better once the key is unlocked
		}
		fmt.Fprintf(hash, "%q %q %q %q %q %q %q %q\n", t.Label, t.Text, t.Detail, t.Name, t.Form, t.Exposes, t.OnceOnly, t.clauses(Exact))
	}
	return string(hash.Sum(nil))
}
