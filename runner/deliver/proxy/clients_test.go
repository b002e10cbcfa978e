package proxy_test

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"hush/runner/deliver/proxy/proxytest"
	"hush/runner/httpcall/outbound"
)

// TestMain lets the test binary be the Go client.
func TestMain(m *testing.M) {
	if os.Getenv("GO_CLIENT") == "" {
		os.Exit(m.Run())
	}
	req := must(http.NewRequest(http.MethodGet, os.Getenv("URL"), nil))
	req.Header.Set("Authorization", "Bearer "+os.Getenv("KEY"))
	fmt.Print(proxytest.Reply{Response: must(http.DefaultClient.Do(req))}.Text()) //nolint:bodyclose // the process ends
}

// api answers each client in a form that it accepts, and echoes the credential.
func api(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	echoed := r.Header.Get("Authorization")
	switch {
	case echoed == "":
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	case r.Header.Get("Upgrade") == "websocket":
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		fmt.Fprintf(conn, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n\x81%c%s",
			base64.StdEncoding.EncodeToString(accept[:]), len(echoed), echoed)
		_, _ = io.Copy(io.Discard, conn)
	case strings.HasSuffix(r.URL.Path, "/info/refs"):
		fmt.Fprintf(w, "%040d\trefs/heads/main\n", 1)
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"id\": %q}\n\ndata: [DONE]\n\n", echoed)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"id": echoed})
	}
}

// Each client runs with nothing but PATH, the proxy's variables and the
// stand-in. One that is not installed is skipped; NODE_PATH finds the SDKs.
func TestRealClients(t *testing.T) {
	const (
		header  = `{"Authorization": "Bearer " + os.environ["KEY"]}`
		headers = `headers: {Authorization: "Bearer " + process.env.KEY}`
		node    = "command -v node"
	)
	has := func(module string) string { return `node -e 'require.resolve("` + module + `")'` }
	for _, client := range []struct{ name, installed, script string }{
		{"curl", "command -v curl", `curl -sS --compressed -H "Authorization: Bearer $KEY" "$URL"`},
		{"wget", "command -v wget", `wget -O- --ca-certificate="$SSL_CERT_FILE" --header "Authorization: Bearer $KEY" "$URL"`},
		{"git", "command -v git", `GIT_CONFIG_NOSYSTEM=1 git ls-remote "https://x-access-token:$KEY@${URL#https://}/repo.git"`},
		{"urllib", "python3 -c 'import ssl'", `python3 -c 'import os, urllib.request as u; print(u.urlopen(u.Request(os.environ["URL"], headers=` + header + `)).read())'`},
		{"requests", "python3 -c 'import requests'", `python3 -c 'import os, requests; print(requests.get(os.environ["URL"], headers=` + header + `).text)'`},
		{"fetch", node, `node -e 'fetch(process.env.URL, {` + headers + `}).then(r => r.text()).then(console.log)'`},
		{"own-agent", node, `node -e 'https.get(process.env.URL, {agent: new https.Agent(), ` + headers + `}, r => r.pipe(process.stdout))'`},
		{"http2", node, `node -e 'const s = http2.connect(process.env.URL); s.request({authorization: "Bearer " + process.env.KEY}).on("end", () => s.close()).pipe(process.stdout)'`},
		{"undici", has("undici"), `node -e 'const u = require("undici"); u.request(process.env.URL, {dispatcher: new u.Agent(), ` + headers + `}).then(r => r.body.text()).then(console.log)'`},
		{"axios", has("axios"), `node -e 'require("axios").get(process.env.URL, {` + headers + `}).then(r => console.log(r.data))'`},
		{"ws", has("ws"), `node -e 'new (require("ws"))(process.env.URL, {` + headers + `}).onmessage = m => { console.log(m.data); process.exit() }'`},
		{"openai", has("openai"), `node -e 'new (require("openai").OpenAI)({apiKey: process.env.KEY, baseURL: process.env.URL})
			.chat.completions.create({stream: true}).then(async events => { for await (const event of events) console.log(event.id) })'`},
		{"stripe", has("stripe"), `node -e 'const url = new URL(process.env.URL)
			require("stripe")(process.env.KEY, {host: url.hostname, port: url.port}).refunds.create({charge: "ch_1"}).then(r => console.log(r.id))'`},
		{"go", `test "$(uname)" = Linux`, `GO_CLIENT=1 URL=` + shop + ` "$TEST_BINARY"`}, // Go never proxies loopback
	} {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, api)
			w.Setenv("URL", w.At("localhost"))
			w.Setenv("TEST_BINARY", must(os.Executable()))
			if _, err := w.Shell(client.installed); err != nil {
				t.Skip("not installed")
			}
			output, err := w.Shell(client.script)
			sent, shown := "Bearer "+value, "Bearer "+marker
			if client.name == "git" {
				sent, shown = "Basic "+outbound.BasicToken("x-access-token:"+value), "refs/heads/main"
			}
			if err != nil || !strings.Contains(output, shown) || strings.Contains(output, "FAKE") {
				t.Fatalf("%v: %s", err, output)
			}
			if got := w.Last().Header.Get("Authorization"); got != sent {
				t.Errorf("the server got %q", got)
			}
		})
	}
}

func TestNodeIsRoutedOnlyForHTTP(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(echo))
	defer plain.Close()
	w := newWorld(t, echo, "127.0.0.1")
	if _, err := w.Shell("command -v node"); err != nil {
		t.Skip("node is not installed")
	}
	w.Setenv("URL", plain.URL)
	output, err := w.Shell(`node -e '(async () => {
		const url = new URL(process.env.URL), headers = {Authorization: process.env.KEY}
		console.log(await (await fetch(url, {headers})).text())
		await new Promise(done => http.get(url, {headers, agent: new http.Agent()}, r => r.on("data", d => done(console.log("" + d)))))
		const raw = net.connect({host: url.hostname, port: url.port}, () => { console.log(raw.remotePort == url.port); raw.destroy() })
	})()' 2>/dev/null`)
	if err != nil || output != marker+"\n"+marker+"\ntrue" {
		t.Errorf("%v: %s", err, output)
	}
}
