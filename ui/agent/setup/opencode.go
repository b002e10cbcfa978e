package setup

import (
	_ "embed" // for the plugin
	"path/filepath"
	"slices"
	"strings"
)

//go:embed opencode.js
var opencodePlugin string

// opencodeServer follows the file: version 2 has mcp.servers, and also reads version 1's mcp.
func opencodeServer(m Machine, config document) layout {
	entry := path{"mcp", "hush"}
	if has(config, path{"mcp", "servers"}) && !has(config, path{"mcp", "servers", "type"}) && !has(config, entry) {
		entry = path{"mcp", "servers", "hush"}
	}
	return layout{entry, []edit{field("type", "local"), field("command", []string{m.Hush, "mcp"})}, "command", "environment"}
}

func opencodeSteps(c Client, deny bool) []step {
	home := c.machine.HushHome + "/*"
	rule := func(action, resource, effect string) edit {
		return element(path{"permissions"}, map[string]string{"action": action, "resource": resource, "effect": effect})
	}
	var list []edit
	for _, pattern := range append(plaintextIn("", "*/"), home) {
		list = append(list, rule("read", pattern, "deny"))
	}
	released := []edit{rule("read", "*.env", "deny"), rule("read", "*.env.*", "deny"), rule("read", home, "deny")}
	allow := edit{path: path{"permission", opencodeTools}, value: `"allow"`}
	plugin := strings.Replace(opencodePlugin, "COMMAND", encode(c.hookCommand(deny)), 1)
	return []step{
		eitherVersion(opencodeRules(c, home), rulesStep(c.Config, append(list, rule("edit", home, "deny")), released)),
		eitherVersion(unlessChosen(allow, opencodeKeys(allowance, c, allow)), allowStep(c.Config, rule(opencodeTools, "*", "allow"))),
		fileStep(hook, filepath.Join(c.folder, "plugins", "hush.js"), plugin),
	}
}

// eitherVersion takes the second step in a file that has version 2's list of permissions.
func eitherVersion(first, second step) step {
	pick := func(f *file) step {
		if has(f, path{"permissions"}) {
			return second
		}
		return first
	}
	return step{first.feature, first.file, func(f *file) error { return pick(f).add(f) }, func(f *file) error { return pick(f).remove(f) }}
}

// The keys under "permission" are patterns, and the last that matches wins. So hush's
// rules go last, under keys of its own, and the person's stay where they are.
const (
	opencodeRead    = "read*"
	opencodeOutside = "external_directory*"
	opencodeTools   = "hush_*"
	// opencodeAll holds what was "permission": "allow" or the like.
	opencodeAll = "**"
)

func opencodeRules(c Client, home string) step {
	denied := map[string]string{}
	for _, pattern := range plaintextIn("", "*/") {
		denied[pattern] = "deny"
	}
	s := opencodeKeys(denyRules, c, edit{path: path{"permission", opencodeRead}, value: encode(denied)},
		edit{path: path{"permission", opencodeOutside}, value: encode(map[string]string{home: "deny"})})
	released := []edit{
		{path: path{"permission", "read", "*.env"}, value: `"deny"`},
		{path: path{"permission", "read", "*.env.*"}, value: `"deny"`},
		{path: path{"permission", "external_directory", home}, value: `"deny"`},
	}
	andReleased := func(change func(*file) error) func(*file) error {
		return func(f *file) error {
			if err := change(f); err != nil || !released[len(released)-1].presentIn(f) {
				return err
			}
			return f.remove(released...)
		}
	}
	s.add, s.remove = andReleased(s.add), andReleased(s.remove)
	return s
}

func opencodeKeys(what feature, c Client, edits ...edit) step {
	section := path{"permission"}
	return step{what, c.Config, func(f *file) error {
		if all := f.get(section); slices.Contains([]string{`"allow"`, `"ask"`, `"deny"`}, all) {
			if err := f.add(edit{path: section, value: `{"` + opencodeAll + `":` + all + `}`}); err != nil {
				return err
			}
		}
		for _, e := range edits {
			if isOverruled(f, e.path[1]) {
				if err := f.remove(edit{path: e.path}); err != nil {
					return err
				}
			}
		}
		return f.add(edits...)
	}, func(f *file) error {
		for _, e := range edits {
			if err := f.remove(edit{path: e.path}); err != nil {
				return err
			}
		}
		if all := f.get(section.with(opencodeAll)); f.get(section) == `{"`+opencodeAll+`":`+all+`}` && len(f.changes) > 0 {
			return f.add(edit{path: section, value: all})
		}
		return nil
	}}
}

// isOverruled reports whether one of hush's keys is followed by another that matches the same tool.
func isOverruled(f *file, key string) bool {
	config, isJSON := f.document.(*jsonDocument)
	if !isJSON {
		return false
	}
	keys := config.keys(path{"permission"})
	at := slices.Index(keys, key)
	return at >= 0 && slices.ContainsFunc(keys[at+1:], func(later string) bool {
		matches, _ := filepath.Match(later, strings.TrimSuffix(key, "*"))
		return matches
	})
}
