package runner

import (
	"fmt"
	"strings"

	"hush/vault/problem"
	"hush/vault/varname"
)

// Limits on what an agent may put on a card.
const (
	MaxWhy       = 4 << 10
	MaxArguments = 256 << 10
	maxPrompts   = 16
	maxSets      = 256
	maxLabels    = 256 // a request's id and its caller's name
)

func (r Request) checkSize() error {
	switch {
	case len(r.Why) > MaxWhy:
		return problem.New("the request's reason is too long", fmt.Sprintf("keep it within %d bytes", MaxWhy))
	case len(r.Sets) > maxSets:
		return problem.New(fmt.Sprintf("a request can name at most %d sets", maxSets), "name only those that it needs")
	case r.Caller.Agent && r.textSize() > MaxArguments:
		return problem.New(fmt.Sprintf("the request is longer than %d KiB, too long for a person to review", MaxArguments>>10),
			"put a long command in a file, and run that")
	}
	return nil
}

// textSize counts all that a card or an error may quote, but for the parts of
// an HTTP call that have limits of their own.
func (r Request) textSize() (size int) {
	count := func(texts ...string) {
		for _, text := range texts {
			size += len(text) + 1
		}
	}
	count(r.Dir)
	count(r.Sets...)
	switch {
	case r.Run != nil:
		for _, list := range [][]string{r.Run.Args, r.Run.Only, r.Run.Files, r.Run.Ask, {r.Run.Stdin, r.Run.Capture}} {
			count(list...)
		}
		for name, value := range r.Run.Env {
			count(name, value)
		}
		for _, variable := range r.Run.Environ {
			if name, _, _ := strings.Cut(variable, "="); varname.Steers(name) {
				count(variable)
			}
		}
	case r.HTTP != nil:
		count(r.HTTP.Capture.Name)
	case r.Add != nil:
		count(r.Add.Set)
		for _, secret := range r.Add.Secrets {
			count(secret.Name, secret.Note)
			count(secret.Hosts...)
		}
	}
	return size
}
