package setup

import (
	"path/filepath"
	"slices"

	"hush/vault/safefile"
)

// cursorSteps are for Cursor's CLI, which alone has rules, and must make its file first.
func cursorSteps(c Client, _ bool) (steps []step) {
	folders := []string{c.folder, filepath.Join(c.machine.folder("XDG_CONFIG_HOME", ".config"), "cursor"), c.machine.folder("CURSOR_CONFIG_DIR", ".cursor")}
	home := c.machine.HushHome + "/**"
	rules := slices.Concat(permissionRules("Read", append(plaintextIn("**/"), home)...), permissionRules("Write", home))
	for _, folder := range folders {
		if settings := filepath.Join(folder, "cli-config.json"); safefile.Exists(settings) {
			steps = append(steps, rulesStep(settings, rules, permissionRules("Read", "**/.env", "**/.env.*", home)))
		}
	}
	return steps
}
