package agent_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hush/ui/hushtest"
)

func TestOfficialClient(t *testing.T) {
	w := newShop(t)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: w.Server("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if size := len(session.InitializeResult().Instructions); size == 0 || size > 2000 {
		t.Errorf("%d bytes of instructions", size)
	}
	listed, err := session.ListTools(t.Context(), nil)
	if err != nil || len(listed.Tools) != 11 {
		t.Fatal(listed, err)
	}
	for _, tool := range listed.Tools {
		schema, _ := json.Marshal(tool.InputSchema)
		acts := slices.Contains([]string{"hush_run", "hush_request", "hush_job", "hush_add_secret", "fetch_with_password"}, tool.Name)
		if tool.Annotations.ReadOnlyHint == acts || len(tool.Description) > 400 || !strings.Contains(string(schema), `"cwd"`) {
			t.Errorf("%s: %+v %s", tool.Name, tool.Annotations, schema)
		}
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "hush_list_secrets"})
	if err != nil || !strings.HasPrefix(result.Content[0].(*sdk.TextContent).Text, "3 secret(s)") {
		t.Fatal(result, err)
	}
}

func TestBadInputLeavesTheServerServing(t *testing.T) {
	w := newShop(t)
	c := w.MCP()
	for line, want := range map[string]string{
		`{"jsonrpc":"2.0","id":70,"method":"` + stripeKey:                                     `"id":null,"error":{"code":-32700`,
		`[{"jsonrpc":"2.0","id":71,"method":"ping"}]`:                                         `"id":null,"error":{"code":-32600`,
		`{"id":"x72","method":"ping"}`:                                                        `"id":"x72","error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":73,"method":"tools/call","params":["` + stripeKey + `"]}`:      `"id":73,"error":{"code":-32602`,
		`{"jsonrpc":"2.0","id":74,"method":"tools/call"}`:                                     `"id":74,"error"`,
		`{"jsonrpc":"2.0","id":75,"method":"no/such"}`:                                        `"id":75,"error":{"code":-32601`,
		"\r\n\uFEFF" + `{"jsonrpc":"2.0","id":76,"method":"ping"}` + "\r":                     `"id":76,"result"`,
		`{"jsonrpc":"2.0","id":77,"method":"ping","x":"` + strings.Repeat("x", 33<<20) + `"}`: "longer than 32 MiB",
	} {
		c.SendLine(line)
		hushtest.Await(t, want, func() bool { return strings.Contains(c.Frames(), want) })
	}
	fails(t, c.Call("hush_get_secret", nil), `unknown tool "hush_get_secret"`, "hush_run")
	fails(t, c.Call(stripeKey, nil), "unknown tool;")
	fails(t, c.Request("tools/call", args{"name": "hush_run", "arguments": stripeKey}).Wait(), "failed: the arguments are not a JSON object")
	for want, with := range map[string]args{
		`the argument "command" is required`:              {"args": []string{stripeKey}},
		`the argument "command" must be a string`:         {"command": []string{stripeKey}},
		`the argument "args" must be an array of strings`: {"command": "ls", "args": stripeKey},
		`the argument "only" must be an array of strings`: {"command": "ls", "only": []*string{nil}},
		`the argument "env" must be an object of strings`: {"command": "ls", "env": args{"A": 1, "B": stripeKey}},
		`unknown argument "value"`:                        {"command": "ls", "value": stripeKey},
		"unknown argument\n":                              {"command": "ls", stripeKey: true},
		"the arguments are larger than 1 MiB":             {"command": "ls", "args": []string{strings.Repeat("x", 10<<20)}},
	} {
		fails(t, c.Call("hush_run", with), "failed: "+want, "next: ")
	}
	fails(t, c.Call("hush_add_secret", args{"key": "A", "where": stripeKey}), `failed: the argument "where" takes only library or project`)
	fails(t, c.Call("hush_describe_secret", args{"key": dbPassword}), "failed: ")
	succeeds(t, c.Call("hush_list_secrets", nil), "3 secret(s)")
	holdsNoValue(t, "a frame", c.Frames(), stripeKey, dbPassword)
}

