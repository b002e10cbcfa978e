package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"hush/runner/policy"
	"hush/vault/plaintext"
)

// feature is one of the things that setup gives a client besides hush's tools.
type feature = string

const (
	allowance feature = "permission for hush's tools"
	hook      feature = "the hook"
	denyRules feature = "deny rules"
)

// step gives a client one feature, in one file.
type step struct {
	feature feature
	file    string
	// add also brings the feature up to date, and changes nothing if it is.
	add, remove func(*file) error
}

// allowStep adds the value that allows hush's tools.
func allowStep(in string, e edit) step {
	return unlessChosen(e, step{allowance, in, func(f *file) error { return f.add(e) }, func(f *file) error { return f.remove(e) }})
}

// unlessChosen skips s in a file where the person has given e's key a value of their own.
func unlessChosen(e edit, s step) step {
	isChosen := func(f *file) bool { return !e.inList && has(f, e.path) && !e.presentIn(f) }
	return step{s.feature, s.file, func(f *file) error {
		if isChosen(f) {
			f.gaps = append(f.gaps, "kept your own "+e.path.String())
			return nil
		}
		return s.add(f)
	}, func(f *file) error {
		if isChosen(f) {
			return nil
		}
		return s.remove(f)
	}}
}

// rulesStep appends rules to a list. The last marks them all as hush's, as the
// last of released does for those that the first release wrote. A rule that the
// person has too is written again, so that theirs is still there afterwards.
func rulesStep(in string, rules, released []edit) step {
	holds := func(f *file, block []edit) bool { return len(block) > 0 && block[len(block)-1].presentIn(f) }
	remove := func(f *file) error {
		for _, block := range [][]edit{rules, released} {
			if holds(f, block) {
				return f.remove(block...)
			}
		}
		return nil
	}
	return step{denyRules, in, func(f *file) error {
		if holds(f, rules) {
			return f.add(rules...)
		}
		if err := remove(f); err != nil {
			return err
		}
		return f.append(rules...)
	}, remove}
}

// permissionRules returns entries of permissions.deny, such as Read(.env).
func permissionRules(tool string, patterns ...string) (rules []edit) {
	for _, pattern := range patterns {
		rules = append(rules, element(path{"permissions", "deny"}, tool+"("+pattern+")"))
	}
	return rules
}

// plaintextIn returns the patterns of plaintext files behind each prefix.
func plaintextIn(prefixes ...string) (patterns []string) {
	for _, prefix := range prefixes {
		for _, glob := range plaintext.UsualGlobs() {
			patterns = append(patterns, prefix+glob)
		}
	}
	return patterns
}

// hookCommand returns the words of the command that runs a client's hook.
func (c Client) hookCommand(deny bool) []string {
	words := []string{c.machine.Hush, "hook", c.Name}
	if !c.machine.hasDefaultHome() {
		words = append([]string{"env", "HUSH_HOME=" + c.machine.HushHome}, words...)
	}
	if deny {
		words = append(words, "--deny")
	}
	return words
}

// hookGroup is an element of hooks.EVENT, in the shape that most clients have taken from Claude Code.
type hookGroup struct {
	Hooks []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Command string `json:"command"`
	Type    string `json:"type"`
}

// hookStep runs the hook at each event, in place of any that another hush program installed.
func (c Client) hookStep(in string, deny bool, events ...string) step {
	var wanted []edit
	for _, event := range events {
		wanted = append(wanted, element(path{"hooks", event}, hookGroup{[]hookEntry{{policy.Quote(c.hookCommand(deny)), "command"}}}))
	}
	installed := func(f *file) (found []edit) {
		for _, e := range wanted {
			for _, text := range elementsOf(f, e.path) {
				var group hookGroup
				if json.Unmarshal([]byte(text), &group) == nil && len(group.Hooks) == 1 &&
					strings.HasSuffix(strings.TrimSuffix(group.Hooks[0].Command, " --deny"), " hook "+c.Name) && isHush(group.Hooks[0].Command, c.machine) {
					found = append(found, edit{path: e.path, value: text, inList: true, unshown: true})
				}
			}
		}
		return found
	}
	return step{hook, in, func(f *file) error {
		outdated := slices.DeleteFunc(installed(f), func(e edit) bool { return e.value == wanted[0].value })
		return cmp.Or(noteHooksOff(f), f.add(wanted...), f.remove(outdated...))
	}, func(f *file) error { return f.remove(installed(f)...) }}
}

// noteHooksOff reports a setting, in any client's words, with which no hook runs.
func noteHooksOff(f *file) error {
	isFalse := func(setting path) bool { return f.get(setting) == "false" }
	if f.get(path{"disableAllHooks"}) == "true" || slices.ContainsFunc([]path{{"hooksConfig", "enabled"}, {"features", "hooks"}}, isFalse) {
		f.gaps = append(f.gaps, "the hook will not run while its settings switch hooks off")
	}
	return nil
}

// isHush keeps apart another tool that also has a "hook" command.
func isHush(command string, m Machine) bool {
	program, _, _ := strings.Cut(command, " hook ")
	return strings.HasSuffix(program, policy.Quote([]string{m.Hush})) || strings.HasPrefix(program[strings.LastIndexByte(program, '/')+1:], "hush")
}

// signature is in each file that is hush's alone.
const signature = "Written by hush setup"

// fileStep writes a file that is hush's alone.
func fileStep(what feature, at, text string) step {
	return step{what, at, func(f *file) error {
		if f.text != "" && !strings.Contains(f.text, signature) {
			return f.refuse(errors.New("hush did not write it"))
		}
		if f.text != text {
			f.document, f.discard, f.changes = verbatim(text), false, []string{"+ the whole file, for " + what}
		}
		return nil
	}, func(f *file) error {
		if strings.Contains(f.text, signature) {
			f.delete()
		}
		return nil
	}}
}
