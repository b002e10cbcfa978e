package advice

// ForWindow names a key or a pane where text names a command, a flag or the window itself.
func ForWindow(text string) string { return reword(text, forWindow()) }

var forWindow = table([][2]string{
	// Secrets.
	{"`hush import \\.env` or `hush add NAME`", "i or n in pane 1"},
	{"`hush list` shows", "pane 1 shows"},
	{"`hush add [\\w.-]+` adds", "n adds"},
	{"open the window with `hush` and edit it there, or leave out --plain", "press e on it in pane 1"},
	{"add --replace to change them, or --set NAME", "import it again, and press y to change them or s"},
	{"; a value is never an argument", ""},

	// Sets and projects.
	{"does not use set \"[^\"]*\": `hush use .* uses it once", "does not use that set"},
	{"pick with `hush use SET`, or name a set for this call", "press space on a set in pane 2"},
	{"`hush use SET\\.\\.\\.`", "pane 3"},
	{"`hush use project:\\S+`", "space on the shared one in pane 2"},
	{"`hush sets`", "pane 2"},
	{"`hush sets rename`", "e in pane 2"},
	{"duplicate this one in the window", "duplicate this one with D"},

	// Teams, pulls and merges.
	{"to join, send the output of `hush key show` .*`", "to join, press f on the set in pane 2"},
	{"`hush team[^`]*`( lists|$)", "t in pane 2$1"},
	{"`hush sets share \\S+`", "f in pane 2"},
	{"open the window with `hush`, press 2,", "press f on the set in pane 2,"},
	{"in the window, press 2 to", "press f on the set in pane 2 to"},
	{" in the window \\(`hush`, then 2\\)", ": press 2, then f"},
	{"back in the window", "back with f in pane 2"},

	// The key and backups.
	{"`hush import \\.env` or `hush key show`", "V, then s"},
	{"`hush key show` prints", "V, then s shows"},
	{"`hush key lock` adds", "L adds"},
	{", or run `hush key unlock` to do without", ""},
	{"run `hush` in a terminal and unlock it there", "press L to unlock it"},
	{"`hush restore FILE`", "V, then r"},
	{"run `hush restore` with", "press V, then r to restore"},
	{"the window's backup", "a backup"},

	// Requests and checks.
	{"`hush policy` lists the stored grants, and the window the timed ones", "pane 4 lists the grants"},
	{"with `hush leaks`", "with r in pane 6"},
})
