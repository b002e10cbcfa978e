package proxy

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"hush/runner/httpcall/outbound"
)

// TestMain lets the test binary be the Go client.
func TestMain(m *testing.M) {
	if os.Getenv("GO_CLIENT") == "" {
		os.Exit(m.Run())
	}
	req := must(http.NewRequest(http.MethodGet, os.Getenv("URL"), nil))
	req.Header.Set("Authorization", "Bearer "+os.Getenv("KEY"))
	fmt.Print(reply{must(http.DefaultClient.Do(req))}.text()) //nolint:bodyclose // the process ends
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
		options = `{headers: {Authorization: "Bearer " + process.env.KEY}}`
		node24  = `node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2405 ? 0 : 1)'`
		stripe  = `const Stripe = require("stripe"), url = new URL(process.env.URL); new Stripe(process.env.KEY, {host: url.hostname, port: url.port || 443, maxNetworkRetries: 0, %s}).balance.retrieve().then(b => console.log(b.id))`
	)
	for _, client := range []struct{ name, installed, script string }{
		{"curl", "curl --version", `curl -sS --compressed -H "Authorization: Bearer $KEY" "$URL"`},
		{"wget", "wget --version", `wget -O- --ca-certificate="$SSL_CERT_FILE" --header "Authorization: Bearer $KEY" "$URL"`},
		{"git", "git --version", `git ls-remote "https://x-access-token:$KEY@${URL#https://}/repo.git"`},
		{"urllib", "python3 -c 'import ssl'", `python3 -c 'import os, urllib.request as u; print(u.urlopen(u.Request(os.environ["URL"], headers=` + header + `)).read())'`},
		{"requests", "python3 -c 'import requests'", `python3 -c 'import os, requests; print(requests.get(os.environ["URL"], headers=` + header + `).text)'`},
		{"httpx", "python3 -c 'import httpx'", `python3 -c 'import os, httpx; print(httpx.get(os.environ["URL"], headers=` + header + `).text)'`},
		{"fetch", node24, `node -e 'fetch(process.env.URL, ` + options + `).then(r => r.text()).then(console.log)'`},
		{"node-https", node24, `node -e 'require("https").get(process.env.URL, ` + options + `, r => r.pipe(process.stdout))'`},
		{"websocket", node24, `node -e 'new WebSocket(process.env.URL, ` + options + `).onmessage = m => { console.log(m.data); process.exit() }'`},
		{"openai", node24 + ` && node -e 'require.resolve("openai")'`, `node -e 'new (require("openai").OpenAI)({apiKey: process.env.KEY, baseURL: process.env.URL})
			.chat.completions.create({stream: true}).then(async events => { for await (const event of events) console.log(event.id) })'`},
		{"stripe-agent", node24 + ` && node -e 'require.resolve("stripe")'`, `node -e '` + fmt.Sprintf(stripe, `httpAgent: require("https").globalAgent`) + `'`},
		{"stripe-fetch", node24 + ` && node -e 'require.resolve("stripe")'`, `node -e '` + fmt.Sprintf(stripe, "httpClient: Stripe.createFetchHttpClient()") + `'`},
		{"go", `test "$(uname)" = Linux`, `GO_CLIENT=1 URL=` + shop + ` "$TEST_BINARY"`}, // Go never proxies loopback
	} {
		t.Run(client.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, api)
			run := func(script string) (string, error) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				cmd := exec.CommandContext(ctx, "sh", "-c", script)
				cmd.Dir = t.TempDir()
				cmd.Env = append(w.Env(), "KEY="+w.standIn, "URL="+w.at("localhost"), "TEST_BINARY="+must(os.Executable()),
					"PATH="+os.Getenv("PATH"), "NODE_PATH="+os.Getenv("NODE_PATH"), "HOME="+cmd.Dir, "GIT_CONFIG_NOSYSTEM=1")
				output, err := cmd.CombinedOutput()
				return string(output), err
			}
			if _, err := run(client.installed); err != nil {
				t.Skip("not installed, or too old")
			}
			output, err := run(client.script)
			sent, shown := "Bearer "+value, "Bearer "+marker
			if client.name == "git" {
				sent, shown = "Basic "+outbound.BasicToken("x-access-token:"+value), "refs/heads/main"
			}
			if err != nil || !strings.Contains(output, shown) || strings.Contains(output, "FAKE") {
				t.Fatalf("%v: %s", err, output)
			}
			if got := w.last().Header.Get("Authorization"); got != sent {
				t.Errorf("the server got %q", got)
			}
		})
	}
}
