package proxy

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hush/runner/deliver"
	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
	"hush/vault/hosts"
	"hush/vault/problem"
)

// maxSites bounds what is remembered, since a wildcard host has no end of names.
const maxSites = 256

// A target is a server in the one spelling that is checked and dialled.
type target struct{ scheme, host, port string }

func newTarget(scheme, host, port string) (to target, valid bool) {
	host, port, valid = hosts.Server(host, port)
	if !valid || scheme != "http" && scheme != "https" {
		return target{}, false
	}
	return target{scheme, host, port}, true
}

func (t target) address() string { return net.JoinHostPort(t.host, t.port) }

// String has the port unless it is that of https.
func (t target) String() string { return strings.TrimSuffix(t.address(), ":443") }

// hostHeader has the port unless it is the scheme's own.
func (t target) hostHeader() string { return outbound.Authority(t.scheme, t.host, t.port) }

// A site is a target that some credentials may be sent to.
type site struct {
	target
	credentials []Credential
	secrets     func() []mask.Secret // those of its credentials
	matcher     func() *mask.Matcher
	used        atomic.Bool // a request to it has held a stand-in
}

// site returns nil for a target that no credential may be sent to.
func (p *proxy) site(to target) *site {
	if to.scheme != "https" && !hosts.Loopback(to.host) || serverSpeaksFirst(to.port) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s, known := p.sites[to]
	if known {
		return s
	}
	var bound []Credential
	for _, credential := range p.credentials {
		if patterns := credential.Hosts(); len(patterns) > 0 && hosts.Allow(patterns, to.host, to.port) {
			bound = append(bound, credential)
		}
	}
	if bound != nil {
		s = &site{target: to, credentials: bound, secrets: sync.OnceValue(func() []mask.Secret { return secretsOf(bound) }), matcher: p.matcher}
	}
	if len(p.sites) == maxSites {
		clear(p.sites)
	}
	p.sites[to] = s
	return s
}

// serverSpeaksFirst knows the ports of FTP and mail, which curl also sends
// through a proxy. Their clients would wait for ever in an intercepted tunnel.
func serverSpeaksFirst(port string) bool {
	return slices.Contains([]string{"21", "25", "110", "143", "465", "587", "990", "993", "995", "1025", "2525"}, port)
}

func secretsOf(credentials []Credential) (secrets []mask.Secret) {
	for _, credential := range credentials {
		secrets = append(secrets, credential.Masked()...)
	}
	return secrets
}

func (s *site) mask(text string) string {
	if text == "" {
		return ""
	}
	masked, _ := s.matcher().Mask([]byte(text))
	return string(masked)
}

// needsReal returns an error whose next step, at {}, gives the command this site's real values.
func (s *site) needsReal(what, next string) error {
	name := s.secrets()[0].Name
	if len(s.credentials) > 1 {
		name = "NAME"
	}
	return problem.New(what, next, problem.Do("--real", name))
}

// note tells of an error that may quote the site.
func (p *proxy) note(s *site, err error) {
	told := problem.Of(err).Map(func(text string) string { return fmt.Sprintf("%.400s", s.mask(text)) })
	p.run.Note(&told)
}

// Places returns where a credential with these hosts is known to be used. With
// reading, a plain GET or HEAD at each is a place of its own.
func Places(patterns []string, reading bool) (places []deliver.Place) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, "*") {
			continue
		}
		if reading {
			places = append(places, deliver.Place{Address: hosts.Address(pattern), Reading: true})
		}
		places = append(places, deliver.Place{Address: hosts.Address(pattern)})
	}
	return places
}
