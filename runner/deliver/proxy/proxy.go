// Package proxy is the HTTP proxy of one run, which its HTTP and AWS stand-ins share.
//
// For a secret's own hosts the proxy ends TLS with a CA that lives in
// memory, lets each [Credential] put its value in, sends the request on a verified
// connection and masks the reply. Everything else passes untouched.
package proxy

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"hush/runner/deliver"
	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
	"hush/vault/crash"
	"hush/vault/problem"
)

const (
	headerTimeout  = 30 * time.Second
	discardTimeout = 10 * time.Second
)

// A Credential is a secret for which the command holds a stand-in.
type Credential interface {
	// Hosts are the patterns of the hosts that it may be sent to.
	Hosts() []string
	// Masked returns the real values, which replies must not show.
	Masked() []mask.Secret
	// Apply changes a request to one of its hosts, if the request holds the
	// stand-in, once [Request.Use] has allowed it. After an error nothing is sent.
	Apply(req *Request) error
}

type proxy struct {
	run       *deliver.Run
	route     *outbound.Route
	authority *authority
	buffers   bufferPool
	login     string // user:password
	preload   *os.File

	front       *http.Server // what the command connects to
	inner       *http.Server // serves the connections that front intercepts
	intercepted *handoff

	// A credential has a loopback host, and a request for one has come.
	loopbackBound bool
	loopbackSeen  atomic.Bool

	mu          sync.Mutex
	credentials []Credential
	patterns    map[string]bool // the hosts of all credentials
	sites       map[target]*site
	matcher     func() *mask.Matcher // for replies, which can hold any of the run's secrets
}

// Add routes the run's command through the proxy for a credential's hosts.
func Add(run *deliver.Run, command deliver.Command, credential Credential) error {
	p, err := deliver.Shared(run, func() (*proxy, error) { return start(run, command) })
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.credentials = append(p.credentials, credential)
	credentials := p.credentials
	p.matcher = sync.OnceValue(func() *mask.Matcher { return mask.New(mask.Whole(append(secretsOf(credentials), run.Unheld()...))) })
	clear(p.sites)
	for _, pattern := range credential.Hosts() {
		if p.patterns[pattern] {
			continue
		}
		p.patterns[pattern] = true
		if err := p.routeHost(pattern); err != nil {
			return fileError(err)
		}
	}
	return nil
}

func start(run *deliver.Run, command deliver.Command) (*proxy, error) {
	p := &proxy{run: run, route: outbound.New(run.Own), login: "hush:" + rand.Text(), patterns: map[string]bool{}, sites: map[target]*site{}}
	listener, err := run.Listen()
	if err != nil {
		return nil, err
	}
	if p.authority, err = sharedAuthority(time.Now()); err != nil {
		return nil, err
	}
	dir, err := run.Dir()
	if err != nil {
		return nil, err
	}
	if err := p.routeCommand(dir, listener.Addr().(*net.TCPAddr)); err != nil {
		return nil, fileError(err)
	}
	p.intercepted = &handoff{conns: make(chan net.Conn), addr: listener.Addr(), done: run.Context.Done()}
	p.front, p.inner = p.newServer(p.serveFront), p.newServer(p.serveIntercepted)
	run.After(func() { p.hintAtLoopback(command) })
	p.inner.ConnContext = withSite
	crash.Go(func() { _ = p.front.Serve(listener) })
	crash.Go(func() { _ = p.inner.Serve(p.intercepted) })
	return p, nil
}

func (p *proxy) hintAtLoopback(command deliver.Command) {
	if p.loopbackBound && !p.loopbackSeen.Load() && maySkipProxy(command) {
		p.run.Hint(problem.New("no request for a secret's loopback host came through hush, and Go and Ruby skip the proxy for loopback",
			"if that host refused a stand-in, the command needs {}", problem.Do("--real", "NAME")))
	}
}

func fileError(err error) error {
	return problem.With(fmt.Errorf("cannot write the proxy's files: %w", err), "check that TMPDIR is a folder with free space")
}

func (p *proxy) newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ErrorLog:          silent(),
		BaseContext:       func(net.Listener) context.Context { return p.run.Context },
	}
}

// Close ends every connection.
func (p *proxy) Close() error {
	p.front.Close()
	p.inner.Close()
	p.route.Close()
	return p.preload.Close()
}

// silent replaces net/http's logger, which would quote traffic on the terminal.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }
