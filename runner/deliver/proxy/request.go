package proxy

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"hush/runner/deliver"
	"hush/scan/mask"
)

// The media types that [Request.BodyType] knows.
const (
	Form = "application/x-www-form-urlencoded"
	JSON = "application/json"
)

// maxReadAhead is the largest body that is read before its use is allowed.
const maxReadAhead = 1 << 20

// A Request is a request to one of a credential's hosts, as it will be sent.
type Request struct {
	*http.Request
	// Refuse writes hush's own error. A credential may replace it with its protocol's.
	Refuse func(w http.ResponseWriter, status int, why string)
	// OnReply, if a credential sets it, gets the status of the reply to a request that used no secret.
	OnReply func(status int)
	// Download asks for a stored file as it is: the reply keeps its length and its encoding.
	Download bool

	run           *deliver.Run
	site          *site
	used, refused bool
	sent          atomic.Bool // it has had a connection to the host
	// These are as the command sent them, before any value went in.
	head, path string
	reading    bool
	body       []byte
}

func (r *Request) begin(out *http.Request) {
	r.Request, r.path, r.reading = out, out.URL.EscapedPath(), onlyReads(out)
	var head strings.Builder
	head.Grow(512)
	add := func(text string) {
		head.WriteString(text)
		head.WriteByte('\n')
	}
	query, err := url.QueryUnescape(out.URL.RawQuery)
	if err != nil {
		query = out.URL.RawQuery
	}
	add(out.URL.Path)
	add(query)
	for _, values := range out.Header {
		for _, value := range values {
			add(value)
			if login, ok := BasicLogin(value); ok {
				add(login)
			}
		}
	}
	r.head = head.String()
}

// onlyReads reports whether a request is a plain GET or HEAD.
func onlyReads(req *http.Request) bool {
	if req.Method != http.MethodGet && req.Method != http.MethodHead || req.ContentLength != 0 || req.Header["Upgrade"] != nil {
		return false
	}
	for name := range req.Header {
		if overridesMethod(name) {
			return false
		}
	}
	for field := range strings.FieldsFuncSeq(req.URL.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		name, _, _ := strings.Cut(field, "=")
		if name, err := url.QueryUnescape(name); err != nil || overridesMethod(name) {
			return false
		}
	}
	return true
}

// overridesMethod knows X-HTTP-Method-Override, _method, $httpMethod and their like.
func overridesMethod(name string) bool {
	name = strings.ToLower(name)
	if !strings.Contains(name, "method") {
		return false
	}
	letters := strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, name)
	return slices.Contains([]string{"method", "httpmethod", "xhttpmethod", "xmethod"}, letters) || strings.HasSuffix(letters, "methodoverride")
}

// BasicLogin returns the "user:password" in a header's value, if that is Basic auth.
func BasicLogin(value string) (login string, ok bool) {
	scheme, token, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(token))
	return string(decoded), err == nil
}

// HeadHolds reports whether the command sent text in the path, the query or a header.
func (r *Request) HeadHolds(text string) bool { return strings.Contains(r.head, text) }

// BodyType returns [Form] or [JSON], which are sent whole and never as a live stream, or else "".
func (r *Request) BodyType() string {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != Form && kind != JSON {
		return ""
	}
	return kind
}

// ReadBody returns the body if it has at most limit bytes. Either way it can still be sent.
func (r *Request) ReadBody(limit int64) (body []byte, fits bool, err error) {
	if r.ContentLength > limit {
		return nil, false, nil
	}
	if r.body != nil || r.Body == nil {
		return r.body, true, nil
	}
	if body, err = io.ReadAll(io.LimitReader(r.Body, limit+1)); err != nil {
		return nil, false, fmt.Errorf("cannot read the request's body: %w", err)
	}
	if int64(len(body)) > limit {
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
		return nil, false, nil
	}
	r.SetBody(body)
	return body, true, nil
}

// SetBody replaces the body.
func (r *Request) SetBody(body []byte) {
	r.body, r.ContentLength, r.TransferEncoding = body, int64(len(body)), nil
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
}

// Address is the host, with its port unless that is 443.
func (r *Request) Address() string { return r.site.String() }

// HostWasUsed reports whether any request to the host has held a stand-in so far.
func (r *Request) HostWasUsed() bool { return r.site.used.Load() }

// Describe returns the use of a secret in this request. standIn is left out of its text.
func (r *Request) Describe(secret deliver.Value, standIn string) deliver.Use {
	path := strings.ReplaceAll(r.path, standIn, mask.Marker(secret.Name))
	return deliver.Use{
		Secret:  secret,
		Place:   deliver.Place{Address: r.Address(), Reading: r.reading},
		Request: r.Method + " " + path,
	}
}

// Use waits until a use is allowed, or returns why it is not.
func (r *Request) Use(use deliver.Use) error {
	use.Request = fmt.Sprintf("%.200s", r.site.mask(use.Request))
	use.Place.Field = r.site.mask(use.Place.Field)
	r.used = true
	r.site.used.Store(true)
	// net/http sees that a client has given up only once its body has been read.
	// Unseen, the request would be sent when the person answers, and its retry too.
	if r.ProtoMajor == 1 && r.Header.Get("Expect") == "" && (r.ContentLength > 0 || r.BodyType() != "") {
		if _, _, err := r.ReadBody(maxReadAhead); err != nil {
			return err
		}
	}
	return r.run.Use(r.Context(), use)
}

// refuse answers in JSON if the client expects that, in the fields where SDKs look for a message.
func refuse(w http.ResponseWriter, req *http.Request, status int, why string) {
	why = "hush: " + why
	if !strings.Contains(req.Header.Get("Accept"), "json") {
		http.Error(w, why, status)
		return
	}
	type message struct {
		Message string   `json:"message"`
		Error   *message `json:"error,omitempty"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(message{why, &message{Message: why}})
}
