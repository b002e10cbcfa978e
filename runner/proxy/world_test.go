package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hush/runner/httpcall/outbound"
)

const (
	value    = "sk_test_FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJ"
	marker   = "[redacted:KEY]"
	shopHost = "api.shop.test"
	shop     = "https://" + shopHost
)

// A world is a TLS server for every name, the person's own proxy, which routes
// every name to that server, and a run's proxy with KEY bound to the shop and localhost.
type world struct {
	*Proxy
	t       testing.TB
	standIn string
	server  *httptest.Server
	ca      *authority // the server's
	client  *http.Client

	mu       sync.Mutex
	requests []*http.Request
	swaps    []Swap
}

func newWorld(t testing.TB, handler http.HandlerFunc, bound ...string) *world {
	t.Helper()
	w := &world{t: t, ca: must(newAuthority())}
	w.server = httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		w.requests = append(w.requests, r)
		w.mu.Unlock()
		handler(out, r)
	}))
	stranger := must(newAuthority())
	w.server.Config.ErrorLog, w.server.EnableHTTP2 = silent(), true
	w.server.TLS = &tls.Config{
		NextProtos:   []string{"h2", "http/1.1"},
		Certificates: []tls.Certificate{*must(w.ca.certify("127.0.0.1"))},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			switch hello.ServerName {
			case "untrusted.shop.test":
				return stranger.certify(hello.ServerName)
			case "misnamed.shop.test":
				return w.ca.certify("other.test")
			}
			return w.ca.certify(hello.ServerName)
		},
	}
	w.server.StartTLS()
	t.Cleanup(w.server.Close)

	if bound == nil {
		bound = []string{"*.shop.test", "localhost"}
	}
	w.Proxy = must(Start(Config{
		Secrets:    []Secret{{"KEY", value, bound}},
		Env:        []string{"HTTPS_PROXY=" + w.startPersonsProxy(), "SSL_CERT_FILE=" + writeFile(t, "ca.pem", string(w.ca.pem()))},
		CommandEnv: []string{"SSL_CERT_FILE=" + writeFile(t, "agent.pem", string(stranger.pem()))},
		OnSwap: func(swap Swap) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.swaps = append(w.swaps, swap)
		},
	}))
	t.Cleanup(func() { w.Close() })
	w.standIn = w.StandIns()[0].Value
	w.client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(w.url()), TLSClientConfig: w.trust(), DisableCompression: true}}
	return w
}

func (w *world) startPersonsProxy() string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic "+outbound.BasicToken("person:FAKE") || r.Host == "blocked.test:443" {
			out.WriteHeader(http.StatusForbidden)
			return
		}
		remote, err := net.Dial("tcp", w.server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer remote.Close()
		conn, _, _ := http.NewResponseController(out).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, established)
		go func() {
			_, _ = io.Copy(remote, conn)
			remote.Close()
		}()
		_, _ = io.Copy(conn, remote)
	}))
	w.t.Cleanup(server.Close)
	return "http://person:FAKE@" + server.Listener.Addr().String()
}

func (w *world) variable(name string) string {
	env := w.Env()
	return env[slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, name+"=") })][len(name)+1:]
}

func (w *world) url() *url.URL { return must(url.Parse(w.variable("HTTPS_PROXY"))) }

func (w *world) trust() *tls.Config {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(must(os.ReadFile(w.variable("NODE_EXTRA_CA_CERTS"))))
	return &tls.Config{RootCAs: pool}
}

// at returns the server's own address under a loopback name.
func (w *world) at(host string) string { return strings.Replace(w.server.URL, "127.0.0.1", host, 1) }

func (w *world) request(url string) *http.Request {
	req := must(http.NewRequest(http.MethodGet, url, nil))
	req.Header.Set("Authorization", "Bearer "+w.standIn)
	return req
}

// open returns a reply whose body is closed when the test ends.
func (w *world) open(req *http.Request) reply {
	w.t.Helper()
	response, err := w.client.Do(req)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { response.Body.Close() })
	return reply{response}
}

type reply struct{ *http.Response }

func (r reply) text() string { return string(must(io.ReadAll(r.Body))) }

func (w *world) received() []*http.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

func (w *world) last() *http.Request {
	w.t.Helper()
	requests := w.received()
	if len(requests) == 0 {
		w.t.Fatalf("the server got no request; problems: %q", w.Problems())
	}
	return requests[len(requests)-1]
}

func echo(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, r.Header.Get("Authorization"))
}

func writeFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
