package setup

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// savers are the ways in which editors save the same text.
var savers = []func(string) string{
	func(text string) string { return text },
	func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") },
	func(text string) string { return strings.TrimSuffix(text, "\n") },
}

// In these files, what is «marked» is what setup adds and remove takes away.
func TestTheRestOfTheFileIsKept(t *testing.T) {
	for _, c := range []struct{ client, file string }{
		{"zed", `// settings
{
    "theme": "dark", /* é */
    "size": 1.50«,» // points
«    "context_servers": {
        "hush": {
            "command": "/bin/sh",
            "args": ["mcp"]
        }
    }
»}
// end
`},
		{"zed", "{\n\t\"context_servers\": {\n\t\t\"other\": {\"env\": {\"KEY\": \"FAKE\\u00e9\"},},\n\t\t// \"old\": {}\n«" +
			"\t\t\"hush\": {\n\t\t\t\"command\": \"/bin/sh\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t},\n»\t},\n}\n"},
		{"cursor", "{\n  \"mcpServers\": {«\n    \"hush\": {\n      \"command\": \"/bin/sh\",\n      \"args\": [\"mcp\"]\n    }\n  »}\n}\n"},
		{"gemini", `{"mcpServers":{"a":{"env":{"K":"FAKE"}}«, "hush": {"command": "/bin/sh", "args": ["mcp"]}»}}` + "\n"},
		{"opencode", `{"mcp": {"servers": {"a": {}«, "hush": {"type": "local", "command": ["/bin/sh","mcp"]}»}}}` + "\n"},
		{"codex", `# mine
note = """
[mcp_servers.hush]
"""

[mcp_servers.hush-two] # other
env = { KEY = "FAKE" }
[[profiles]]
limit = inf
«
[mcp_servers.hush]
command = "/bin/sh"
args = ["mcp"]
env_vars = […]
»`},
	} {
		var before strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(c.file, "»", "«"), "«") {
			if i%2 == 0 {
				before.WriteString(part)
			}
		}
		after := strings.NewReplacer("«", "", "»", "").Replace(c.file)
		for _, save := range savers {
			client := serverOnly(newMachine(t), c.client)
			write(t, client.Config, save(before.String()))
			plan := must(client.Add(false))
			check(t, plan.Apply())
			if got := shortened(read(client.Config)); got != save(after) || strings.Contains(plan.Preview, "FAKE") {
				t.Errorf("got\n%s\nwant\n%s\npreview\n%s", got, save(after), plan.Preview)
			}
			check(t, must(client.Remove()).Apply())
			if got := read(client.Config); got != save(before.String()) {
				t.Errorf("after remove: %q", got)
			}
		}
	}
}

func TestAnEntryIsUpdatedInPlaceAndRemovedWhole(t *testing.T) {
	for _, c := range []struct{ client, before, removed string }{
		{"cursor", "{\"mcpServers\": {\n // first\n \"hush\": {\"command\": \"FAKE-old\", \"args\": [\"mcp\"], \"env\": {\"K\": \"FAKE\"}},\n \"b\": {}\n}}",
			"{\"mcpServers\": {\n // first\n \"b\": {}\n}}"},
		{"codex", "a = 1\n\n[ mcp_servers . 'hush' ] # c\ncommand = \"FAKE-old\" # d\nenv_vars = ['OWN']\nargs = [\n 'mcp', # e\n]\n\n# next\n[b]\n[mcp_servers.hush.env]\nK = 'FAKE'\n",
			"a = 1\n\n# next\n[b]\n"},
	} {
		client := serverOnly(newMachine(t), c.client)
		write(t, client.Config, c.before)
		update, removal := must(client.Add(false)), must(client.Remove())
		check(t, update.Apply())
		if got := read(client.Config); got != strings.Replace(c.before, "FAKE-old", "/bin/sh", 1) {
			t.Errorf("updated to %s", got)
		}
		check(t, removal.Apply())
		if got := read(client.Config); got != c.removed {
			t.Errorf("removed to %q", got)
		}
		if previews := update.Preview + removal.Preview; strings.Contains(previews, "FAKE") || !strings.Contains(previews, "  ~ ") {
			t.Errorf("previews: %s", previews)
		}
	}
}

