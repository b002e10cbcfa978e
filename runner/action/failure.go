package action

import (
	"errors"

	"hush/runner/proc"
	"hush/vault/audit"
	"hush/vault/problem"
)

// Outcome says how a request ended without a result.
type Outcome string

// The outcomes. All but Failed and Unknown mean that nothing was done.
const (
	Refused   Outcome = audit.Refused // by policy, or for a fault in the request
	Denied    Outcome = audit.Denied  // by the person
	Expired   Outcome = audit.Expired
	Cancelled Outcome = audit.Cancelled
	Failed    Outcome = "failed"
	// Unknown means that the window went away while the work ran.
	Unknown Outcome = "unknown"
	// Bare means that hush has nothing to give, and the caller should run its command as it is.
	Bare Outcome = "bare"
)

// Failure is the error of a request, in a form that crosses the socket.
type Failure struct {
	Outcome Outcome `json:"outcome"`
	problem.Problem
	// Exit is the exit code for `hush run`: 125, 126 or 127.
	Exit int `json:"exit"`
}

func (f *Failure) Unwrap() error { return &f.Problem }

// Fail returns a failure that says what happened and what to do next.
func Fail(outcome Outcome, what, next string, ops ...problem.Op) *Failure {
	return FailureOf(outcome, problem.New(what, next, ops...))
}

// FailureOf returns err as a failure, with this outcome unless it has one.
func FailureOf(outcome Outcome, err error) *Failure {
	if known, ok := errors.AsType[*Failure](err); ok {
		return known
	}
	return &Failure{outcome, problem.Of(err), proc.ExitCode(err)}
}

// Cancellation returns the failure for a request whose caller gave up before it started.
func Cancellation() *Failure {
	return Fail(Cancelled, "the request was cancelled, and nothing was done", "send it again if it is still wanted")
}
