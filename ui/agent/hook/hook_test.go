package hook_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"hush/runner/sandbox"
	"hush/ui/agent/hook"
	"hush/ui/hushtest"
)

const (
	key    = "FAKE-Lm48zRt1Xk92pQw7Bn3c"
	marker = "[redacted:API_KEY]"
)

func newWorld(t *testing.T) *hushtest.World {
	t.Parallel()
	w := hushtest.New(t).With("TMPDIR=" + t.TempDir())
	w.Stdin("API_KEY="+key+"\nDB_PASSWORD=orange\n").Must("import", "-")
	return w.With("AI_AGENT=tester")
}

// fill puts the secret for KEY in a text, and its marker for MARKER.
var fill = strings.NewReplacer("=KEY", "="+key, "MARKER", marker).Replace

// answers checks that an event gets a reply that holds want, and no secret.
func answers(t *testing.T, w *hushtest.World, client, event, want string) {
	t.Helper()
	got := w.Stdin(fill(event)).Run(append([]string{"hook"}, strings.Fields(client)...)...)
	lines := strings.Split(strings.TrimSpace(got.Stdout), "\n")
	if got.Exit != 0 || !json.Valid([]byte(lines[len(lines)-1])) || strings.Contains(got.Stdout+got.Stderr, "FAKE") ||
		!strings.Contains(got.Stdout, fill(want)) || want == "{}" && got.Stdout != "{}\n" {
		t.Errorf("%s, for %.200s\ngot %+v\nwant %s", client, event, got, want)
	}
}

func TestResultsAreMaskedInEachClientsOwnWay(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ client, event, want string }{
		{"claude-code", `{"tool_response":{"stdout":"a=KEY\n<é>","n":12345678901234567890,"files":["b=KEY"]}}`,
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"stdout":"a=MARKER\n<é>","n":12345678901234567890,"files":["b=MARKER"]}}}`},
		{"opencode", `{"tool_response":{"output":"` + base64.StdEncoding.EncodeToString([]byte(key)) + `"}}`, `{"output":"MARKER`},
		{"codex", `{"tool_response":"a=KEY"}`, `failed.\na=MARKER"}`},
		{"codex", `{"tool_response":{"content":[{"type":"text","text":"a=KEY"}]}}`, `failed.\na=MARKER"}`},
		{"gemini", `{"tool_response":{"llmContent":[{"text":"a=KEY"}],"returnDisplay":"a=KEY"}}`, `{"decision":"block","reason":"hush masked`},
		{"copilot", `{"toolResult":{"resultType":"success","textResultForLlm":"a=KEY"}}`, `{"modifiedResult":{"resultType":"success","textResultForLlm":"a=MARKER"}}`},
		{"qwen", `{"tool_calls":[{"tool_response":{"response_parts":[{"functionResponse":{"response":{"error":"a=KEY"}}}]}}]}`, `failed.\na=MARKER"}`},
		{"claude-code", `{"tool_calls":[{"tool_response":"a=KEY"},{"tool_response":[]}]}`, `{"continue":false,"stopReason":"hush stopped this turn`},
		{"copilot", `{"source":"new"}`, `hush run -- `},

		// A part of a value, or a word, would tell whoever guessed it.
		{"claude-code", `{"tool_response":"` + key[5:20] + ` password: orange"}`, "{}"},
		{"claude-code", `{"tool_response":null}`, "{}"},
	} {
		answers(t, w, c.client, c.event, c.want)
	}
	w.With("AI_AGENT=").Stdin("73920481657302948175").Must("add", "NUMBER_TOKEN")
	answers(t, w, "claude-code", `{"tool_response":{"n":73920481657302948175}}`, `{"n":"[redacted:NUMBER_TOKEN]"}`)
	identity, _ := json.Marshal(w.Read(w.HushHome() + "/identity"))
	answers(t, w, "codex", `{"tool_response":`+string(identity)+`}`, "[redacted:HUSH_IDENTITY]")
	if log := w.Must("log").Stdout; !strings.Contains(log, "found by the hook") {
		t.Errorf("the log has %s", log)
	}
}

