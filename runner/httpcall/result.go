package httpcall

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
)

const (
	// readAhead is read past the cap, so that a value across it is seen and masked.
	readAhead = 16 << 10
	// unsafeTail is dropped where reading stopped: it may end in the start of a
	// value, too short to be recognised.
	unsafeTail = 4 << 10
)

// A Result is a masked reply.
type Result struct {
	Code    int      `json:"code"`
	Proto   string   `json:"proto,omitempty"`
	Status  string   `json:"status,omitempty"`  // "200 OK"
	Headers []string `json:"headers,omitempty"` // sorted "Name: value", if the call has Include
	Body    []byte   `json:"body,omitempty"`
	Notes   []string `json:"notes,omitempty"`  // to be shown: a cut, nothing captured, and Prepared.Notes
	Masked  []string `json:"masked,omitempty"` // names, sorted

	// Captured is the new credential, for the vault alone. It is empty unless
	// the call has a Capture and the status is 2xx.
	Captured string `json:"-"`
}

// Head returns the status line and headers, and the empty line that ends them.
func (r Result) Head() string {
	return strings.Join(slices.Concat([]string{r.Proto + " " + r.Status}, r.Headers), "\n") + "\n\n"
}

func (p *Prepared) read(reply *http.Response, hider *masker) (Result, error) {
	if err := outbound.Decode(reply); err != nil {
		return Result{}, err
	}
	limit := p.call.MaxBytes + readAhead
	if p.call.Capture.Name != "" {
		limit = max(limit, maxCaptureReply)
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, int64(limit)))
	if err != nil {
		return Result{}, fmt.Errorf("the reply (%d) broke off: %w", reply.StatusCode, err)
	}
	whole := len(body) < limit
	result := Result{Code: reply.StatusCode, Proto: reply.Proto, Notes: slices.Clone(p.Notes)}
	if p.call.Capture.Name != "" {
		if body, err = p.call.Capture.take(body, whole, &result, hider); err != nil {
			return Result{}, err
		}
	}

	result.Status = hider.text(reply.Status)
	if p.call.Include {
		outbound.MaskHeader(reply.Header, hider.sent, hider.text)
		for _, name := range slices.Sorted(maps.Keys(reply.Header)) {
			for _, value := range reply.Header[name] {
				result.Headers = append(result.Headers, name+": "+value)
			}
		}
	}
	result.Body = hider.bytes(body)
	if !whole {
		result.Body = result.Body[:max(0, len(result.Body)-unsafeTail)]
	}
	if !whole || len(result.Body) > p.call.MaxBytes {
		result.Body = cut(result.Body, p.call.MaxBytes)
		result.Notes = append(result.Notes, fmt.Sprintf("the reply was cut at %d bytes (truncated at the size cap)", len(result.Body)))
	}
	slices.Sort(hider.names)
	result.Masked = slices.Compact(hider.names)
	return result, nil
}

// cut returns at most size bytes, and splits no character.
func cut(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	for end := size; end >= max(0, size-utf8.UTFMax+1); end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:size]
}

// A masker hides the vault's values, and those that this call made or received.
type masker struct {
	matchers []*mask.Matcher
	sent     []mask.Secret // the values in the request that are not plain
	names    []string      // masked so far
}

func (p *Prepared) newMasker(req *http.Request, values map[string]string, matcher *mask.Matcher) *masker {
	m := &masker{matchers: []*mask.Matcher{matcher}}
	for _, use := range p.Uses {
		if slices.Contains(p.plain, use.Name) {
			continue
		}
		m.sent = append(m.sent, mask.Secret{Name: use.Name, Value: values[use.Name]})
		if use.Place == basicAuth {
			// A short password cannot be recognised inside the token.
			m.add(use.Name, strings.TrimPrefix(req.Header.Get("Authorization"), "Basic "))
		}
	}
	return m
}

func (m *masker) add(name, value string) {
	m.matchers = slices.Insert(m.matchers, 0, mask.New([]mask.Secret{{Name: name, Value: value}}))
}

func (m *masker) bytes(text []byte) []byte {
	for _, matcher := range m.matchers {
		var names []string
		text, names = matcher.Mask(text)
		m.names = append(m.names, names...)
	}
	return text
}

func (m *masker) text(text string) string { return string(m.bytes([]byte(text))) }
