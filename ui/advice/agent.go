package advice

import "strings"

// ForAgent names a tool or its argument where text names a command or a flag.
// A command that no tool stands for is left to the person.
func ForAgent(text string) string {
	if text = reword(text, forAgent()); strings.Contains(text, "`hush") && !strings.Contains(text, "person") {
		text += " (that is for the person to do)"
	}
	return text
}

var forAgent = table([][2]string{
	{"`hush \\w+` \\(an agent's (\\w+)\\)", "$1"},
	{"`hush list`( or hush_list_secrets)?", "hush_list_secrets"},
	{"`hush sets`", "hush_list_sets"},
	{"`hush add( [\\w.-]+)?`", "hush_add_secret"},
	{"`hush import \\.env`", "the person's $0"},
	{"(pick with |: )(`hush use [^`]*`)", "${1}the person's $2"},
	{"`hush run --set (\\S+) -- CMD`", `the argument "sets": ["$1"]`},
	{"as in `hush run -- npm test`", `as in "command": "npm", "args": ["test"]`},
	{"before `hush run`, or in a tool's env", `in the argument "env"`},
	{`under hush run`, "under hush_run"},
	{`--file (\w+)`, `the argument "files": ["$1"]`},
	{`with --file\b`, `with the argument "files"`},
	{`with --only\b`, `with the argument "only"`},
	{` \(--substitute \w+\)`, ""},
	{`--substitute (\w+)`, `the argument "substitute": ["$1"]`},
	{`--user '([^']*)'`, `"$1"`},
	{`, with a longer --timeout`, ""},
	{`; --max-bytes raises the cap`, ""},
})
