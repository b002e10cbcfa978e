package httpcall

import (
	"fmt"
	"net/url"
	"strings"

	"hush/runner/httpcall/outbound"
	"hush/vault/hosts"
	"hush/vault/problem"
)

// parseTarget returns the URL in the one spelling that is shown, granted and dialled.
// Its errors do not quote the URL, in which someone may have pasted a credential.
func parseTarget(written string) (*url.URL, error) {
	const example = "write it like https://api.example.com/v1/items"
	target, err := url.Parse(strings.TrimSpace(written))
	switch {
	case err != nil || target.Hostname() == "" || target.Scheme != "https" && target.Scheme != "http":
		if head, _, _ := strings.Cut(written, "?"); strings.Contains(head, "$") {
			return nil, problem.New("the URL is not valid: $NAME is never replaced in its host or path", example)
		}
		return nil, problem.New("the URL is not a valid https URL", example)
	case target.User != nil:
		return nil, problem.New("the URL holds a user name or password", "give them with {} instead", problem.Do("--user", "'name:$PASSWORD'"))
	}
	host, port, valid := hosts.Server(target.Hostname(), outbound.Port(target))
	if !valid {
		return nil, problem.New("the URL's host or port is not valid", example+", with an international name in its xn-- form; $NAME is not replaced there")
	}
	if target.Scheme == "http" && !hosts.Loopback(host) {
		return nil, problem.New("plain http to "+host+" is refused: https is required, except for loopback", "use https://")
	}
	target.Host = outbound.Authority(target.Scheme, host, port)

	if outbound.LeavesPath(target.Path) { // it could lead out of a path that a grant covers
		return nil, problem.New(`the URL's path holds ".."`, "write the path that it leads to")
	}
	if target.Path == "" {
		target.Path = "/"
	}
	target.Fragment, target.RawFragment = "", ""
	target.RawQuery = escapeUnsendable(target.RawQuery)
	return target, nil
}

// escapeUnsendable encodes what a request line cannot carry, and keeps the rest as written.
func escapeUnsendable(query string) string {
	var out strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && outbound.Port(a) == outbound.Port(b)
}
