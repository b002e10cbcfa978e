package agent_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"hush/ui/agent"
	"hush/ui/hushtest"
)

// zutHost plays zut's part.
type zutHost struct {
	*peer
	panelID string
}

func startZut(t *testing.T, w *hushtest.World) *zutHost {
	z := &zutHost{peer: startPeer(t, w.In("../extension"), "zut")}
	if first := z.see(""); !strings.HasPrefix(first, `{"type":"hello","protocol_version":2,"name":"hush"`) {
		t.Fatalf("the first frame is %s", first)
	}
	z.send(args{"type": "hello_ack", "protocol_version": 2, "cwd": w.Dir})
	for _, tool := range agent.Tools() {
		z.see(`"register_tool"`, `"name":"`+tool.Name+`"`, `"schema":{"type":"object"`)
	}
	z.see(`"ready"`)
	return z
}

func (z *zutHost) call(id, tool string, with args) {
	z.send(args{"type": "tool_call", "id": id, "name": tool, "args": with})
}

// seePanel waits for a panel to open, and then until it takes keys.
func (z *zutHost) seePanel(texts ...string) {
	z.t.Helper()
	var frame struct{ Panel struct{ ID string } }
	_ = json.Unmarshal([]byte(z.see(append(texts, `"type":"open_panel"`)...)), &frame)
	z.panelID = frame.Panel.ID
	time.Sleep(350 * time.Millisecond)
}

func (z *zutHost) press(key string) {
	z.send(args{"type": "panel_key", "panel_id": z.panelID, "key": key})
}

func (z *zutHost) typeText(text string) {
	for _, letter := range text {
		z.send(args{"type": "panel_key", "panel_id": z.panelID, "key": "rune", "text": string(letter)})
	}
}

func TestZutPasswordPanel(t *testing.T) {
	w, server := newShop(t), mirror(t)
	z := startZut(t, w)
	z.call("a", "fetch_with_password", args{"url": server + "/private"})
	z.seePanel(`"title":"Password required"`, server+"/private", "zut drops pastes", `"footer":"type password  enter confirm  esc cancel"`)
	z.press("unknown")
	z.see("panel_render", "was dropped")
	z.typeText(typedPassword + "x")
	z.see(`"▸ ●●●●●●●●●●"`)
	z.press("backspace")
	z.see(`"▸ ●●●●●●●●●"`)
	z.press("enter")
	z.see(`"tool_result","id":"a"`, "successfully (password was 9 characters, not shown)", "[redacted:PASSWORD]")

	z.call("b", "fetch_with_password", args{"url": server + "/private"})
	z.seePanel()
	z.typeText(typedPassword)
	z.send(args{"type": "command_invoked", "id": "c", "name": "hush"})
	z.see(`"action":"open_panel","open_panel":{"id":"`+z.panelID, "Password required")
	z.send(args{"type": "panel_close", "panel_id": z.panelID})
	z.see(`"id":"b"`, "the person declined", `"is_error":true`)

	z.send(args{"type": "shutdown"})
	z.see("shutdown_ack")
	if z.exit() != 0 {
		t.Errorf("the extension failed:\n%s", z.output())
	}
	holdsNoValue(t, "a frame", z.output(), typedPassword)
	filesHoldNoValue(t, w, typedPassword)
}

func TestZutApprovesInItsPanel(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	result, _ := json.Marshal(storyResult)
	z := startZut(t, w)
	z.call("a", "hush_run", args{"command": "./story", "why": "to\x1b[2Jtest"})
	z.seePanel("Run this command with secrets?", "./story", "STRIPE_SECRET_KEY  stand-in")
	z.press("pagedown")
	z.see(`"┆ to\\x1b[2Jtest"`)
	z.call("b", "hush_run", args{"command": "true"})
	z.typeText("t")
	hushtest.Await(t, "the result", func() bool { return strings.Contains(z.output(), string(result)) })
	z.seePanel("Command  true")
	z.typeText("mnot now")
	z.press("enter")
	z.see(`"id":"b"`, "and said: not now")
	z.call("c", "hush_run", story)
	z.see(`"id":"c"`, string(result))
	if panels := strings.Count(z.output(), `"type":"open_panel"`); panels != 2 {
		t.Errorf("%d panels were opened", panels)
	}
}

func TestZutYieldsToAWindow(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	z := startZut(t, w)
	z.call("a", "hush_run", story)
	z.seePanel()
	window := openWindow(t, w)
	z.see("panel_close")
	window.allow()
	z.see(`"id":"a"`, "exit 0")
	ranOnce(t, w)
	z.call("b", "hush_run", story)
	window.allow()
	z.see(`"id":"b"`, "exit 0")
	if panels := strings.Count(z.output(), `"type":"open_panel"`); panels != 1 {
		t.Errorf("%d panels were opened", panels)
	}
}

func TestZutOutlivesBadFrames(t *testing.T) {
	z := startZut(t, newShop(t))
	z.sendLine(`{"type":"panel_key","text":"` + typedPassword)
	z.see(`"notify"`, "malformed")
	z.sendLine(`{"type":"something_new"}`)
	z.call("a", "nope", nil)
	z.see(`"id":"a"`, "unknown tool", `"is_error":true`)
	z.call("b", "hush_run", args{"command": strings.Repeat("x", 10<<20)})
	z.see(`"id":"b"`, "larger than", `"is_error":true`)
	z.send(args{"type": "command_invoked", "id": "c", "name": "hush", "args": "x"})
	z.see("No request waits here")
	z.see(`"command_response","id":"c"`)
	z.call("d", "hush_list_secrets", nil)
	z.see(`"id":"d"`, "3 secret(s) from shop")
	holdsNoValue(t, "a frame", z.output(), typedPassword)
}
