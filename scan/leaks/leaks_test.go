package leaks

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"hush/scan/mask"
)

const (
	key      = "sk_FAKE_4eC39HqLyjWDarjtT1zdp7dc"
	password = `FAKE"pass\word-9f8e7d6c`
)

var secrets = []mask.Secret{{Name: "KEY", Value: key}, {Name: "PASSWORD", Value: password}}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, root string, files map[string]string) string {
	for name, text := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	root, err := filepath.EvalSymlinks(root)
	must(t, err)
	return root
}

// scan also checks that no value is anywhere in the report.
func scan(t *testing.T, root string, opts Options) Report {
	t.Helper()
	report, err := Scan(t.Context(), root, secrets, opts)
	must(t, err)
	if text, _ := json.Marshal(report); bytes.Contains(text, []byte("FAKE")) || bytes.Contains(text, []byte("null")) {
		t.Errorf("the report is %s", text)
	}
	return report
}

func expect(t *testing.T, report Report, trim string, want ...string) {
	t.Helper()
	var got []string
	for _, leak := range report.Leaks {
		got = append(got, strings.TrimPrefix(fmt.Sprintf("%s:%d %s", leak.File, leak.Line, leak.Name), trim))
	}
	for _, unread := range report.Unread {
		got = append(got, strings.TrimPrefix(unread.File, trim)+" unread")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func zstdPacked(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

func zipped(text string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	member, _ := w.Create("a")
	_, _ = member.Write([]byte(strings.Repeat(text, 50)))
	w.Close()
	return packed.String()
}

func TestTree(t *testing.T) {
	escaped, _ := json.Marshal(password)
	root := write(t, t.TempDir(), map[string]string{
		".gitignore": ".env*\n", ".env.bak": "A=1\nKEY=" + key, "app/.env": key + " " + key + "\n",
		"k8s.yml": "\n\nkey: " + base64.StdEncoding.EncodeToString([]byte("user:"+key)), "log.json": string(escaped),
		"binary": "\x00\x01" + key, "fragment": key[:len(key)-2], "empty": "", "short": "\x1f",
		".git/config": "url = https://x:" + key + "@host/", ".git/objects/a": key,
		"old.log.gz": gzipped("\n" + key), "cut.gz": gzipped(key)[:12], "a.zip": zipped(key),
		key + ".txt": key,
	})
	must(t, os.Symlink("loop", filepath.Join(root, "loop")))
	must(t, os.Symlink(write(t, t.TempDir(), map[string]string{"a": key}), filepath.Join(root, "out")))
	report := scan(t, root, Options{})
	expect(t, report, "", ".env.bak:2 KEY", ".git/config:1 KEY", "[redacted:KEY].txt:1 KEY", "app/.env:1 KEY", "binary:1 KEY",
		"k8s.yml:3 KEY", "log.json:1 PASSWORD", "old.log.gz:2 KEY", "a.zip unread", "cut.gz unread", "out unread")
	if !strings.Contains(report.Advice(), "KEY, PASSWORD") {
		t.Error(report.Advice())
	}
	expect(t, scan(t, filepath.Join(root, ".env.bak"), Options{}), "", ".env.bak:2 KEY")
}

func TestRepeatsAreBounded(t *testing.T) {
	report := scan(t, write(t, t.TempDir(), map[string]string{"log": strings.Repeat(key+"\n", maxRepeats+5)}), Options{})
	if len(report.Leaks) != maxRepeats || report.Omitted != 5 {
		t.Errorf("%d listed, %d omitted", len(report.Leaks), report.Omitted)
	}
}

func TestOneVeryLongLine(t *testing.T) {
	root := t.TempDir()
	file, err := os.Create(filepath.Join(root, "line"))
	must(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte(key), 64<<20)
	must(t, err)
	expect(t, scan(t, root, Options{}), "", "line:1 KEY")
}

func TestLargeFileAcrossItsParts(t *testing.T) {
	line := strings.Repeat("x", 63) + "\n"
	text := []byte(strings.Repeat(line, 3*partSize/len(line)))
	var want []string
	for _, offset := range []int{0, partSize - 10, partSize + 640, 2 * partSize, len(text) - len(key)} {
		copy(text[offset:], key)
		want = append(want, fmt.Sprintf("log:%d KEY", 1+bytes.Count(text[:offset], []byte("\n"))))
	}
	expect(t, scan(t, write(t, t.TempDir(), map[string]string{"log": string(text)}), Options{}), "", want...)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if report, err := Scan(ctx, t.TempDir(), secrets, Options{}); !errors.Is(err, context.Canceled) || report.Partial == "" {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestAgents(t *testing.T) {
	twice, _ := json.Marshal(password)
	twice, _ = json.Marshal(string(twice))
	home := write(t, filepath.Join(t.TempDir(), "[home]"), map[string]string{
		".claude/projects/p/1.jsonl": "{}\n" + string(twice), ".claude.json": key, "project/.mcp.json": key, "notes": key,
		"codex/sessions/2026/01/02/rollout-1.jsonl.zst": zstdPacked("{}\n{}\n" + key), "codex/sessions/broken.jsonl.zst": zstdPacked(key)[:14],
		".config/Code/User/workspaceStorage/1/chatSessions/a.json": key, "dotfiles/gemini.json": key, ".gemini/a": "",
		".codeium/windsurf/cascade/a.pb": "", ".local/share/zed/threads/threads.db": "",
	})
	must(t, os.Symlink("../dotfiles/gemini.json", filepath.Join(home, ".gemini/settings.json")))
	env := map[string]string{"HOME": home, "CODEX_HOME": filepath.Join(home, "codex"), "CLAUDE_CONFIG_DIR": filepath.Join(home, ".claude")}
	report := scan(t, filepath.Join(home, "project"), Options{Scope: Agents, Getenv: func(name string) string { return env[name] }})
	expect(t, report, home+"/", ".claude.json:1 KEY", ".claude/projects/p/1.jsonl:2 PASSWORD",
		".config/Code/User/workspaceStorage/1/chatSessions/a.json:1 KEY", "codex/sessions/2026/01/02/rollout-1.jsonl.zst:3 KEY",
		"dotfiles/gemini.json:1 KEY", "project/.mcp.json:1 KEY",
		".codeium/windsurf/cascade unread", ".local/share/zed/threads/threads.db unread", "codex/sessions/broken.jsonl.zst unread")
	if report.Leaks[0].Agent != "Claude Code" || report.Files != 6 {
		t.Errorf("%+v", report)
	}
}

func TestEachAgentsTranscriptsAreSearched(t *testing.T) {
	agents := map[string]string{
		".config/Claude/local-agent-mode-sessions/a/audit.jsonl":                         "Claude Desktop",
		"Library/Logs/Claude/mcp.log":                                                    "Claude Desktop",
		".codex/thread_history_1.sqlite-wal":                                             "Codex",
		".cursor/projects/p/agent-transcripts/a.jsonl":                                   "Cursor",
		"Library/Application Support/Cursor/User/globalStorage/state.vscdb":              "Cursor",
		"config/Code - Insiders/User/profiles/p/globalStorage/emptyWindowChatSessions/a": "VS Code",
		".vscode-server/data/User/workspaceStorage/1/GitHub.copilot-chat/transcripts/a":  "VS Code",
		".copilot/session-state/a/events.jsonl":                                          "Copilot CLI",
		".gemini/tmp/p/chats/a.json":                                                     "Gemini CLI",
		".qwen/projects/p/chats/a.jsonl":                                                 "Qwen Code",
		"data/devin/cli/sessions.db":                                                     "Devin",
		".local/share/opencode/opencode.db-wal":                                          "opencode",
		"project/.crush/crush.db":                                                        "Crush",
		"project/.zed/settings.json":                                                     "Zed",
		".local/state/zut/sessions/a.jsonl":                                              "zut",
	}
	files := map[string]string{}
	for file := range agents {
		files[file] = key
	}
	home := write(t, t.TempDir(), files)
	env := map[string]string{"HOME": home, "XDG_CONFIG_HOME": filepath.Join(home, "config"), "XDG_DATA_HOME": filepath.Join(home, "data")}
	report := scan(t, filepath.Join(home, "project"), Options{Scope: Agents, Getenv: func(name string) string { return env[name] }})
	found := map[string]string{}
	for _, leak := range report.Leaks {
		found[strings.TrimPrefix(leak.File, home+"/")] = leak.Agent
	}
	if !maps.Equal(found, agents) {
		t.Errorf("found %v", found)
	}
}

func BenchmarkTranscripts(b *testing.B) {
	line := `{"type":"assistant","message":{"content":[{"type":"text","text":"I will read the file first.\n\nfunc main() {\n\tfmt.Println(\"hello\")\n}"}]},` +
		`"uuid":"0f8fad5b-d9cb-469f-a165-70867728950e","timestamp":"2026-01-02T03:04:05.678Z"}` + "\n"
	text := strings.Repeat(line, 16<<20/len(line))
	files := map[string]string{}
	for i := range 8 {
		files[fmt.Sprintf(".claude/projects/p/%d.jsonl", i)] = text
	}
	env := map[string]string{"HOME": write(b, b.TempDir(), files)}
	b.SetBytes(int64(len(files) * len(text)))
	for b.Loop() {
		_, err := Scan(b.Context(), env["HOME"], secrets, Options{Scope: Agents, Getenv: func(name string) string { return env[name] }})
		must(b, err)
	}
}

func TestPastTheTotalEachFileKeepsOnePlace(t *testing.T) {
	files := map[string]string{}
	for i := range maxLeaks/maxRepeats + 2 {
		files[fmt.Sprint(i)] = strings.Repeat(key+"\n", maxRepeats)
	}
	if report := scan(t, write(t, t.TempDir(), files), Options{}); len(report.Leaks) != maxLeaks+2 || report.Omitted != 2*(maxRepeats-1) {
		t.Errorf("%d listed, %d omitted", len(report.Leaks), report.Omitted)
	}
}

func TestAZstdWindowTooLargeIsListedAsUnread(t *testing.T) {
	const frameOf64MiB = "\x28\xb5\x2f\xfd\x00\x80" + "\x09\x00\x00x"
	if report := scan(t, write(t, t.TempDir(), map[string]string{"log.zst": frameOf64MiB}), Options{}); !strings.Contains(fmt.Sprint(report.Unread), "window") {
		t.Errorf("unread: %v", report.Unread)
	}
}