// Comments and line breaks go between any two tokens, with hush's entry in any place.
func TestAnyLayoutKeepsItsCommentsAndOtherEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{"", "", " ", "\n", "\r\n  ", "/*c*/", " //c\n", "\n//c\n\t"}
	const others = `{"a":[1],"s":{"b":1,"c":2}}`
	for range 3000 {
		members := []string{`"b" : 1`, `"c" : 2`}
		for range random.IntN(3) {
			at := random.IntN(len(members) + 1)
			members = append(members[:at:at], append([]string{`"hush":0`}, members[at:]...)...)
		}
		var text strings.Builder
		for token := range strings.FieldsSeq(`{ "a" : [ 1 ] , "s" : { ` + strings.Join(members, " , ") + []string{"", " ,"}[random.IntN(2)] + " } }") {
			text.WriteString(token + gaps[random.IntN(len(gaps))])
		}
		config := must(parseJSON(text.String()))
		e := edit{path: path{"s", "hush"}, value: "7"}
		if err := config.put(e); err != nil || !e.presentIn(config) {
			t.Fatalf("%q: %v", text.String(), err)
		}
		err := config.drop(edit{path: e.path}, true)
		comments := func(text string) int { return strings.Count(text, "/*c*/") + strings.Count(text, "//c") }
		if err != nil || config.get(nil) != others || comments(config.String()) != comments(text.String()) {
			t.Fatalf("%q became %q: %v", text.String(), config, err)
		}
	}
}

func TestAFileWithNoSettingsIsFilledIn(t *testing.T) {
	for _, text := range []string{"", "\n", bom, "// only a comment", "{}", "{ /* c */ }", "{\n}"} {
		c := must(newMachine(t).Find("zed"))
		write(t, c.Config, text)
		check(t, must(c.Add(false)).Apply())
		wantStatus(t, c, Registered)
	}
}

func TestABrokenFileIsRefusedUntouched(t *testing.T) {
	for _, c := range []struct{ client, file, want string }{
		{"cursor", "{\n\"a\": FAKE}", "line 2 is not valid JSON"},
		{"cursor", `{"a": "FAKE`, "line 1 is not valid JSON"},
		{"cursor", `["FAKE"]`, "not a JSON object"},
		{"cursor", `{"mcpServers": ["FAKE"]}`, "mcpServers is not an object"},
		{"cursor", `{"mcpServers": {"hush": {"url": "FAKE"}}}`, "remote server"},
		{"cursor", "\xff\xfe{\x00}\x00", "not saved as UTF-8"},
		{"cursor", strings.Repeat("[", 5<<20), "nested"},
		{"opencode", `{"permission": "FAKE"}`, "permission is not an object"},
		{"codex", "a = 1\nb = FAKE", "line 2 is not valid TOML"},
		{"codex", "FAKE = 1\nFAKE = 2", "not valid TOML"},
		{"codex", `mcp_servers = { a = { b = "FAKE" } }`, "headed [mcp_servers.hush]"},
		{"codex", "[[mcp_servers]]\na = 'FAKE'", "headed [mcp_servers.hush]"},
	} {
		client := must(newMachine(t).Find(c.client))
		write(t, client.Config, c.file)
		plan, err := client.Add(true)
		check(t, plan.Apply())
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "FAKE") || read(client.Config) != c.file {
			t.Errorf("%.40q: %v", c.file, err)
		}
	}
}

func TestLinksAndModes(t *testing.T) {
	m := newMachine(t)
	c := must(m.Find("claude"))
	target := filepath.Join(m.Home, "dotfiles", "claude.json")
	check(t, os.Symlink("dotfiles/claude.json", c.Config))
	if _, err := c.Add(false); err == nil || !strings.Contains(err.Error(), "link") {
		t.Errorf("a dangling link: %v", err)
	}
	write(t, target, "{}")
	check(t, os.Chmod(target, 0o444))
	if _, err := c.Add(false); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file: %v", err)
	}
	check(t, os.Chmod(target, 0o664))
	check(t, must(c.Add(false)).Apply())
	if must(os.Readlink(c.Config)) != "dotfiles/claude.json" || must(os.Stat(target)).Mode() != 0o664 || !strings.Contains(read(target), "hush") {
		t.Error("the link or the mode was lost")
	}
}

func TestApplyWorksOnTheFilesAsTheyAreThen(t *testing.T) {
	c := must(newMachine(t).Find("claude"))
	plan, settings := must(c.Add(true)), filepath.Join(c.folder, "settings.json")
	write(t, c.Config, `{"starts": 2}`)
	write(t, settings, `{`)
	if plan.Apply() == nil || read(c.Config) != `{"starts": 2}` {
		t.Error("one file was saved though the other is broken")
	}
	write(t, settings, `{}`)
	check(t, plan.Apply())
	if !strings.HasPrefix(read(c.Config), `{"starts": 2, "mcpServers"`) {
		t.Errorf("got %s", read(c.Config))
	}
}

func BenchmarkPlanOnALargeFile(b *testing.B) {
	c := must(newMachine(b).Find("claude"))
	text := "{\n  \"history\": [\n" + strings.Repeat("    {\"display\": \"run the tests and fix what fails\", \"pasted\": {}},\n", 30_000) + "  ]\n}\n"
	write(b, c.Config, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(c.Add(false))
	}
}
