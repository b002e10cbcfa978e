package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"hush/runner/httpcall/outbound"
	"hush/vault/crash"
)

const (
	established  = "HTTP/1.1 200 Connection established\r\n\r\n"
	tlsFirstByte = 0x16
)

// serveFront answers what the command sends to the proxy's port.
func (p *proxy) serveFront(w http.ResponseWriter, req *http.Request) {
	scheme, token, _ := strings.Cut(req.Header.Get("Proxy-Authorization"), " ")
	if !strings.EqualFold(scheme, "Basic") || subtle.ConstantTimeCompare([]byte(token), []byte(outbound.BasicToken(p.login))) != 1 {
		w.Header().Set("Proxy-Authenticate", `Basic realm="hush"`)
		refuse(w, req, http.StatusProxyAuthRequired, "this proxy needs the login in the run's HTTPS_PROXY")
		return
	}
	if req.Method == http.MethodConnect {
		p.serveConnect(w, req)
		return
	}
	// Some clients, such as axios, leave TLS to the proxy.
	to, valid := newTarget(req.URL.Scheme, req.URL.Hostname(), outbound.Port(req.URL))
	if !valid {
		refuse(w, req, http.StatusBadRequest, "the request names no http or https URL")
	} else if s := p.site(to); s != nil {
		p.exchange(w, req, s)
	} else {
		p.newRelay(*req.URL).ServeHTTP(w, req)
	}
}

func (p *proxy) serveConnect(w http.ResponseWriter, req *http.Request) {
	to, valid := newTarget("https", req.URL.Hostname(), req.URL.Port())
	if !valid {
		refuse(w, req, http.StatusBadRequest, "CONNECT needs a host and port")
		return
	}
	s := p.site(to)
	var remote net.Conn
	if s == nil {
		var err error
		if remote, err = p.route.Tunnel(p.run.Context, to.address()); err != nil {
			refuse(w, req, http.StatusBadGateway, err.Error())
			return
		}
		defer remote.Close()
	}
	client, err := hijack(w)
	if err != nil {
		return
	}
	if req.Header.Get("Hush-No-Reply") == "" { // preload.cjs cannot read one
		_, _ = io.WriteString(client, established)
	}
	if s == nil {
		p.splice(client, remote)
	} else if !p.intercept(client, s) {
		client.Close()
	}
}

// hijack takes a connection over, with what came behind the request. It does not
// keep net/http's reader, which cancels the request when the client half-closes.
func hijack(w http.ResponseWriter) (*outbound.Conn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	return &outbound.Conn{Conn: conn, Reader: bufio.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(early)), conn))}, nil
}

// intercept reports whether the inner server took a tunnel to a site.
func (p *proxy) intercept(client *outbound.Conn, s *site) bool {
	defer context.AfterFunc(p.run.Context, func() { client.Close() })()
	first, err := client.Reader.Peek(1)
	if err != nil {
		return false
	}
	var conn net.Conn
	if first[0] == tlsFirstByte {
		secured := tls.Server(&siteConn{client, s}, &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.authority.certify(s.host) },
			// HTTP/1.1 is the faster over loopback; HTTP/2 is for clients that have nothing else.
			NextProtos: []string{"http/1.1", "h2"},
		})
		if err := secured.Handshake(); err != nil {
			if p.run.Context.Err() == nil {
				p.note(s, s.needsReal("the command broke off TLS for "+s.String(), "if it ignores the CA variables or pins certificates, it needs {}"))
			}
			return false
		}
		conn = secured
	} else if plain := p.site(target{"http", s.host, s.port}); plain != nil && startsRequest(client.Reader) {
		conn = &siteConn{client, plain}
	} else {
		if remote, err := p.route.Tunnel(p.run.Context, s.address()); err == nil {
			p.splice(client, remote)
		}
		return false
	}
	select {
	case p.intercepted.conns <- conn:
		return true
	case <-p.run.Context.Done():
		return false
	}
}

// startsRequest reports whether a stream starts like an HTTP/1 request. It waits for as many bytes as it takes to tell.
func startsRequest(stream *bufio.Reader) bool {
	for size := 1; ; size++ {
		data, err := stream.Peek(size)
		rest := string(bytes.TrimLeft(data, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		if err != nil || rest != "" && rest != " " {
			return rest == " /"
		}
	}
}

// A siteConn is an intercepted connection, and where its CONNECT asked to go.
type siteConn struct {
	*outbound.Conn
	site *site
}

type siteKey struct{}

func withSite(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return context.WithValue(ctx, siteKey{}, conn.(*siteConn).site)
}

// splice copies both ways until both are done or the run ends, then closes both.
func (p *proxy) splice(client, remote net.Conn) {
	closeBoth := func() {
		client.Close()
		remote.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(p.run.Context, closeBoth)()
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // after a failure, the other way may still hold a last answer
		_ = outbound.CloseWrite(to)
	}
	var sending sync.WaitGroup
	sending.Go(crash.Guard(func() { pass(remote, client) }))
	pass(client, remote)
	sending.Wait()
}

// A handoff is a listener for connections that were accepted elsewhere.
type handoff struct {
	conns chan net.Conn
	addr  net.Addr
	done  <-chan struct{}
}

func (h *handoff) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.done:
		return nil, net.ErrClosed
	}
}

func (h *handoff) Addr() net.Addr { return h.addr }
func (h *handoff) Close() error   { return nil }
