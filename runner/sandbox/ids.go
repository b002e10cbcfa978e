package sandbox

import (
	"fmt"
	"os"
	"strings"

	"hush/runner/sandbox/confine"
)

// newPlan returns a plan with no mounts. A user can map only their own IDs.
// Root maps all, and so can still change owners and become another user.
func newPlan(stage string) *confine.Plan {
	if os.Geteuid() != 0 {
		return &confine.Plan{
			Stage: stage,
			UIDs:  []confine.Range{{First: os.Geteuid(), Count: 1}},
			GIDs:  []confine.Range{{First: os.Getegid(), Count: 1}},
		}
	}
	setGroups, _ := os.ReadFile("/proc/self/setgroups")
	return &confine.Plan{Stage: stage, UIDs: mapped("uid_map"), GIDs: mapped("gid_map"), SetGroups: string(setGroups) == "allow\n"}
}

// mapped returns the IDs that exist in this process's namespace.
func mapped(file string) (ranges []confine.Range) {
	text, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(text)) {
		var r confine.Range
		if _, err := fmt.Sscan(line, &r.First, new(int), &r.Count); err == nil {
			ranges = append(ranges, r)
		}
	}
	return ranges
}
