package proxy

import (
	"crypto/rand"
	"encoding/base64"
	mathrand "math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"hush/runner/httpcall/outbound"
	"hush/sets/catalog"
	"hush/vault/hosts"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

	// minRandom characters keep a stand-in from turning up in a header by chance.
	minRandom = 16
)

type standIn struct {
	Secret
	text    string
	swapped atomic.Bool
}

// imitate returns random text with the public prefix, length, alphabet and
// separators of value, which SDKs check. No character is chosen by the one that
// it replaces.
func imitate(value string) string {
	prefix := catalog.PublicPrefix(value)
	rest := value[len(prefix):]
	alphabet, separators := digits+lower+upper, ".:|"
	for _, narrow := range []string{digits, digits + lower[:6], digits + upper[:6], digits + lower, digits + upper} {
		if strings.Trim(rest, narrow+separators+"-") == "" {
			alphabet, separators = narrow, separators+"-" // as in a UUID
			break
		}
	}
	var seed [32]byte
	_, _ = rand.Read(seed[:])
	random := mathrand.New(mathrand.NewChaCha8(seed))
	text := []byte(prefix)
	for i, drawn := 0, 0; i < len(rest) || drawn < minRandom; i++ {
		if i < len(rest) && strings.IndexByte(separators, rest[i]) >= 0 {
			text = append(text, rest[i])
			continue
		}
		text = append(text, alphabet[random.IntN(len(alphabet))])
		drawn++
	}
	return string(text)
}

func (s *standIn) boundToLoopback() bool {
	return slices.ContainsFunc(s.Hosts, func(pattern string) bool {
		return hosts.Loopback(pattern) || hosts.Loopback((&url.URL{Host: pattern}).Hostname()) || strings.Contains(pattern, ".localhost")
	})
}

// boundTo returns the stand-ins whose values may go to host and port.
func (p *Proxy) boundTo(host, port string) (bound []*standIn) {
	for _, s := range p.standIns {
		if hosts.Allow(s.Hosts, host, port) {
			bound = append(bound, s)
		}
	}
	return bound
}

// swap puts the value in place of the stand-in, and reports whether it found one.
func (s *standIn) swap(header http.Header) (found bool) {
	for _, values := range header {
		for i, value := range values {
			if scheme, token, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
				login, err := base64.StdEncoding.DecodeString(strings.TrimSpace(token))
				if err == nil && strings.Contains(string(login), s.text) {
					values[i], found = scheme+" "+outbound.BasicToken(strings.ReplaceAll(string(login), s.text, s.Value)), true
					continue
				}
			}
			if strings.Contains(value, s.text) {
				values[i], found = strings.ReplaceAll(value, s.text, s.Value), true
			}
		}
	}
	return found
}
