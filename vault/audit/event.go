// Package audit is the log of every use, refusal and change: one JSON line
// each, with names and never a value.
package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The verdicts of requests that never ran. A verdict that starts with one of
// these makes its event a refusal.
const (
	Denied    = "denied"  // by the person
	Refused   = "refused" // by policy, or for a fault in the request
	Expired   = "expired"
	Cancelled = "cancelled"
)

const (
	maxField = 256
	maxText  = 1024
	maxNames = 100
)

// The actions of searches for stored values.
const (
	Search = "search"
	Leak   = "leak" // a file that a command wrote holds one
)

// Event is one line of the log. The caller masks What and Detail first.
type Event struct {
	Time    time.Time `json:"time"`
	Who     string    `json:"who"`
	PID     int       `json:"pid,omitempty"`
	Action  string    `json:"action"`
	What    string    `json:"what,omitempty"`
	Project string    `json:"project,omitempty"`
	Set     string    `json:"set,omitempty"`
	Names   []string  `json:"names,omitempty"`
	Verdict string    `json:"verdict,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Request string    `json:"request,omitempty"`
}

// Refusal reports whether the event is of something that was not done.
func (e Event) Refusal() bool {
	return slices.ContainsFunc([]string{Denied, Refused, Expired, Cancelled}, func(verdict string) bool {
		return strings.HasPrefix(e.Verdict, verdict)
	})
}

func (e Event) capped() Event {
	for _, field := range []*string{&e.Who, &e.Action, &e.Set, &e.Verdict, &e.Request} {
		*field = cut(*field, maxField)
	}
	for _, field := range []*string{&e.What, &e.Project, &e.Detail} {
		*field = cut(*field, maxText)
	}
	more := len(e.Names) - maxNames
	e.Names = slices.Clone(e.Names[:min(len(e.Names), maxNames)])
	for i, name := range e.Names {
		e.Names[i] = cut(name, maxField)
	}
	if more > 0 {
		e.Names = append(e.Names, fmt.Sprintf("(%d more)", more))
	}
	return e
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
