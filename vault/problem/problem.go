// Package problem describes a failure as data: what happened and the next step.
// Each front end words the step for its own reader.
package problem

import (
	"errors"
	"slices"
	"strings"
)

// Problem is an error with a next step. It can cross the window's socket.
type Problem struct {
	What string `json:"what"`
	Next Step   `json:"next,omitzero"`

	cause error
}

// New returns an error that says what happened and what to do next. next has
// one {} for each of ops.
func New(what, next string, ops ...Op) error {
	return &Problem{What: what, Next: Step{next, ops}}
}

// With gives err a next step, in place of any that it has.
func With(err error, next string, ops ...Op) error { return Step{next, ops}.For(err) }

// Of returns any error as a problem. One that wraps a problem has its next step.
func Of(err error) Problem {
	whole := Problem{What: err.Error(), cause: err}
	if inner, ok := errors.AsType[*Problem](err); ok {
		whole.What, whole.Next = strings.Replace(whole.What, inner.Error(), inner.What, 1), inner.Next
	}
	return whole
}

// Error words the problem for the command line.
func (p *Problem) Error() string {
	if p.Next.Text == "" {
		return p.What
	}
	return p.What + "\nhint: " + p.Next.In(Op.Command)
}

func (p *Problem) Unwrap() error { return p.cause }

// Line words an error and its next step for the command line, in one line.
func Line(err error) string { return Of(err).Line(Op.Command) }

// Map returns the problem with each of its texts passed through change.
func (p Problem) Map(change func(string) string) Problem {
	p.What, p.Next.Text, p.Next.Ops = change(p.What), change(p.Next.Text), slices.Clone(p.Next.Ops)
	for i, op := range p.Next.Ops {
		p.Next.Ops[i].Args = change(op.Args)
	}
	return p
}

// Line returns what happened and the next step, for a place that has one line.
func (p Problem) Line(word func(Op) string) string {
	if p.Next.Text == "" {
		return p.What
	}
	return p.What + "; " + p.Next.In(word)
}
