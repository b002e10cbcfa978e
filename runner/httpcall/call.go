// Package httpcall makes an HTTP request with secrets in it, for a requester
// who sees neither them nor their reflection in the reply.
//
// A [Call] is what the requester wrote. [Prepare] checks it without any value
// and says what there is to approve; [Prepared.Do] sends exactly that.
package httpcall

import (
	"cmp"
	"strings"
	"time"
)

// Defaults and limits.
const (
	DefaultMaxBytes = 256 << 10
	DefaultTimeout  = 30 * time.Second
	MaxBody         = 64 << 20 // of a request

	maxReply        = 64 << 20
	maxHead         = 64 << 10 // URL, headers and user, as written
	maxPlaceholders = 1000
)

// wholeBody is the [Capture] field that stands for the whole reply.
const wholeBody = "."

// A Call is a request as written, with $NAME where a value belongs.
type Call struct {
	Method     string        `json:"method,omitempty"` // default GET, or POST with a body
	URL        string        `json:"url"`
	Headers    []string      `json:"headers,omitempty"` // each "Name: value"
	Body       []byte        `json:"body,omitempty"`
	Substitute []string      `json:"substitute,omitempty"` // "body", "query"
	User       string        `json:"user,omitempty"`       // "name:$PASSWORD", for Basic auth
	Include    bool          `json:"include,omitempty"`    // return the reply's headers
	MaxBytes   int           `json:"max_bytes,omitempty"`
	Timeout    time.Duration `json:"timeout,omitempty"`
	Capture    Capture       `json:"capture,omitzero"`
}

// A Capture takes a newly issued credential out of the reply.
type Capture struct {
	Name  string `json:"name"`
	Field string `json:"field,omitempty"` // a path such as data.keys.0.token; empty is wholeBody
}

// ParseCapture reads "NAME" or "NAME=field.path".
func ParseCapture(text string) Capture {
	name, field, _ := strings.Cut(text, "=")
	return Capture{Name: name, Field: field}
}

// A Secret is what may be known of a stored value before approval.
type Secret struct {
	Name  string
	Hosts []string
	Plain bool
}

// PasswordCall returns a GET that sends the value called name as user's Basic
// password or, if header is given, in that header. A header such as
// "Authorization: Bearer" puts its text before the value.
func PasswordCall(url, user, header, name string) Call {
	literal := strings.NewReplacer("$", "$$").Replace
	placeholder := "${" + name + "}"
	if header == "" {
		return Call{URL: url, User: literal(cmp.Or(user, "user")) + ":" + placeholder}
	}
	header, prefix, _ := strings.Cut(header, ":")
	return Call{URL: url, Headers: []string{header + ":" + literal(strings.TrimSpace(prefix)) + " " + placeholder}}
}
