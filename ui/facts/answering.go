package facts

import (
	"slices"
	"time"

	"hush/runner"
)

// QuietTime is how long the keyboard must rest before a card takes a key, so
// that typing which was meant for something else answers nothing.
const QuietTime = 300 * time.Millisecond

// Unseen is why a card cannot allow a request before its vital rows have been on the screen.
const Unseen = "Scroll to the end of the request first, with ↓."

// NextScope returns the scope that widening leads to, and after the widest the narrowest.
func NextScope(plan *runner.Plan, scope runner.Scope) runner.Scope {
	scopes := plan.Scopes()
	return scopes[(slices.Index(scopes, scope)+1)%len(scopes)]
}
