// Package proxy lets a command call an HTTP API without holding its key.
//
// The command gets a random stand-in, and variables that send it through a
// proxy on loopback. For the secret's own hosts the proxy ends TLS with a CA
// that lives for this run, swaps the value in on a verified connection, and
// masks the reply. Everything else passes untouched.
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
	"slices"
	"strings"
	"sync"
	"time"

	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
	"hush/vault/crash"
	"hush/vault/problem"
)

const (
	headerTimeout = 30 * time.Second
	maxProblems   = 5
)

// A Secret is a value that the command is not given.
type Secret struct {
	Name, Value string
	Hosts       []string
}

// A Swap is one value sent in one request. Host has a port unless it is 443,
// and Path is masked and has no query.
type Swap struct{ Host, Method, Path, Name string }

// Config describes the proxy of one run.
type Config struct {
	Secrets []Secret
	// Env is the person's environment, never an agent's. Its proxy and CA
	// settings decide how hosts are reached and verified.
	Env []string
	// CommandEnv is what the command would get without the proxy. The CAs that
	// it names stay trusted by the command, and not by the proxy.
	CommandEnv []string
	// OnSwap, if set, is called just before a value is sent, from any goroutine.
	OnSwap func(Swap)
}

// A Proxy serves one run. Its methods are safe for concurrent use, and those
// that report also work after Close.
type Proxy struct {
	standIns  []*standIn
	secrets   []mask.Secret
	matcher   func() *mask.Matcher
	onSwap    func(Swap)
	route     *outbound.Route
	authority *authority
	buffers   bufferPool
	dir       string // holds the CA files
	address   string
	login     string // user:password

	running     context.Context
	stop        context.CancelFunc
	front       *http.Server // what the command connects to
	inner       *http.Server // serves the connections that front intercepts
	listener    net.Listener
	intercepted *handoff

	mu       sync.Mutex
	problems []string
}

// Start listens on loopback. A secret for which [Unfit] gives a reason is an
// error: the command is never given a real value in silence.
func Start(config Config) (*Proxy, error) {
	p := &Proxy{onSwap: config.OnSwap, route: outbound.New(config.Env), login: "hush:" + rand.Text()}
	for _, secret := range config.Secrets {
		if reason := Unfit(secret); reason != "" {
			return nil, problem.New("a stand-in cannot work for "+secret.Name+": "+reason, "give the command the real value, or leave it out with {}", problem.Do("--only"))
		}
		p.standIns = append(p.standIns, &standIn{Secret: secret, text: imitate(secret.Value)})
		p.secrets = append(p.secrets, mask.Secret{Name: secret.Name, Value: secret.Value})
	}
	p.matcher = sync.OnceValue(func() *mask.Matcher { return mask.New(p.secrets) })
	if err := p.open(config); err != nil {
		os.RemoveAll(p.dir)
		return nil, problem.With(fmt.Errorf("could not start the proxy for stand-ins: %w", err),
			"check that the temporary folder can be written and that this process may listen on 127.0.0.1")
	}
	p.address = p.listener.Addr().String()
	p.running, p.stop = context.WithCancel(context.Background())
	p.intercepted = &handoff{conns: make(chan net.Conn), addr: p.listener.Addr(), done: p.running.Done()}
	p.front, p.inner = p.newServer(p.serveFront), p.newServer(p.serveBound)
	p.inner.ConnContext = withTarget
	crash.Go(func() { _ = p.front.Serve(p.listener) })
	crash.Go(func() { _ = p.inner.Serve(p.intercepted) })
	return p, nil
}

func (p *Proxy) open(config Config) (err error) {
	if p.authority, err = newAuthority(); err != nil {
		return err
	}
	if err := p.writeBundles(config); err != nil {
		return err
	}
	p.listener, err = net.Listen("tcp", "127.0.0.1:0")
	return err
}

func (p *Proxy) newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ErrorLog:          silent(),
		BaseContext:       func(net.Listener) context.Context { return p.running },
	}
}

// Close ends every connection, closes the port and removes the CA files.
func (p *Proxy) Close() error {
	p.stop()
	p.front.Close()
	p.listener.Close() // front may not have begun to serve it
	p.inner.Close()
	p.route.Close()
	return os.RemoveAll(p.dir)
}

// StandIns returns what the command gets in place of each value, to be masked
// in its output as the values are.
func (p *Proxy) StandIns() []mask.Secret {
	standIns := make([]mask.Secret, len(p.standIns))
	for i, s := range p.standIns {
		standIns[i] = mask.Secret{Name: s.Name, Value: s.text}
	}
	return standIns
}

// Unswapped returns the names whose values have not been sent so far, sorted.
func (p *Proxy) Unswapped() []string {
	var names []string
	for _, s := range p.standIns {
		if !s.swapped.Load() {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Problems returns the first few things that went wrong with a secret's hosts,
// masked, one line each. They explain a stand-in that was not swapped.
func (p *Proxy) Problems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.problems)
}

func (p *Proxy) noteProblem(line string) {
	line = fmt.Sprintf("%.300s", p.forRecord(line))
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.problems) < maxProblems && !slices.Contains(p.problems, line) {
		p.problems = append(p.problems, line)
	}
}

func (p *Proxy) mask(text string) string {
	masked, _ := p.matcher().Mask([]byte(text))
	return string(masked)
}

// forRecord masks values and stand-ins in text that is shown to people.
func (p *Proxy) forRecord(text string) string {
	for _, s := range p.standIns {
		text = strings.ReplaceAll(text, s.text, mask.Marker(s.Name))
	}
	return p.mask(text)
}

// silent replaces net/http's logger, which would quote traffic on the terminal.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }
