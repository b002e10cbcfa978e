// Package proxytest is a run whose proxy reaches one test server under every host name.
package proxytest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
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
	"time"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/runner/httpcall/outbound"
	"hush/vault/crash"
)

// World is a TLS server for every name, the person's own proxy, which routes
// every name to that server, and a run. A name that starts with "untrusted." has
// a certificate that only the command's variables trust, and "misnamed." another host's.
type World struct {
	*delivertest.Run
	Server *httptest.Server
	// Runtime is that of the command that stand-ins are planned for.
	Runtime string
	// Client is the command, once [World.Start] has been called.
	Client *http.Client
	// CA signs the server's certificates.
	CA *x509.Certificate

	t        testing.TB
	mu       sync.Mutex
	requests []*http.Request
}

// New starts the servers, which end with the test.
func New(t testing.TB, handler http.HandlerFunc) *World {
	ca, stranger := issue("test CA", nil), issue("other CA", nil)
	w := &World{t: t, CA: ca.Leaf}
	w.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if _, benchmark := t.(*testing.B); !benchmark {
			w.mu.Lock()
			w.requests = append(w.requests, r)
			w.mu.Unlock()
		}
		handler(out, r)
	}))
	w.Server.Config.ErrorLog, w.Server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	w.Server.TLS = &tls.Config{
		NextProtos:   []string{"h2", "http/1.1"},
		Certificates: []tls.Certificate{*issue("127.0.0.1", ca)},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			switch first, _, _ := strings.Cut(hello.ServerName, "."); first {
			case "untrusted":
				return issue(hello.ServerName, stranger), nil
			case "misnamed":
				return issue("other.test", ca), nil
			}
			return issue(hello.ServerName, ca), nil
		},
	}
	w.Server.StartTLS()
	t.Cleanup(w.Server.Close)
	personsProxy := httptest.NewServer(http.HandlerFunc(w.tunnel))
	t.Cleanup(personsProxy.Close)

	w.Run = delivertest.NewRun(t)
	w.Own = []string{"HTTPS_PROXY=http://person:FAKE@" + personsProxy.Listener.Addr().String(), "SSL_CERT_FILE=" + w.save(ca)}
	w.Setenv("SSL_CERT_FILE", w.save(stranger))
	w.Setenv("NODE_PATH", os.Getenv("NODE_PATH"))
	return w
}

func issue(name string, by *tls.Certificate) *tls.Certificate {
	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: by == nil, BasicConstraintsValid: true,
	}
	if by == nil {
		by = &tls.Certificate{Leaf: template, PrivateKey: key}
	} else if ip := net.ParseIP(name); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{name}
	}
	der := Must(x509.CreateCertificate(rand.Reader, template, by.Leaf, key.Public(), by.PrivateKey))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: Must(x509.ParseCertificate(der))}
}

func (w *World) save(ca *tls.Certificate) string {
	path := filepath.Join(w.t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Leaf.Raw}), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return path
}

func (w *World) tunnel(out http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic "+outbound.BasicToken("person:FAKE") || r.Host == "blocked.test:443" {
		out.WriteHeader(http.StatusForbidden)
		return
	}
	remote, err := net.Dial("tcp", w.Server.Listener.Addr().String())
	if err != nil {
		return
	}
	defer remote.Close()
	conn, _, _ := http.NewResponseController(out).Hijack()
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	crash.Go(func() {
		_, _ = io.Copy(remote, conn)
		remote.Close()
	})
	_, _ = io.Copy(conn, remote)
}

// Start plans and starts a secret's stand-in, and returns what the command gets for it.
func (w *World) Start(plan deliver.Protocol, secret deliver.Value, beside deliver.Values) string {
	w.t.Helper()
	standIn, unfit := plan(secret, deliver.Offer{Command: deliver.Command{Runtime: w.Runtime}, Beside: beside})
	if standIn == nil {
		w.t.Fatalf("no stand-in for %s: %s", secret.Name, unfit)
	}
	if err := standIn.Start(w.Run.Run); err != nil {
		w.t.Fatal(err)
	}
	w.Client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(w.Proxy()), TLSClientConfig: w.Trust(), DisableCompression: true}}
	return w.Getenv(secret.Name)
}

// Proxy returns the run's proxy, with its login.
func (w *World) Proxy() *url.URL { return Must(url.Parse(w.Getenv("HTTPS_PROXY"))) }

// Trust returns the CAs that the command is given.
func (w *World) Trust() *tls.Config {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(Must(os.ReadFile(w.Getenv("NODE_EXTRA_CA_CERTS"))))
	return &tls.Config{RootCAs: pool}
}

// At returns the server's own URL under a loopback name.
func (w *World) At(host string) string { return strings.Replace(w.Server.URL, "127.0.0.1", host, 1) }

// Reply is a response whose body is closed when the test ends.
type Reply struct{ *http.Response }

// Text reads the body.
func (r Reply) Text() string { return string(Must(io.ReadAll(r.Body))) }

// Open sends a request as the command.
func (w *World) Open(req *http.Request) Reply {
	w.t.Helper()
	response, err := w.Client.Do(req)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { response.Body.Close() })
	return Reply{response}
}

// Received returns the requests that have reached the server.
func (w *World) Received() []*http.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

// Last returns the latest of them.
func (w *World) Last() *http.Request {
	w.t.Helper()
	requests := w.Received()
	if len(requests) == 0 {
		w.t.Fatalf("the server got no request; notes: %s", w.Notes())
	}
	return requests[len(requests)-1]
}

// Shell runs a script as the command, and returns all that it printed.
func (w *World) Shell(script string) (string, error) {
	cmd := w.Command("sh", "-c", script)
	cmd.Dir = w.t.TempDir()
	output, err := cmd.CombinedOutput()
	return string(bytes.TrimSpace(output)), err
}

// Must returns a result that a test cannot go on without.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
