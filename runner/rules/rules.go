// Package rules stores the person's choices, signed with their key: the deny
// lists, who is asked, standing grants and what agents get.
package rules

import (
	"fmt"
	"slices"
	"time"

	"hush/runner/policy"
	"hush/runner/terms"
)

// Rules are the person's stored choices. The zero value is the defaults.
type Rules struct {
	Lists policy.Lists
	// AskEveryone sends people's requests through the queue too.
	AskEveryone bool
	// Grants are those that outlive the window.
	Grants []Grant
	// AgentsGet holds, by project and name, the forms that the person chose.
	AgentsGet map[string]map[string]terms.Form
	// StandIns lists, by project, the stand-ins that the keys of format 1's grants name.
	StandIns map[string][]string
	// Problem says why the stored rules cannot be believed, if they cannot.
	Problem string
}

// Grant is a standing approval.
type Grant struct {
	// Key is a hash of all that the grant covers; its start is the grant's id.
	Key string `json:"key"`
	// Covers says the same for a person, masked.
	Covers  string    `json:"covers"`
	Project string    `json:"project"`
	Sets    []string  `json:"sets"`
	At      time.Time `json:"at"`
	// Stored is true for a grant that outlives the window. Another ends at
	// Until or, if that is zero, with the window.
	Stored bool      `json:"stored"`
	Until  time.Time `json:"until,omitzero"`
	// Action is the kind of request that it covers. A grant of format 1 has none.
	Action string `json:"action,omitempty"`
	// Spared is what its card kept from the request; see [terms.Term].
	Spared []string `json:"spared,omitempty"`
	// Unusable are the secrets for which its card showed not even a stand-in.
	Unusable []string `json:"unusable,omitempty"`
}

// ID returns the short name by which the grant is revoked.
func (g Grant) ID() string { return fmt.Sprintf("%.8s", g.Key) }

// Lapsed goes by the wall clock, which unlike the monotonic one runs on while a laptop sleeps.
func (g Grant) Lapsed() bool { return !g.Until.IsZero() && time.Now().Round(0).After(g.Until) }

// With returns grants with added in place of those that it repeats.
func With(grants []Grant, added ...Grant) []Grant {
	return append(slices.DeleteFunc(slices.Clone(grants), func(old Grant) bool {
		return slices.ContainsFunc(added, func(grant Grant) bool {
			return grant.Key == old.Key && slices.Equal(grant.Spared, old.Spared) && slices.Equal(grant.Unusable, old.Unusable)
		})
	}), added...)
}

// Find returns a grant that has one of keys, and whose card gave all that these terms do.
func Find(grants []Grant, keys []string, stated terms.List) (Grant, bool) {
	for _, grant := range grants {
		if slices.Contains(keys, grant.Key) && !overlap(grant.Spared, stated.Exposed()) && !overlap(grant.Unusable, stated.Usable()) {
			return grant, true
		}
	}
	return Grant{}, false
}

func overlap(names, sorted []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}
