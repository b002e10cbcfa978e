package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"syscall"

	"hush/vault"
	"hush/vault/problem"
)

// serveIntercepted answers a request inside a tunnel to a site.
func (p *proxy) serveIntercepted(w http.ResponseWriter, req *http.Request) {
	s := req.Context().Value(siteKey{}).(*site)
	if req.Host != s.hostHeader() {
		// A front server that many sites share would pass the value to whichever Host names.
		written := url.URL{Host: req.Host}
		if named, _ := newTarget(s.scheme, written.Hostname(), cmp.Or(written.Port(), s.port)); named != s.target {
			why := "refused a request whose Host header is not " + s.String() + ", where its connection leads"
			p.note(s, errors.New(why))
			discardBody(w, req)
			refuse(w, req, http.StatusMisdirectedRequest, why)
			return
		}
	}
	p.exchange(w, req, s)
}

// exchange sends a request to a site with the values in it, and masks the reply.
func (p *proxy) exchange(w http.ResponseWriter, req *http.Request, s *site) {
	if upgrade := req.Header.Get("Upgrade"); upgrade != "" && !strings.EqualFold(upgrade, "websocket") || req.Method == http.MethodConnect {
		refuse(w, req, http.StatusNotImplemented, problem.Line(s.needsReal("only HTTP and WebSocket replies can be masked", "the command needs {}")))
		return
	}
	if isLocal(s.host) {
		p.loopbackSeen.Store(true)
	}
	reply := &maskedReply{site: s, client: w}
	defer reply.abandon()

	request := &Request{run: p.run, site: s, Refuse: func(w http.ResponseWriter, status int, why string) { refuse(w, req, status, why) }}
	relay := p.newRelay(url.URL{Scheme: s.scheme, Host: s.hostHeader(), Path: req.URL.Path, RawPath: req.URL.RawPath, RawQuery: req.URL.RawQuery})
	relay.Transport = roundTripper(func(out *http.Request) (*http.Response, error) { return p.send(request, out) })
	relay.ModifyResponse = func(from *http.Response) error { return reply.prepare(from, request.Download) }
	relay.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		status, why := http.StatusForbidden, err
		if request.sent.Load() {
			status, why = http.StatusBadGateway, problem.New(fmt.Sprintf("the request was sent to %s, but its reply was lost: %s", s, err), "check whether it took effect before sending it again")
		} else if !request.refused {
			status, why = http.StatusBadGateway, problem.New(fmt.Sprintf("the request to %s failed: %s", s, err), "check that the host is up, and trusted by your own CA settings")
		}
		if !errors.Is(err, context.Canceled) {
			p.note(s, why)
		}
		if request.sent.Load() && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
			panic(http.ErrAbortHandler) // as the host did, so that hush's text is not taken for its reply
		}
		if reply.from == nil { // else the body may still be on its way to the host
			discardBody(w, req)
		}
		request.Refuse(w, status, s.mask(problem.Line(why)))
	}
	if req.ContentLength != 0 && req.ProtoMajor == 1 {
		// A host may answer while the command is still sending.
		_ = http.NewResponseController(w).EnableFullDuplex()
		reply.upload = &upload{ReadCloser: req.Body}
		req = req.WithContext(req.Context())
		req.Body = reply.upload
	}
	relay.ServeHTTP(reply, req)
	reply.finish()
	if len(reply.masked) > 0 && request.Download {
		p.note(s, problem.New("a download from "+s.String()+" has a marker in place of "+vault.Some(reply.masked), "do not upload it again, or use it as data"))
	}
	if reply.upload != nil && reply.from != nil {
		reply.upload.discardRest(w)
	}
}

func (p *proxy) send(req *Request, out *http.Request) (*http.Response, error) {
	req.begin(out)
	for _, credential := range req.site.credentials {
		if err := credential.Apply(req); err != nil {
			req.refused = true
			return nil, err
		}
	}
	out.Header.Del("Sec-WebSocket-Extensions") // compressed frames could not be masked
	out.Header.Del("Grpc-Accept-Encoding")
	if strings.Contains(out.Header.Get("Accept-Encoding"), "gzip") && out.Header["Range"] == nil && !req.Download {
		out.Header.Set("Accept-Encoding", "gzip")
	} else {
		out.Header.Set("Accept-Encoding", "identity")
	}
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { req.sent.Store(true) }}
	reply, err := p.route.Relay(out.WithContext(httptrace.WithClientTrace(out.Context(), trace)))
	if err == nil && !req.used && req.OnReply != nil {
		req.OnReply(reply.StatusCode)
	}
	return reply, err
}

// newRelay returns a handler that passes a request to destination as it is,
// less the headers that were meant for the proxy.
func (p *proxy) newRelay(destination url.URL) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = &destination
			// ReverseProxy drops these, as a server's front would; here they are the command's own.
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := r.In.Header[name]; values != nil {
					r.Out.Header[name] = values
				}
			}
		},
		Transport:     roundTripper(p.route.Relay),
		FlushInterval: -1,
		BufferPool:    &p.buffers,
		ErrorLog:      silent(),
		ErrorHandler: func(w http.ResponseWriter, req *http.Request, err error) {
			// A script that waits for its own server must not take hush's answer for that server's.
			if errors.Is(err, syscall.ECONNREFUSED) {
				panic(http.ErrAbortHandler)
			}
			refuse(w, req, http.StatusBadGateway, err.Error())
		},
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (send roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return send(req) }

type (
	buffer     [64 << 10]byte
	bufferPool struct{ pool sync.Pool }
)

func (b *bufferPool) Get() []byte {
	if kept, ok := b.pool.Get().(*buffer); ok {
		return kept[:]
	}
	return new(buffer)[:]
}

func (b *bufferPool) Put(used []byte) { b.pool.Put((*buffer)(used)) }
