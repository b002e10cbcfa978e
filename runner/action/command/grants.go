package command

import (
	"slices"

	"hush/runner/action"
	"hush/runner/policy"
	"hush/runner/terms"
)

// maxPrefix bounds the words that a widened grant fixes.
const maxPrefix = 32

func (d *draft) canWidenToPrefix() bool {
	return d.command.Prefix != nil && len(d.command.Prefix) <= maxPrefix
}

func (d *draft) covers() []action.Cover {
	const where = ", here, with these sets"
	covers := []action.Cover{{Scope: terms.Exact, What: d.planner.Summary, Phrase: "this exact command" + where}}
	if d.command.Inline != "" {
		return covers
	}
	if d.canWidenToPrefix() {
		prefix := policy.Quote(d.command.Prefix) + " *"
		covers = append(covers, action.Cover{Scope: terms.Prefix, What: prefix, Phrase: prefix + where})
	}
	return append(covers, action.Cover{Scope: terms.Wide, What: "any allowed command", Phrase: "any allowed command" + where, Brief: true})
}

// wordsRule covers inline code only exactly.
func (d *draft) wordsRule(scope terms.Scope) (clauses []terms.Clause) {
	switch {
	case scope == terms.Exact:
		return []terms.Clause{terms.Says("words", d.Args...)}
	case d.command.Inline != "":
		return nil
	case scope == terms.Wide:
		return []terms.Clause{terms.Says("words")}
	case d.canWidenToPrefix():
		clauses = append(clauses, terms.Says("words", d.command.Prefix...))
	}
	for n := 1; n <= min(len(d.Args), maxPrefix); n++ {
		clauses = append(clauses, terms.Says("words", d.Args[:n]...))
	}
	return clauses
}

// onlyRule lets a grant for all of a set's names cover a request for some of them.
func (d *draft) onlyRule(scope terms.Scope) (clauses []terms.Clause) {
	for _, only := range [][]string{sorted(d.Only), nil} {
		clause := terms.Says("only", only...)
		if scope == terms.Wide {
			// Stdin and files are free to vary, but only among the names that the card listed.
			clause = append(clause, terms.Says("beyond", slices.DeleteFunc(sorted(append([]string{d.Stdin}, d.Files...)), func(name string) bool {
				return name == "" || (len(only) == 0 || has(only, name)) && !has(d.kept, name)
			})...)...)
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

// releasedStandIns honours format 1's grants, whose keys name the stand-ins that were switched on.
func (d *draft) releasedStandIns(forms forms) terms.Term {
	var named terms.Clause
	for _, given := range forms {
		if given.form != terms.Real && slices.Contains(d.planner.Rules.StandIns[d.planner.Project.Folder], given.Name) {
			named = append(named, terms.Says("stand-in", given.Name)...)
		}
	}
	return terms.Term{Grant: func(terms.Scope) []terms.Clause { return []terms.Clause{nil, named} }}
}