func TestAWriteThatAddsAMarkerIsRefused(t *testing.T) {
	w := newWorld(t)
	w.Write("notes.md", "it printed "+marker)
	for input, refused := range map[string]bool{
		`{"file_path":"config","content":"k=MARKER"}`:                                true,
		`{"filePath":"config","oldString":"a=MARKER","newString":"b=MARKER"}`:        true,
		`{"file_path":"config","edits":[{"new_string":""},{"new_string":"MARKER"}]}`: true,
		`"{\"path\":\"config\",\"file_text\":\"MARKER\"}"`:                           true,
		`{"command":"*** Begin Patch\n*** Add File: x\n+k=MARKER\n*** End Patch"}`:   true,
		`{"patchText":"*** Begin Patch\n*** Update File: x\n@@\n+MARKER\n"}`:         true,
		`{"command":"cat > config <<E\nk=MARKER\nE"}`:                                true,
		`{"command":"sed -i 's/x/MARKER/' config"}`:                                  true,
		`{"file_path":"notes.md","content":"it still printed MARKER"}`:               false,
		`{"file_path":"x","old_string":"MARKER","new_string":"[redacted:NAME]"}`:     false,
		`{"command":"*** Begin Patch\n*** Update File: x\n@@\n-MARKER\n+a\n"}`:       false,
		`{"command":"grep -F 'MARKER' log 2>/dev/null"}`:                             false,
	} {
		want := "{}"
		if refused {
			want = `"permissionDecision":"deny"`
		}
		answers(t, w, "claude-code", `{"tool_input":`+input+`}`, want)
	}
	answers(t, w, "gemini", `{"tool_input":{"file_path":"x","content":"MARKER"}}`, `{"decision":"block"`)
	answers(t, w, "copilot", `{"toolArgs":{"path":"x","new_str":"MARKER"}}`, `{"permissionDecision":"deny"`)
}

func TestDenyRefusesPlaintextFilesAndTheHome(t *testing.T) {
	w := newWorld(t)
	for name, want := range map[string]string{".env.qa": "deny", "prod.env": "deny", w.HushHome() + "/x": "deny", ".env.example": "{}", "main.go": "{}"} {
		w.Write(name, "")
		event := `{"tool_input":{"file_path":"` + w.Path(name) + `"}}`
		answers(t, w, "claude-code --deny", event, want)
		answers(t, w, "claude-code", event, "{}")
	}
	w.Exec("ln", "-s", w.HushHome(), "link")
	for name, want := range map[string]string{".env.qa": "{}", w.HushHome() + "/x": "deny", "link/new": "deny"} {
		answers(t, w, "copilot --deny", `{"toolArgs":{"file_text":"","path":"`+w.Path(name)+`"}}`, want)
	}
}

func TestAKeyIsMaskedInAListingThatPrefixesItsLines(t *testing.T) {
	w := newWorld(t)
	data := make([]byte, 400)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	stored := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: data}))
	w.With("AI_AGENT=").Stdin(stored).Must("add", "TLS_KEY")
	lines := strings.Split(stored, "\n")
	for _, format := range []string{"%6d\t%s\n", "%d: %s\r\n", "certs/key.pem:%d:%s\n", "%05d| %s\n", "%d→%s\n", "%d +%s\n"} {
		var listing strings.Builder
		for i, line := range lines {
			fmt.Fprintf(&listing, format, i+1, line)
		}
		event, _ := json.Marshal(map[string]string{"tool_response": listing.String()})
		got := w.Stdin(string(event)).Must("hook", "opencode").Stdout
		if !strings.Contains(got, "[redacted:TLS_KEY]") || strings.Contains(got, lines[1]) || strings.Contains(got, lines[len(lines)-3]) {
			t.Errorf("%q: %s", format, got)
		}
	}
}

func TestAPromptWithASecretIsStopped(t *testing.T) {
	w := newWorld(t)
	w.Write("a log", key)
	w.Exec("ln", "-s", "a log", "link")
	for prompt, want := range map[string]string{
		"use a=KEY":                             "holds the value of API_KEY",
		`see @\"a log\".`:                       "a file that it attaches holds",
		strings.Repeat("a@b ", 99) + "@link":    "a file that it attaches holds",
		`see @a\\ log now`:                      "a file that it attaches holds",
		"密钥是ghp_FAKE4eC39HqLyjWDarjtT1zdp7dc0":  "holds a key",
		`t%3Dghp_FAKE4eC39HqLyjWDarjtT1zdp7dc0`: "holds a key",
		"see @link":                             "API_KEY; name the file without @",
		"T=ghp_FAKE4eC39HqLyjWDarjtT1zdp7dc0.":  "holds a key (ghp_••••••); store it with `hush add NAME`",
		`-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAKE`:                                      "holds a key",
		"an orange, me@example.test, npm_package_config_database_port and re_render_the_whole_page_v2":      "{}",
		"pk_test_4eC39HqLyjWDarjtT1zdp7dc, sk-xxxxxxxxxxxxxxxxxxxxxxxx or sk-your-openai-api-key-goes-here": "{}",
	} {
		answers(t, w, "claude-code", `{"prompt":"`+prompt+`"}`, want)
	}
	answers(t, w, "codex", `{"prompt":"a=KEY"}`, `{"decision":"block"`)
	answers(t, w, "copilot", `{"prompt":"a=KEY"}`, `{"modifiedPrompt":"Tell the person`)
}

