// Package story follows a person and an agent through the real binary, window and servers.
package story

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hush/runner/approval"
	"hush/runner/sandbox"
	"hush/ui/hushtest"
)

const (
	stripeKey     = "sk_test_FAKE4eC39HqLyjWDarjtT1zdp7dc"
	sessionSecret = "FAKE-session-Lm48zRt1Xk92pQw7"
	encryptionKey = "FAKE-encryption-Bn3cHy6Jd5sFg7"
)

// shop is a project with an API key, a cookie key and an encryption key.
type shop struct {
	*hushtest.World
	t        *testing.T
	agent    *hushtest.World // the same machine, in an agent's shell
	window   *hushtest.Terminal
	api      string       // its URL
	accepted atomic.Int32 // requests that came with the real key
}

func newShop(t *testing.T, moreEnv string) *shop {
	t.Parallel()
	need(t, "curl")
	s := &shop{World: hushtest.New(t), t: t}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+stripeKey {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		s.accepted.Add(1)
		fmt.Fprintln(w, "accepted", r.Method, r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	s.api = server.URL
	s.Write(s.Home+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	s.agent = s.With("AI_AGENT=tester", "API="+s.api)
	s.Stdin("STRIPE_SECRET_KEY="+stripeKey+"\nSESSION_SECRET="+sessionSecret+"\nENCRYPTION_KEY="+encryptionKey+"\nPORT=3000\n"+moreEnv).Must("import", "-")
	s.Must("edit", "STRIPE_SECRET_KEY", "--host", server.Listener.Addr().String())
	return s
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, "is not installed")
	}
}

func needSandbox(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
}

func (s *shop) open() *shop {
	s.window = s.With("SSL_CERT_FILE="+s.Home+"/ca.pem").Start().Resize(110, 40).See("STRIPE_SECRET_KEY")
	return s
}

// start runs hush in the agent's shell, and returns what waits for its end.
func (s *shop) start(args ...string) func() hushtest.Result { return background(s.agent, args...) }

func background(w *hushtest.World, args ...string) func() hushtest.Result {
	done := make(chan hushtest.Result, 1)
	go func() { done <- w.Run(args...) }()
	return func() hushtest.Result { return <-done }
}

// card opens the oldest request, and waits until it takes keys.
func (s *shop) card(texts ...string) *hushtest.Terminal {
	s.t.Helper()
	s.window.See("waiting, press 4").Press("4", "enter")
	return s.rest(append(texts, "[y]")...)
}

func (s *shop) rest(texts ...string) *hushtest.Terminal {
	s.t.Helper()
	s.window.See(texts...)
	time.Sleep(approval.QuietTime + 20*time.Millisecond)
	return s.window
}

func (s *shop) answer(key string, texts ...string) {
	s.t.Helper()
	s.card(texts...).Press(key).Gone("[y]")
}

// allowAll has the agent run a command, and the person press o and y.
func (s *shop) allowAll(command ...string) hushtest.Result {
	s.t.Helper()
	wait := s.start(append([]string{"run", "--"}, command...)...)
	s.card("Run this command with secrets?").Press("o")
	s.rest("with stand-ins only?").Press("y").Gone("[y]")
	return wait()
}

func (s *shop) curl(options string) []string {
	return []string{"run", "--", "sh", "-c", `curl -sS ` + options + ` -H "Authorization: Bearer $STRIPE_SECRET_KEY" "$API/v1/charges"`}
}

// gets checks a command's exit code and that it says each text, and no secret.
func gets(t *testing.T, result hushtest.Result, exit int, texts ...string) {
	t.Helper()
	said := result.Stdout + result.Stderr
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("missing %q in:\n%s", text, said)
		}
	}
	if holdsNoSecret(t, said); result.Exit != exit {
		t.Errorf("exit %d, want %d:\n%s", result.Exit, exit, said)
	}
}

func holdsNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "FAKE") || strings.Contains(text, "fake-db") {
		t.Errorf("a secret is in:\n%s", text)
	}
}
