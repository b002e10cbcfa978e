package terms

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Scope is how much a grant covers.
type Scope int

const (
	// Exact is the command or call as shown.
	Exact Scope = iota
	// Prefix is any command, or path, that starts the same way.
	Prefix
	// Wide is any allowed command in the project, or any path on the origin.
	Wide
)

// Rule says how a term bears on grants of a scope. A new grant records the
// first clause, and one that recorded any of them covers the term. With no
// clause, no grant of that scope does.
type Rule func(Scope) []Clause

// Clause is what a grant records of one term.
type Clause []Part

// Part is one named list in a grant's key.
type Part struct {
	Name   string
	Values []string
}

// Says returns a clause of one part.
func Says(name string, values ...string) Clause { return Clause{{name, values}} }

// Free is the rule of a term that grants leave open.
func Free(Scope) []Clause { return []Clause{nil} }

// Fixed returns the rule of a term that every grant records alike.
func Fixed(name string, values ...string) Rule {
	return func(Scope) []Clause { return []Clause{Says(name, values...)} }
}

// UnlessWide is [Fixed], but for a term that the widest grant leaves open.
func UnlessWide(name string, values ...string) Rule {
	return func(scope Scope) []Clause {
		if scope == Wide {
			return Free(scope)
		}
		return []Clause{Says(name, values...)}
	}
}

func (t Term) clauses(scope Scope) []Clause {
	if t.Grant == nil {
		return []Clause{Says(t.Label, t.Name, t.Text)}
	}
	return t.Grant(scope)
}

// Keys returns the key of every grant of this scope that covers the terms. The
// first is the key of the grant that they would make.
func (l List) Keys(action string, scope Scope, project string) (keys []string) {
	if l.OnceOnly() != "" {
		return nil
	}
	choices := []Clause{nil}
	for _, term := range l {
		if clauses := term.clauses(scope); len(clauses) != 1 || clauses[0] != nil {
			choices = product(choices, clauses)
		}
	}
	for _, parts := range choices {
		keys = append(keys, key(Part{fmt.Sprint("hush/1 grant ", action, " ", scope), []string{project}}, parts))
	}
	return keys
}

func product(firsts, seconds []Clause) (all []Clause) {
	for _, first := range firsts {
		for _, second := range seconds {
			all = append(all, slices.Concat(first, second))
		}
	}
	return all
}

// partOrder is that of format 1, whose stored grants must keep their keys. Other parts go first.
var partOrder = []string{"sets", "words", "call", "use", "environment", "kept", "only", "program", "stdin", "files", "beyond", "stand-in"}

// key quotes every value, so that no two lists collide.
func key(head Part, parts []Part) string {
	slices.SortStableFunc(parts, func(a, b Part) int {
		return cmp.Compare(slices.Index(partOrder, a.Name), slices.Index(partOrder, b.Name))
	})
	hash := sha256.New()
	for _, part := range slices.Insert(parts, 0, head) {
		fmt.Fprintf(hash, "%s %q\n", part.Name, part.Values)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
