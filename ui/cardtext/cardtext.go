// Package cardtext turns a plan's terms into labelled rows of inert text. Every
// approval card is drawn from it, so all say the same.
package cardtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/runner"
	"hush/runner/action/use"
	"hush/runner/approval"
	"hush/runner/deliver"
	"hush/runner/terms"
	"hush/ui/inert"
	"hush/ui/phrase"
)

// WordsHeading goes above the agent's words.
const WordsHeading = "WRITTEN BY THE AGENT · not verified"

// Row is one term. Its text is inert and has no line break.
type Row struct {
	// Label is empty if the row continues the one above.
	Label string
	Text  string
	Tone  terms.Tone
	// A small screen may cut a row that is neither Vital nor Bulk to one line.
	Vital, Bulk bool
	// Value marks what the command gets for a name. Its text is padded to align with others.
	Value bool
	// Selected marks the place under a proposal's cursor.
	Selected bool
}

// Card is all that there is to say about a request.
type Card struct {
	Title string
	// Rows are what hush has established.
	Rows []Row
	// Words are the agent's own, inert, line by line. Keep them apart from Rows.
	Words []string
}

// Length is how much of a long list or a body a card spells out.
type Length int

const (
	// Brief sums the values up in a row for each form, with one name.
	Brief Length = iota
	// Summed does so with a few names.
	Summed
	// Usual has a row for each secret, up to a dozen.
	Usual
	// Whole leaves out as little as it can.
	Whole
)

// Of words a plan.
func Of(plan *runner.Plan, length Length) Card {
	card := Card{Title: plan.Title, Words: words(plan, length)}
	for _, group := range byLabel(plan.Terms) {
		rows := valueRows(slices.DeleteFunc(slices.Clone(group), func(t terms.Term) bool { return t.Form == "" }), length)
		for _, term := range group {
			if term.Form == "" {
				rows = append(rows, rowOf(term, length))
			}
		}
		rows[0].Label = group[0].Label
		card.Rows = append(card.Rows, rows...)
	}
	if why := plan.Switches.BeyondGrant; why != "" {
		card.Rows = append(card.Rows, Row{Label: "Grant", Text: inert.Line("not stand-ins only: " + why), Tone: terms.Quiet})
	}
	return card
}

// Showing words an open card, with the places of a proposal.
func Showing(c *approval.Card, length Length) Card {
	card := Of(c.Plan, length)
	for i, place := range c.Plan.Switches.Places {
		row := Row{Text: inert.Line("[ ] " + describePlace(place, c.Plan.Switches.Places)), Vital: true, Selected: i == c.Place()}
		if c.Ticked(i) {
			row.Text, row.Tone = strings.Replace(row.Text, "[ ]", "[x]", 1), terms.Warning
		}
		if i == 0 {
			row.Label = "Allow"
		}
		card.Rows = append(card.Rows, row)
	}
	return card
}

// describePlace says enough to tell a place from the others in its list.
func describePlace(place deliver.Use, all []deliver.Use) string {
	text := use.Describe(place.Place)
	if slices.ContainsFunc(all, func(other deliver.Use) bool { return other.Place.Address == text && other.Place.Reading }) {
		text += ", writing too"
	}
	text += ", with " + place.Secret.Stored
	if slices.ContainsFunc(all, func(other deliver.Use) bool {
		return other.Secret.Stored == place.Secret.Stored && other.Secret.SetID != place.Secret.SetID
	}) {
		text += " of " + place.Secret.Set
	}
	return text
}

// Meaning says what the answers that last would allow.
func Meaning(c *approval.Card) string {
	cover, offered := c.Cover()
	switch {
	case c.Plan.Switches.Proposing:
		return "No command holds a secret. hush asks when one is first used at a place that is not ticked."
	case offered:
		return "t and a cover " + inert.Line(cover.Phrase) + "."
	}
	return "Once only: " + c.Plan.OnceOnly() + "."
}

// byLabel groups the terms that are shown. What is asked for comes first, and bulk last.
func byLabel(all terms.List) (groups []terms.List) {
	for _, term := range all {
		if term.Text == "" && term.Form == "" {
			continue
		}
		i := slices.IndexFunc(groups, func(group terms.List) bool { return group[0].Label == term.Label && group[0].Part == term.Part })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], term)
	}
	rank := func(group terms.List) int {
		return 1 + slices.Index([]bool{group[0].Label == "Warning", group[0].Form != "", group[0].Label == "Sandbox", group[0].Bulk}, true)
	}
	slices.SortStableFunc(groups, func(a, b terms.List) int { return cmp.Compare(rank(a), rank(b)) })
	return groups
}

func rowOf(term terms.Term, length Length) Row {
	text := term.Text
	if length == Whole {
		text = cmp.Or(term.Detail, text)
	}
	if term.Vital || term.Bulk {
		// A long run of spaces could push text to where it passes for a row of its own.
		text = strings.ReplaceAll(text, "    ", "····")
	}
	if term.Tone != terms.Main {
		text = phrase.Tilde(text)
	}
	return Row{Text: inert.Line(text), Tone: term.Tone, Vital: term.Vital, Bulk: term.Bulk}
}

func words(plan *runner.Plan, length Length) (lines []string) {
	for _, line := range plan.Words {
		lines = append(lines, inert.Line(line))
	}
	name := plan.Caller.Name
	if name != "" && name != plan.Process.Name && plan.Action != nil && !plan.Switches.Proposing && (length != Brief || len(lines) > 0) {
		lines = append(lines, inert.Line(fmt.Sprintf("(calls itself %s)", name)))
	}
	return lines
}