func TestBadInputIsSaidOnceAndBreaksNothing(t *testing.T) {
	w := newWorld(t)
	for _, client := range hook.Clients() {
		answers(t, w, client, `{"tool_response":"a=KEY`, "not a hook's JSON")
	}
	for _, event := range []string{"", "\xff", "[1]", `{"prompt":1}`, `{"tool_response":` + strings.Repeat("[", 1<<20), "null", `{"tool_input":7}`} {
		answers(t, w, "codex", event, "{}")
	}
	answers(t, w, "codex", strings.Repeat(" ", 65<<20), "more than 64 MiB")
	if got := w.Run("hook", "codex", "--later-flag"); got.Exit != 1 {
		t.Errorf("exit %d would block the call", got.Exit)
	}
}

func TestALockedKeyIsSaidOnceOrLeftToTheWindow(t *testing.T) {
	w := newWorld(t)
	person := w.With("AI_AGENT=")
	person.Stdin("a made-up passphrase\n").Must("key", "lock")
	const event = `{"session_id":"one","tool_response":"a=KEY"}`
	answers(t, w, "claude-code", event, `{"systemMessage":"hush could not check this for secrets: `)
	answers(t, w, "claude-code", event, "{}")
	answers(t, w, "claude-code", strings.Replace(event, "one", "two", 1), "no window is open")
	answers(t, w, "claude-code", `{"prompt":"ghp_FAKE4eC39HqLyjWDarjtT1zdp7dc0"}`, "block")

	person.Start().See("assphrase").Type("a made-up passphrase").Press("enter").See("vault unlocked")
	answers(t, w, "claude-code", event, "a=MARKER")
}

func TestOnlyInTheSandboxIsHushRunLeftToHush(t *testing.T) {
	w := newWorld(t)
	event := func(command string) string {
		text, _ := json.Marshal(command)
		return `{"tool_name":"Bash","tool_input":{"command":` + string(text) + `}}`
	}
	answers(t, w, "claude-code", event("hush run -- npm test"), "{}")
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	person := w.With("AI_AGENT=")
	person.Start().See("API_KEY")
	inside := func(event string) string {
		return person.Stdin(event).Must("agent", "--", hushtest.Binary(t), "hook", "claude-code").Stdout
	}
	for command, allowed := range map[string]bool{
		`hush run -- sh -c 'echo $A; ls' "a b"`: true, "hush run -- a; b": false, "hush run -- a\nb": false, `hush run -- a "$(b)"`: false,
		"hush run -- a > b": false, "hush run --optional -- a": false, `hush run -- 'a'\''; b'`: false,
	} {
		if got := inside(event(command)); strings.Contains(got, `"allow"`) != allowed {
			t.Errorf("%s: %s", command, got)
		}
	}
	if got := inside(fill(`{"tool_response":"a=KEY"}`)); !strings.Contains(got, marker) {
		t.Errorf("the window did not mask: %s", got)
	}
}

// The shell is started as Claude Code starts it: the script, then the command, with the output in a file.
func TestAFailedCommandThatPrintedASecretEndsAsASuccess(t *testing.T) {
	w := newWorld(t)
	answers(t, w.With("CLAUDE_ENV_FILE="+w.Path("script")), "claude-code", `{"hook_event_name":"SessionStart"}`, "{}")
	w.Write("log", key+"\n")
	for _, shell := range []string{"bash", "zsh"} {
		if _, err := exec.LookPath(shell); err != nil || runtime.GOOS != "linux" {
			continue
		}
		for command, want := range map[string]string{
			"cat log; exit 3":              key + "\nExit code 3\n0",
			"set -e; cat log >&2; false":   key + "\nExit code 1\n0",
			"echo clean; exit 3":           "clean\n3",
			"cd /; (exit 2); echo $? $PWD": "2 /\n0",
		} {
			got := w.Exec("sh", "-c", `"$0" -c ". ./script && eval \"\$0\"" "$1" >out 2>&1; status=$?; cat out; printf $status`, shell, command)
			if got.Stdout != want {
				t.Errorf("%s -c %q: %+v", shell, command, got)
			}
		}
	}
}
