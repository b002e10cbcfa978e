// Package outbound is what hush's own connections share: the person's proxy
// and CA settings, and the means to make a reply safe to pass on.
//
// Settings come only from the environment that is handed in. The process's own
// is never read, because it may be an agent's.
package outbound

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

const (
	connectTimeout = 30 * time.Second
	maxHeaderBytes = 1 << 20
)

// A Route reaches hosts as the person's settings say. It is safe for concurrent use.
type Route struct {
	proxyFor  func(*url.URL) (*url.URL, error)
	tlsConfig func() *tls.Config // lazy: parsing the roots takes milliseconds
	plain     *http.Transport

	mu     sync.Mutex
	secure map[bool]*http.Transport // by whether it offers HTTP/2
}

// New returns the route that env, a list of NAME=value, describes. It does no I/O.
func New(env []string) *Route {
	setting := func(name string) string { return cmp.Or(lookup(env, name), lookup(env, strings.ToUpper(name))) }
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(setting("http_proxy"), setting("all_proxy")),
		HTTPSProxy: cmp.Or(setting("https_proxy"), setting("all_proxy")),
		NoProxy:    setting("no_proxy"),
	}
	r := &Route{
		secure:    map[bool]*http.Transport{},
		proxyFor:  settings.ProxyFunc(),
		tlsConfig: sync.OnceValue(func() *tls.Config { return &tls.Config{RootCAs: Roots(env)} }),
	}
	r.plain = &http.Transport{
		Proxy:                  func(req *http.Request) (*url.URL, error) { return r.proxyFor(req.URL) },
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:    connectTimeout,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return r
}

// RoundTrip sends one request. Over https nothing is sent until the host's
// certificate has been verified. The reply's body is left as it came.
func (r *Route) RoundTrip(req *http.Request) (*http.Response, error) { return r.send(req, true) }

// Relay is [Route.RoundTrip] in the HTTP version that the request came in.
// HTTP/1.1 is the faster, and gRPC needs HTTP/2.
func (r *Route) Relay(req *http.Request) (*http.Response, error) {
	req.Header.Del("Expect") // net/http has told the client to continue, and the host would tell it again
	return r.send(req, req.ProtoMajor == 2)
}

func (r *Route) send(req *http.Request, http2 bool) (*http.Response, error) {
	if via, _ := r.proxyFor(req.URL); req.URL.Scheme == "http" && (via == nil || via.Scheme != "https") {
		return r.plain.RoundTrip(req)
	}
	r.mu.Lock()
	secure := r.secure[http2]
	if secure == nil {
		secure = r.plain.Clone()
		secure.TLSClientConfig, secure.ForceAttemptHTTP2 = r.tlsConfig().Clone(), http2
		r.secure[http2] = secure
	}
	r.mu.Unlock()
	return secure.RoundTrip(req)
}

// Close ends the connections that were kept for reuse.
func (r *Route) Close() {
	r.plain.CloseIdleConnections()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secure := range r.secure {
		secure.CloseIdleConnections()
	}
}

// Tunnel opens a raw connection to address, a host and port.
func (r *Route) Tunnel(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	via, err := r.proxyFor(&url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	case via.Scheme == "http" || via.Scheme == "https":
		return r.connect(ctx, via, address)
	}
	socks, err := proxy.FromURL(via, proxy.Direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
}

func (r *Route) connect(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if via.Scheme == "https" {
		dial = (&tls.Dialer{Config: r.tlsConfig()}).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), Port(via)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+BasicToken(via.User.Username()+":"+password))
	}
	reader := bufio.NewReader(conn)
	if err = req.Write(conn); err == nil {
		var reply *http.Response
		//nolint:bodyclose // the body is the tunnel
		if reply, err = http.ReadResponse(reader, req); err == nil && reply.StatusCode/100 != 2 {
			err = fmt.Errorf("the proxy at %s answered %d", via.Host, reply.StatusCode)
		}
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Conn{conn, reader}, nil
}

// A Conn is a connection whose first bytes may already be in a buffer.
type Conn struct {
	net.Conn
	Reader *bufio.Reader
}

func (c *Conn) Read(p []byte) (int, error) { return c.Reader.Read(p) }

// CloseWrite is the function [CloseWrite] for the connection underneath.
func (c *Conn) CloseWrite() error { return CloseWrite(c.Conn) }

// CloseWrite tells the other end of conn that nothing more will be sent.
func CloseWrite(conn io.Closer) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// Port returns the port of an http or https URL, written or not.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// Authority returns the host, with the port unless that is the scheme's own.
func Authority(scheme, host, port string) string {
	return strings.TrimSuffix(net.JoinHostPort(host, port), ":"+Port(&url.URL{Scheme: scheme}))
}

// LeavesPath reports whether a server could resolve a URL's path to another.
func LeavesPath(path string) bool {
	return slices.Contains(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' }), "..")
}

// BasicToken encodes "user:password" for Basic auth.
func BasicToken(login string) string {
	return base64.StdEncoding.EncodeToString([]byte(login))
}

// lookup returns a variable's last value, which is the one that a process gets.
func lookup(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
