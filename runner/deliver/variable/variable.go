// Package variable delivers values in a command's environment.
package variable

import (
	"maps"
	"slices"

	"hush/runner/deliver"
	"hush/runner/terms"
)

// Given is a value with the form in which the command gets it. Its text is the
// real one, or a made-up one.
type Given struct {
	deliver.Value
	Form terms.Form
	// How completes its row on the card, and Detail does where all is shown.
	How, Detail string
}

// Values is the delivery of values that need no stand-in.
type Values []Given

func (v Values) Terms() []terms.Term {
	stated := make([]terms.Term, len(v))
	for i, given := range v {
		stated[i] = terms.Gives(given.Name, given.Form, given.How)
		stated[i].Detail = given.Detail
	}
	return stated
}

func (v Values) Start(run *deliver.Run) error {
	for _, given := range v {
		if given.Form == terms.Nothing {
			run.Unsetenv(given.Name) // a tool's server may have inherited it
		} else {
			run.Setenv(given.Name, given.Text.Reveal())
		}
	}
	return nil
}

// Aliases is the delivery of values under other names: each new name with the
// stored one. A new name gets whatever the stored one does, a stand-in included.
type Aliases map[string]string

func (a Aliases) Terms() (stated []terms.Term) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		stated = append(stated, terms.Term{Label: "Renames", Text: a[name] + " as " + name, Vital: true})
	}
	return stated
}

func (a Aliases) Start(run *deliver.Run) error {
	// All are read first, so that two names can change places.
	renamed := make(map[string]string, len(a))
	for name, stored := range a {
		if value, given := run.Env()[stored]; given {
			renamed[name] = value
		}
	}
	for name := range a {
		run.Unsetenv(name)
	}
	for name, value := range renamed {
		run.Setenv(name, value)
	}
	return nil
}
