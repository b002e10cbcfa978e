package setup

import (
	"cmp"
	"encoding/json"
	"slices"

	"hush/vault/safefile"
)

// Status is how a client stands with hush, in words fit to show.
type Status string

// Disabled and Untrusted are for the person to change, in the client. [Client.Add] mends
// any other status, such as one that names what a registered client lacks.
const (
	Absent     Status = "not set up"
	Registered Status = "set up"
	Outdated   Status = "set up for another hush program or home"
	Disabled   Status = "set up, but switched off in the agent"
	Untrusted  Status = "set up, but it skips the hook until you trust it"
)

// Complete reports whether setup has nothing left to write.
func (s Status) Complete() bool { return s == Registered || s == Disabled || s == Untrusted }

// Fix returns what takes a client from a status to [Registered].
func (c Client) Fix(status Status) string {
	switch status {
	case Disabled:
		return "switch hush on in " + c.Title
	case Untrusted:
		return "trust hush's hooks when " + c.Title + " asks, or there with /hooks"
	}
	return "hush setup " + c.Name
}

// Status reads the client's user-level file. It is an error if the file is broken.
func (c Client) Status() (Status, error) {
	config, err := open(c.Config)
	if err != nil {
		return Absent, err
	}
	l := c.layout(c.machine, config)
	command := config.get(l.entry.with(l.command))
	if command == "" {
		return Absent, nil
	}
	if c.asRegistered(config).machine.HushHome != c.machine.HushHome {
		return Outdated, nil
	}
	// Judge the entry as hush would have written it under the program's name found there.
	found := c.machine
	var words []string
	if json.Unmarshal([]byte(command), &words) == nil && len(words) > 0 {
		command = encode(words[0])
	}
	if json.Unmarshal([]byte(command), &found.Hush) != nil || !safefile.Same(found.lookPath(found.Hush), c.machine.Hush) {
		return Outdated, nil
	}
	for _, e := range c.layout(found, config).edits(found) {
		if key := e.path[len(e.path)-1]; !slices.Contains([]string{"type", "description", "tools", "env_vars"}, key) && !e.presentIn(config) {
			return Outdated, nil
		}
	}
	if config.get(l.entry.with("enabled")) == "false" || config.get(l.entry.with("disabled")) == "true" {
		return Disabled, nil
	}
	c.machine = found
	lacks, err := c.lacks()
	if len(lacks) > 0 {
		return Registered + ", but without " + Status(listed(lacks, "and")), err
	}
	if err == nil && c.runsHook != nil && !c.runsHook(c, config) {
		return Untrusted, nil
	}
	return Registered, err
}

// lacks returns the features that [Client.Add] would add or bring up to date, or that a setting hinders.
func (c Client) lacks() (features []feature, err error) {
	withoutDeny := c.stepsFor(false) // its hook is as good
	for i, s := range c.stepsFor(true) {
		var with, without batch
		if err := cmp.Or(with.take(s, true), without.take(withoutDeny[i], true)); err != nil {
			return nil, err
		}
		outdated := len(with.files[0].changes) > 0 && len(without.files[0].changes) > 0
		hindered := len(with.files[0].gaps) > 0 && s.feature != allowance // asking before hush's tools is the person's choice
		if (outdated || hindered) && !slices.Contains(features, s.feature) {
			features = append(features, s.feature)
		}
	}
	return features, nil
}
