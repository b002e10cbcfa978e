// Package hosts decides where a secret may be sent.
//
// A pattern is a host name, an IP address or "*.domain", with an optional
// port. Without a port it matches any port. An empty list matches everything.
package hosts

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hush/vault/problem"
)

// Max is the most patterns that one secret may have.
const Max = 64

// Clean returns the patterns in their stored form, sorted and without repeats.
// It accepts a pasted URL and comma-separated lists.
func Clean(patterns []string) ([]string, error) {
	var cleaned []string
	for pattern := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(patterns, " "), ",", " ")) {
		if parsed, err := url.Parse(pattern); err == nil && parsed.Host != "" {
			pattern = parsed.Host
		}
		host, port := Split(pattern)
		if !valid(host, port) {
			// The text is not quoted: it may be a secret pasted into the wrong field.
			return nil, problem.New(fmt.Sprintf("host %d is not a host name", len(cleaned)+1),
				"write it like api.example.com, *.example.com or localhost:8080")
		}
		if port != "" {
			host = net.JoinHostPort(host, port)
		}
		cleaned = append(cleaned, host)
	}
	slices.Sort(cleaned)
	cleaned = slices.Compact(cleaned)
	if len(cleaned) > Max {
		return nil, problem.New(fmt.Sprintf("a secret can have at most %d hosts", Max), "use a pattern such as *.example.com")
	}
	return cleaned, nil
}

// Allow reports whether a secret with these patterns may go to host and port.
func Allow(patterns []string, host, port string) bool {
	host = canonical(host)
	// What is no host name could end like one and lead elsewhere, as an IPv6 zone does.
	return len(patterns) == 0 || valid(host, "") && slices.ContainsFunc(patterns, func(pattern string) bool {
		wantHost, wantPort := Split(pattern)
		if wantPort != "" && wantPort != port {
			return false
		}
		if domain, wild := strings.CutPrefix(wantHost, "*"); wild {
			return strings.HasSuffix(host, domain)
		}
		return host == wantHost
	})
}

// Widens reports whether after allows a destination that before does not.
func Widens(before, after []string) bool {
	if len(after) == 0 {
		return len(before) > 0
	}
	return slices.ContainsFunc(after, func(pattern string) bool {
		host, port := Split(pattern)
		return !Allow(before, host, port)
	})
}

// Loopback reports whether host names this machine, without asking DNS.
func Loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return canonical(host) == "localhost" || err == nil && addr.IsLoopback()
}

// Server returns one host and port, which is no pattern, in the spelling that is checked and dialled.
func Server(host, port string) (_, _ string, ok bool) {
	host = canonical(strings.Trim(host, "[]"))
	number, err := strconv.ParseUint(port, 10, 16)
	port = strconv.FormatUint(number, 10)
	return host, port, err == nil && !strings.HasPrefix(host, "*") && valid(host, port)
}

// Address returns a pattern as an https URL has it: with brackets round an IPv6 address, and without port 443.
func Address(pattern string) string {
	host, port := Split(pattern)
	return strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(port, "443")), ":443")
}

// Split returns a pattern's host, without brackets, and its port, which may be empty.
func Split(pattern string) (host, port string) {
	host, port, err := net.SplitHostPort(pattern)
	if err != nil {
		host, port = strings.Trim(pattern, "[]"), ""
	}
	return canonical(host), port
}

// canonical folds ASCII alone: other letters that fold to it name other hosts.
func canonical(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String()
	}
	return strings.TrimSuffix(strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return unicode.ToLower(r)
		}
		return r
	}, host), ".")
}

func valid(host, port string) bool {
	if _, err := strconv.ParseUint(port, 10, 16); port != "" && (err != nil || port[0] == '0') {
		return false
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Zone() == ""
	}
	for label := range strings.SplitSeq(strings.TrimPrefix(host, "*."), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(host) <= 253
}
