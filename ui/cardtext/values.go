package cardtext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/runner/terms"
	"hush/ui/inert"
	"hush/vault"
)

// The most values that get a row each, the most names in a summary, and the widest name that others align with.
const briefRows, usualRows, namesInSummary, widestAligned = 3, 12, 3, 24

// Form returns the glyph and the word for what a command gets.
func Form(form terms.Form) (glyph, word string, tone terms.Tone) {
	switch form {
	case terms.Real:
		return "◆", "REAL VALUE", terms.Warning
	case terms.StandIn:
		return "◇", string(form), terms.Safe
	case terms.MadeUp:
		return "○", string(form), terms.Safe
	case terms.Nothing:
		return "×", string(form), terms.Quiet
	}
	return "·", string(form), terms.Quiet
}

// valueRows gives each value a row, or sums up those of one form where that would be too many.
func valueRows(values terms.List, length Length) (rows []Row) {
	secrets, width := 0, 0
	for _, value := range values {
		if value.Form != terms.Plain {
			secrets++
		}
		width = max(width, min(len(value.Name), widestAligned))
	}
	all := length == Whole || len(values) <= briefRows
	for _, form := range []terms.Form{terms.Real, terms.StandIn, terms.MadeUp, terms.Nothing, terms.Plain} {
		alike := slices.DeleteFunc(slices.Clone(values), func(t terms.Term) bool { return t.Form != form })
		slices.SortFunc(alike, func(a, b terms.Term) int { return cmp.Compare(a.Name, b.Name) })
		switch {
		case len(alike) == 0:
		case all || len(alike) == 1 || length == Usual && (secrets <= usualRows && form != terms.Plain || form == terms.Real && len(alike) <= usualRows):
			for _, value := range alike {
				rows = append(rows, valueRow(value, width, length))
			}
		default:
			rows = append(rows, summary(alike, length))
		}
	}
	return rows
}

func valueRow(value terms.Term, width int, length Length) Row {
	glyph, word, tone := Form(value.Form)
	how := value.Text
	if length == Whole {
		how = cmp.Or(value.Detail, how)
	}
	return Row{Text: inert.Line(strings.TrimSpace(fmt.Sprintf("%s %-*s  %s %s", glyph, width, value.Name, word, how))), Tone: tone, Vital: value.Vital, Value: true}
}

func summary(alike terms.List, length Length) Row {
	shown := namesInSummary
	if length == Brief {
		shown = 1
	}
	names := make([]string, len(alike))
	for i, value := range alike {
		names[i] = value.Name
	}
	glyph, word, tone := Form(alike[0].Form)
	if alike[0].Form == terms.Real {
		word = "× " + word
	}
	return Row{Text: fmt.Sprintf("%s %d %s: %s", glyph, len(alike), word, vault.AtMost(shown, names)), Tone: tone, Vital: alike[0].Vital}
}
