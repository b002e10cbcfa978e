package httpcall

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
	"hush/vault/problem"
)

const maxRedirects = 10

// Do sends the call with these values, by the proxy and CA settings in env.
// That is the person's environment, never an agent's; nil means a direct
// connection and the system's roots.
//
// The matcher must know every value that is not plain. The result and the error
// are masked, and any HTTP status is a result. With an error, the result has a
// Code if the server answered.
func (p *Prepared) Do(ctx context.Context, values map[string]string, matcher *mask.Matcher, env []string) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, p.call.Timeout)
	defer cancel()
	req, err := p.request(ctx, values)
	if err != nil {
		return Result{}, err
	}
	route := outbound.New(env)
	defer route.Close()
	hider := p.newMasker(req, values, matcher)

	reply, err := (&http.Client{Transport: route, CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return Result{}, p.explain(ctx, err, hider)
	}
	defer reply.Body.Close()
	result, err := p.read(reply, hider)
	if err != nil {
		return Result{Code: reply.StatusCode}, p.explain(ctx, err, hider)
	}
	return result, nil
}

func (p *Prepared) request(ctx context.Context, values map[string]string) (*http.Request, error) {
	head := p.query.added(values) + p.user.added(values)
	for _, header := range p.headers {
		head += header.value.added(values)
	}
	if head > maxHead {
		return nil, problem.New(fmt.Sprintf("the values in the URL and headers are larger than %d KiB", maxHead>>10),
			"send a large value in the body, with {}", problem.Do("--substitute", "body"))
	}
	if p.body.added(values) > MaxBody {
		return nil, problem.New(fmt.Sprintf("with its values the body is larger than %d MiB", MaxBody>>20), "use fewer placeholders")
	}
	for _, use := range p.Uses {
		value, found := values[use.Name]
		if !found {
			return nil, problem.New(use.Name+" has no value", "check that it is still in the set, with {}", problem.Do("list"))
		}
		if strings.HasPrefix(use.Place, "header ") && !httpguts.ValidHeaderFieldValue(value) {
			return nil, problem.New(fmt.Sprintf("%s holds a line break or control character, so it cannot go in %s", use.Name, use.Place),
				"store it again as one line, or send it in the body with {}", problem.Do("--substitute", "body"))
		}
	}
	body := strings.NewReader(p.body.expand(values, bodyEncoder(p.contentType)))
	req, err := http.NewRequestWithContext(ctx, p.Method, p.URL, body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = p.query.expand(values, inQuery)
	for _, header := range p.headers {
		req.Header.Add(header.name, header.value.expand(values, asIs))
	}
	if p.call.User != "" {
		user, password, _ := strings.Cut(p.user.expand(values, asIs), ":")
		req.SetBasicAuth(user, password)
	}
	for name, value := range map[string]string{"User-Agent": "hush", "Accept": "*/*"} {
		if req.Header[name] == nil {
			req.Header.Set(name, value)
		}
	}
	if req.Header["Range"] == nil { // a part of a compressed body cannot be decoded
		req.Header.Set("Accept-Encoding", "gzip")
	}
	return req, nil
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if !sameOrigin(first.URL, next.URL) {
		return refusal{problem.New(
			fmt.Sprintf("refused a redirect (%d) to %s://%s, and sent nothing there", next.Response.StatusCode, next.URL.Scheme, next.URL.Host),
			"hush follows redirects only within one scheme, host and port; if you trust that address, request it directly")}
	}
	if len(earlier) > maxRedirects {
		return refusal{problem.New(fmt.Sprintf("stopped after %d redirects", maxRedirects), "check the URL")}
	}
	// The client's own Referer would repeat a substituted query.
	next.Header["Referer"] = first.Header["Referer"]
	return nil
}

// A refusal is an error that already says what to do next.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// explain returns a new error, so that nothing unmasked can be unwrapped from it.
func (p *Prepared) explain(ctx context.Context, err error, hider *masker) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, which has values in it
	}
	next := "check the URL, the network and your proxy settings"
	_, refused := errors.AsType[refusal](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case refused:
		refusal := problem.Of(err)
		return problem.New(hider.text(refusal.What), refusal.Next.Text, refusal.Next.Ops...)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return problem.New(fmt.Sprintf("the request to %s timed out after %s", p.Origin, p.call.Timeout),
			"the server may have acted on it; check before you send it again; {} allows it longer", problem.Do("--timeout"))
	case ctx.Err() != nil:
		return fmt.Errorf("the request to %s was stopped: %w", p.Origin, ctx.Err())
	case untrusted:
		next = "if the host uses a private CA, name its file in SSL_CERT_FILE where the person runs hush"
	}
	return problem.New(fmt.Sprintf("the request to %s failed: %.500s", p.Origin, hider.text(err.Error())), next)
}
