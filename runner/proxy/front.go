package proxy

import (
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
func (p *Proxy) serveFront(w http.ResponseWriter, req *http.Request) {
	scheme, token, _ := strings.Cut(req.Header.Get("Proxy-Authorization"), " ")
	if !strings.EqualFold(scheme, "Basic") || subtle.ConstantTimeCompare([]byte(token), []byte(outbound.BasicToken(p.login))) != 1 {
		w.Header().Set("Proxy-Authenticate", `Basic realm="hush"`)
		refuse(w, http.StatusProxyAuthRequired, "this proxy needs the login in the run's HTTPS_PROXY")
		return
	}
	if req.Method == http.MethodConnect {
		p.serveConnect(w, req)
		return
	}
	to, valid := newTarget(req.URL.Hostname(), outbound.Port(req.URL))
	switch {
	case !valid || req.URL.Scheme != "http" && req.URL.Scheme != "https":
		refuse(w, http.StatusBadRequest, "the request names no http or https URL")
	case req.URL.Scheme == "https" && p.boundTo(to.host, to.port) != nil:
		// Some clients, such as axios, leave TLS to the proxy.
		p.exchange(w, req, to)
	default:
		p.newRelay(*req.URL).ServeHTTP(w, req)
	}
}

func (p *Proxy) serveConnect(w http.ResponseWriter, req *http.Request) {
	to, valid := newTarget(req.URL.Hostname(), req.URL.Port())
	if !valid {
		refuse(w, http.StatusBadRequest, "CONNECT needs a host and port")
		return
	}
	var remote net.Conn
	if p.boundTo(to.host, to.port) == nil {
		var err error
		if remote, err = p.route.Tunnel(p.running, to.address()); err != nil {
			refuse(w, http.StatusBadGateway, err.Error())
			return
		}
		defer remote.Close()
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	client := &outbound.Conn{Conn: conn, Reader: buffered.Reader}
	_, _ = io.WriteString(client, established)
	if remote != nil {
		p.splice(client, remote)
	} else if !p.intercept(client, to) {
		client.Close()
	}
}

// intercept ends the command's TLS, and reports whether the inner server took the connection.
func (p *Proxy) intercept(client *outbound.Conn, to target) bool {
	defer context.AfterFunc(p.running, func() { client.Close() })()
	first, err := client.Reader.Peek(1)
	if err != nil {
		return false
	}
	if first[0] != tlsFirstByte { // Node tunnels plain http too, and nothing is swapped in that
		if remote, err := p.route.Tunnel(p.running, to.address()); err == nil {
			p.splice(client, remote)
		}
		return false
	}
	secured := tls.Server(&boundConn{client, to}, &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return p.authority.certify(to.host) },
		// HTTP/1.1 is the faster over loopback; HTTP/2 is for clients that have nothing else.
		NextProtos: []string{"http/1.1", "h2"},
	})
	if err := secured.Handshake(); err != nil {
		p.noteProblem("the command broke off TLS for " + to.String() + ": it may ignore the CA variables, or pin certificates")
		return false
	}
	select {
	case p.intercepted.conns <- secured:
		return true
	case <-p.running.Done():
		return false
	}
}

// splice copies both ways until both are done or the run ends, then closes both.
func (p *Proxy) splice(client, remote net.Conn) {
	closeBoth := func() {
		client.Close()
		remote.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(p.running, closeBoth)()
	pass := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil {
			closeBoth()
		}
		outbound.CloseWrite(to)
	}
	var sending sync.WaitGroup
	sending.Go(crash.Guard(func() { pass(remote, client) }))
	pass(client, remote)
	sending.Wait()
}

func refuse(w http.ResponseWriter, status int, why string) {
	http.Error(w, "hush: "+why, status)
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
