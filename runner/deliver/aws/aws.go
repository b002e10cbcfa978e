// Package aws gives a command a stand-in for an AWS key pair. The run's proxy
// checks each request's signature, and signs it again with the real pair.
package aws

import (
	"crypto/rand"
	"net"
	"net/url"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/proxy"
	"hush/runner/httpcall/outbound"
	"hush/runner/terms"
	"hush/vault/hosts"
)

// Plan is the [deliver.Protocol] for the secret key of a pair, such as AWS_SECRET_ACCESS_KEY or MINIO_SECRET_KEY.
func Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	prefix, found := cutAnySuffix(secret.Stored, "SECRET_ACCESS_KEY", "ACCESS_KEY_SECRET", "SECRET_KEY", "SECRET")
	if !found {
		return nil, ""
	}
	// Other services have pairs of the same names.
	words := strings.Split(prefix, "_")
	amazon := prefix == "" && secret.Stored == "SECRET_ACCESS_KEY" || hasAny(words, "AWS", "S3", "SES", "SQS")
	if !amazon && !strings.HasSuffix(secret.Stored, "SECRET_ACCESS_KEY") && !hasAny(words, "MINIO", "R2", "SPACES") {
		return nil, ""
	}
	p := &pair{key: secret, command: offer.Command}
	if p.id, found = first(offer.Beside, prefix+"ACCESS_KEY_ID", prefix+"ACCESS_KEY", prefix+"KEY_ID", prefix+"KEY"); !found {
		return nil, "it signs requests, and no " + prefix + "ACCESS_KEY_ID is stored beside it"
	}
	p.token, _ = first(offer.Beside, prefix+"SESSION_TOKEN")
	if unfit := p.findHosts(offer.Beside, words[0], amazon); unfit != "" {
		return nil, unfit
	}
	if offer.Command.Runtime == "aws" && hasAny(offer.Command.Args, "presign", "get-token", "generate-db-auth-token", "get-login-password", "export-credentials") {
		return nil, "the command makes a presigned URL or another credential"
	}
	if unfit := proxy.Unfit(offer.Command); unfit != "" {
		return nil, unfit
	}
	return p, ""
}

func cutAnySuffix(name string, suffixes ...string) (prefix string, found bool) {
	for _, suffix := range suffixes {
		if prefix, found := strings.CutSuffix(name, suffix); found {
			return prefix, true
		}
	}
	return "", false
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func first(values deliver.Values, names ...string) (deliver.Value, bool) {
	for _, name := range names {
		if value, found := values.Get(name); found {
			return value, true
		}
	}
	return deliver.Value{}, false
}

type pair struct {
	key, id, token deliver.Value // token has no name if there is none
	hosts          []string
	named          []string // the hosts as the person is told them
	command        deliver.Command
}

// findHosts takes the key's own hosts, or else the endpoints that are stored beside it, and AWS.
func (p *pair) findHosts(beside deliver.Values, firstWord string, amazon bool) (unfit string) {
	if len(p.key.Hosts) > 0 {
		p.hosts, p.named = p.key.Hosts, p.key.Hosts
		return ""
	}
	for _, value := range beside {
		word, _, _ := strings.Cut(value.Stored, "_")
		if !strings.Contains(value.Stored, "ENDPOINT") || word != firstWord && (!amazon || word != "AWS" && word != "S3") {
			continue
		}
		if unfit := p.addEndpoint(value); unfit != "" {
			return unfit
		}
	}
	switch {
	case amazon:
		p.hosts, p.named = append(p.hosts, "*.amazonaws.com", "*.amazonaws.com.cn", "*.api.aws", "*.on.aws"), append(p.named, "AWS")
	case firstWord == "R2" && p.hosts == nil:
		p.hosts, p.named = []string{"*.r2.cloudflarestorage.com"}, []string{"Cloudflare R2"}
	case p.hosts == nil && p.key.Text.Len() > 0:
		return "it has no hosts, and no " + firstWord + "_ENDPOINT is stored beside it"
	}
	return ""
}

func (p *pair) addEndpoint(value deliver.Value) (unfit string) {
	text := strings.TrimSpace(value.Text.Reveal())
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	endpoint, err := url.Parse(text)
	if err != nil || !hosts.Loopback(endpoint.Hostname()) && !strings.ContainsAny(endpoint.Host, ".:") {
		return "" // a switch, such as AWS_USE_FIPS_ENDPOINT
	}
	if endpoint.Scheme == "http" && !hosts.Loopback(endpoint.Hostname()) {
		return value.Name + " has no TLS"
	}
	pattern := endpoint.Host
	if endpoint.Scheme != "" {
		pattern = net.JoinHostPort(endpoint.Hostname(), outbound.Port(endpoint))
	}
	cleaned, err := hosts.Clean([]string{pattern})
	if err != nil || len(cleaned) != 1 || strings.Contains(pattern, "*") || slices.Contains(p.hosts, cleaned[0]) {
		return ""
	}
	p.hosts = append(p.hosts, cleaned[0])
	p.named = append(p.named, hosts.Address(cleaned[0]))
	if net.ParseIP(endpoint.Hostname()) == nil {
		p.hosts = append(p.hosts, "*."+cleaned[0]) // buckets
	}
	return ""
}

func (p *pair) Secrets() []string {
	names := []string{p.key.Name}
	for _, value := range []deliver.Value{p.id, p.token} {
		if p.replaces(value) {
			names = append(names, value.Name)
		}
	}
	return names
}

// replaces leaves out an empty session token, unless the key is locked and that cannot be told.
func (p *pair) replaces(value deliver.Value) bool {
	return value.Name != "" && !value.Plain && (value.Text.Len() > 0 || p.key.Text.Len() == 0)
}

func (p *pair) Terms() (list []terms.Term) {
	where := "its endpoint"
	if p.named != nil {
		where = strings.Join(p.named, ", ")
	}
	for _, name := range p.Secrets() {
		list = append(list, terms.Gives(name, terms.StandIn, "for "+where))
	}
	return list
}

func (p *pair) Places() []deliver.Place { return proxy.Places(p.hosts, true) }

func (p *pair) Start(run *deliver.Run) error {
	give := func(value deliver.Value, text string) string {
		if !p.replaces(value) {
			return reveal(value)
		}
		run.Setenv(value.Name, text)
		run.Hide(value.Name, text)
		return text
	}
	kind := "AKIA"
	if p.token.Text.Len() > 0 {
		kind = "ASIA"
	}
	return proxy.Add(run, p.command, &signer{p, credentials{
		id:     give(p.id, kind+rand.Text()[:16]),
		secret: give(p.key, (rand.Text() + strings.ToLower(rand.Text()))[:40]),
		token:  give(p.token, rand.Text()+rand.Text()),
	}})
}

func reveal(value deliver.Value) string { return strings.TrimSpace(value.Text.Reveal()) }