// stripped is how some clients start a server.
func stripped(w *hushtest.World) *hushtest.World {
	bare := w.In("/")
	bare.Env = []string{"HOME=" + w.Home, "PATH=" + os.Getenv("PATH")}
	return bare
}

func TestStrippedEnvironment(t *testing.T) {
	w := newShop(t)
	w.Write("story", storyScript)
	window, c := openWindow(t, w), stripped(w).MCP()
	for tool, with := range map[string]args{"hush_list_secrets": nil, "hush_check_repo": nil, "hush_run": story, "hush_add_secret": {"key": "A"}} {
		fails(t, c.Call(tool, with), "failed: hush does not know which project this is", "next: pass cwd")
	}
	succeeds(t, c.Call("hush_list_sets", nil), "1 set(s)", "pass cwd")
	succeeds(t, c.Call("hush_list_secrets", args{"set": "shop"}), "3 secret(s)")
	fails(t, c.Call("hush_list_secrets", args{"cwd": w.Path("nope")}), "failed: there is no folder")
	succeeds(t, c.Call("hush_describe_secret", args{"key": "STRIPE_SECRET_KEY", "cwd": w.Dir}), "STRIPE_SECRET_KEY is set", "sk_test_•")
	isStory(t, window.allowed(c, "hush_run", args{"command": "./story", "cwd": w.Dir}))
	succeeds(t, stripped(w).With("CLAUDE_PROJECT_DIR="+w.Dir).MCP().Call("hush_list_secrets", nil), "3 secret(s)")
	fails(t, stripped(w).With("HOME=").MCP().Call("hush_list_secrets", args{"cwd": w.Dir}), "failed: ", "HOME")
}

func TestRoots(t *testing.T) {
	w := newShop(t)
	spaced := w.In("../my app")
	spaced.Stdin("FAKE-1234-abcd").Must("add", "APP_KEY")
	p := startPeer(t, stripped(w), "mcp")
	p.sendLine(`{"jsonrpc":"2.0","id":1,"method":"no/such"}`)
	p.see(`"id":1`, "-32601")
	p.sendLine(`{"jsonrpc":"2.0","id":2,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"roots":{}},"clientInfo":{"name":"t"}}}`)
	p.sendLine(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	list := func() {
		p.send(args{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": args{"name": "hush_list_secrets"}})
	}
	// The server waits only briefly for roots, and asks again at the next call.
	listWith := func(want string, uris ...string) {
		var roots []args
		for _, uri := range uris {
			roots = append(roots, args{"uri": uri})
		}
		hushtest.Await(t, want, func() bool {
			list()
			var request struct{ ID int }
			_ = json.Unmarshal([]byte(p.see("roots/list")), &request)
			p.send(args{"jsonrpc": "2.0", "id": request.ID, "result": args{"roots": roots}})
			return strings.Contains(p.see(`"id":3`, `"result"`), want)
		})
	}
	list()
	p.see("roots/list") // and never answered
	p.see(`"id":3`, "pass cwd")
	listWith("3 secret(s) from shop", "file://"+w.In("../docs").Dir, "file://"+w.Dir)
	list()
	p.see("3 secret(s) from shop")
	p.sendLine(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`)
	listWith("APP_KEY", "file://"+strings.ReplaceAll(spaced.Dir, " ", "%20"))

	// A call that is followed at once by the end of the input is still answered.
	list()
	_ = p.stdin.Close()
	p.see("APP_KEY")
	if p.exit() != 0 {
		t.Errorf("the server failed:\n%s", p.output())
	}
}

func TestAWaitingCallBlocksNoOther(t *testing.T) {
	w := newShop(t)
	window, c := openWindow(t, w), w.MCP()
	waiting := c.Go("hush_run", args{"command": "true"})
	window.await(1)
	succeeds(t, c.Request("ping", args{}).Wait(), "")
	succeeds(t, c.Call("hush_list_secrets", nil), "3 secret(s)")
	window.allow()
	succeeds(t, waiting.Wait(), "exit 0")
}
