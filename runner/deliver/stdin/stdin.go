// Package stdin delivers a value on a command's standard input.
package stdin

import (
	"strings"

	"hush/runner/deliver"
	"hush/runner/terms"
)

// Name is the delivery of the named value, or of none if it is empty.
type Name string

func (n Name) Terms() []terms.Term {
	return []terms.Term{{Label: "On stdin", Text: string(n), Vital: true, Grant: terms.UnlessWide("stdin", string(n))}}
}

func (n Name) Start(run *deliver.Run) error {
	if n != "" {
		run.Stdin = strings.NewReader(run.Getenv(string(n)))
	}
	return nil
}
