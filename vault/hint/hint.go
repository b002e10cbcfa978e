// Package hint gives an error its next step.
package hint

import (
	"errors"
	"fmt"
	"strings"
)

const separator = "\nhint: "

// With returns err followed by a line that says what to do next.
func With(err error, next string) error {
	return fmt.Errorf("%w%s%s", err, separator, next)
}

// New returns an error that says what happened and what to do next.
func New(what, next string) error {
	return With(errors.New(what), next)
}

// Split separates an error's text into what happened and the next step, if any.
func Split(text string) (what, next string) {
	what, next, _ = strings.Cut(text, separator)
	return what, next
}

// What returns what happened, without the next step.
func What(err error) string {
	what, _ := Split(err.Error())
	return what
}

// Joined returns what happened and the next step, for a place that has one line.
func Joined(err error) string { return strings.Replace(err.Error(), separator, "; ", 1) }
