package cli

import (
	"errors"
	"strings"
	"testing"

	"hush/sets"
)

func TestTheWindowRunsOnlyListingsForAnotherProcess(t *testing.T) {
	manager, dir := sets.Open(t.TempDir()), t.TempDir()
	for _, line := range []string{"", "rm NAME", "sets rm shop", "policy allow curl", "run -- true", "scan /", "leaks /", "import .env", "key lock", "window"} {
		if _, err := (listing{Args: strings.Fields(line), Dir: dir}).run(manager); !errors.Is(err, errNoListing) {
			t.Errorf("%q: got %v", line, err)
		}
	}
	answer, err := listing{Args: []string{"key"}, Dir: dir}.run(manager)
	if err != nil || !strings.Contains(string(answer.Stderr), "refused") {
		t.Errorf("a key was made for an agent: %q, %v", answer.Stderr, err)
	}
}
