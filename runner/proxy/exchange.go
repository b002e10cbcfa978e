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
	"sync/atomic"
)

// serveBound answers a request inside an intercepted connection.
func (p *Proxy) serveBound(w http.ResponseWriter, req *http.Request) {
	to := req.Context().Value(targetKey{}).(target)
	// A front server that many sites share would pass the value to whichever Host names.
	written := url.URL{Host: req.Host}
	if named, _ := newTarget(written.Hostname(), cmp.Or(written.Port(), to.port)); named != to {
		why := "refused a request whose Host header is not " + to.String() + ", where its connection leads"
		p.noteProblem(why)
		refuse(w, http.StatusMisdirectedRequest, why)
		return
	}
	p.exchange(w, req, to)
}

// exchange sends a request to a bound host with the values in it, and masks the reply.
func (p *Proxy) exchange(w http.ResponseWriter, req *http.Request, to target) {
	if upgrade := req.Header.Get("Upgrade"); upgrade != "" && !strings.EqualFold(upgrade, "websocket") || req.Method == http.MethodConnect {
		refuse(w, http.StatusNotImplemented, "only HTTP and WebSocket replies can be masked")
		return
	}
	reply := &maskedReply{proxy: p, client: w}
	defer reply.abandon()

	relay := p.newRelay(url.URL{Scheme: "https", Host: to.String(), Path: req.URL.Path, RawPath: req.URL.RawPath, RawQuery: req.URL.RawQuery})
	relay.Transport = roundTripper(func(out *http.Request) (*http.Response, error) { return p.send(out, to) })
	relay.ModifyResponse = reply.prepare
	relay.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		why := fmt.Sprintf("the request to %s failed: %s", to, p.mask(err.Error()))
		if !errors.Is(err, context.Canceled) {
			p.noteProblem(why)
		}
		refuse(w, http.StatusBadGateway, why)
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
}

func (p *Proxy) send(req *http.Request, to target) (*http.Response, error) {
	req.Header.Del("Sec-WebSocket-Extensions") // compressed frames could not be masked
	if strings.Contains(req.Header.Get("Accept-Encoding"), "gzip") && req.Header["Range"] == nil {
		req.Header.Set("Accept-Encoding", "gzip")
	} else {
		req.Header.Set("Accept-Encoding", "identity")
	}
	req.Header.Del("Grpc-Accept-Encoding")

	var swapped []*standIn
	for _, s := range p.boundTo(to.host, to.port) {
		if s.swap(req.Header) {
			swapped = append(swapped, s)
		}
	}
	// A swap counts once there is a verified connection to send it on.
	record := sync.OnceFunc(func() {
		for _, s := range swapped {
			s.swapped.Store(true)
			if p.onSwap != nil {
				p.onSwap(Swap{Host: p.forRecord(to.String()), Method: p.forRecord(req.Method), Path: p.forRecord(req.URL.Path), Name: s.Name})
			}
		}
	})
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { record() }}
	return p.route.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
}

// newRelay returns a handler that passes a request to destination as it is,
// less the headers that were meant for the proxy.
func (p *Proxy) newRelay(destination url.URL) *httputil.ReverseProxy {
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
		Transport:     p.route,
		FlushInterval: -1,
		BufferPool:    &p.buffers,
		ErrorLog:      silent(),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { refuse(w, http.StatusBadGateway, err.Error()) },
	}
}

// An upload is a request's body, which knows whether it was read to its end.
type upload struct {
	io.ReadCloser
	ended atomic.Bool
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	if err == io.EOF {
		u.ended.Store(true)
	}
	return n, err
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
