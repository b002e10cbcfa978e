package httpkey

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/proxy"
	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
	"hush/vault/hosts"
)

func planWebhook(secret deliver.Value, text string) (_ *standIn, unfit string) {
	address, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || address.Scheme != "https" && address.Scheme != "http":
		return nil, "it is a URL for a protocol that has no stand-in"
	case address.User != nil:
		return nil, "it is a URL with a login in it"
	case address.Scheme == "http" && !hosts.Loopback(address.Hostname()):
		return nil, "it is a URL without TLS"
	case strings.Trim(address.Path, "/") == "" && address.RawQuery == "":
		return nil, "it is a URL with no secret path or query"
	}
	host, port, valid := hosts.Server(address.Hostname(), outbound.Port(address))
	if !valid || !hosts.Allow(secret.Hosts, host, port) {
		return nil, "it is a URL outside its own hosts"
	}
	return &standIn{secret: secret, hosts: []string{net.JoinHostPort(host, port)}, webhook: true}, ""
}

// A webhook is a URL whose path and query are the credential.
type webhook struct {
	*standIn
	text string
	// public is the start of the path, as in /api/webhooks. The rest is realPath, or fakePath for the command.
	public, realPath, fakePath string
	fields                     []webhookField
	bare                       []string // query fields with no value, which the command is not given
}

type webhookField struct{ name, real, fake string }

func newWebhook(s *standIn, value string) *webhook {
	address, _ := url.Parse(value) // planWebhook has parsed it
	w, r := &webhook{standIn: s}, newRandom()
	segments := strings.Split(strings.TrimSuffix(address.EscapedPath(), "/"), "/")[1:]
	for len(segments) > 1 && isPublicSegment(segments[0]) {
		w.public += "/" + segments[0]
		segments = segments[1:]
	}
	for _, segment := range segments {
		w.realPath += "/" + segment
		w.fakePath += "/" + strings.NewReplacer("|", "-", ".", "-").Replace(r.like(segment))
	}
	var query []string
	for field := range strings.SplitSeq(address.RawQuery, "&") {
		if name, real := decodeField(field); real != "" {
			w.fields = append(w.fields, webhookField{name, real, r.like(real)})
			query = append(query, url.QueryEscape(name)+"="+url.QueryEscape(w.fields[len(w.fields)-1].fake))
		} else if field != "" {
			w.bare = append(w.bare, field)
		}
	}
	if w.fakePath == "" {
		w.fakePath = "/" + r.like(strings.Repeat("xY", 11))
	}
	w.fakePath += r.fill()
	w.text = address.Scheme + "://" + address.Host + w.public + w.fakePath
	if strings.HasSuffix(address.Path, "/") {
		w.text += "/"
	}
	if query != nil {
		w.text += "?" + strings.Join(query, "&")
	}
	return w
}

func isPublicSegment(segment string) bool {
	return isVersion(segment) || slices.Contains([]string{"api", "services", "hook", "hooks", "webhook", "webhooks", "workflows", "triggers"}, segment)
}

func isVersion(segment string) bool {
	number, found := strings.CutPrefix(segment, "v")
	return found && len(number) > 0 && len(number) <= 2 && strings.Trim(number, digits) == ""
}

// withoutVersion lets Discord's SDKs, which put their API version into the path, use a webhook.
func withoutVersion(path string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, "/"), isVersion), "/")
}

// Masked includes the long parts, which a host may echo alone.
func (w *webhook) Masked() []mask.Secret {
	secrets := w.standIn.Masked()
	parts := append([]string{strings.TrimPrefix(w.realPath, "/"), w.realPath[strings.LastIndexByte(w.realPath, '/')+1:]}, w.bare...)
	for _, field := range w.fields {
		parts = append(parts, field.real)
	}
	for _, part := range parts {
		if len(part) >= minShaped {
			secrets = append(secrets, mask.Secret{Name: w.secret.Name, Value: part})
		}
	}
	return secrets
}

func (w *webhook) Apply(req *proxy.Request) error {
	before, after, found := strings.Cut(req.URL.EscapedPath(), w.fakePath)
	if !found || withoutVersion(before) != withoutVersion(w.public) || after != "" && after[0] != '/' || outbound.LeavesPath(req.URL.Path) {
		return nil
	}
	use := req.Describe(w.secret, w.fakePath[1:])
	use.Place.Reading = false // many webhooks fire on any method
	if err := req.Use(use); err != nil {
		return err
	}
	req.URL.RawPath = before + w.realPath + after
	req.URL.Path, _ = url.PathUnescape(req.URL.RawPath) // each part was well encoded
	for _, field := range w.fields {
		req.URL.RawQuery = setField(req.URL.RawQuery, field.name, field.fake, field.real)
	}
	if w.bare != nil {
		req.URL.RawQuery = strings.TrimSuffix(strings.Join(w.bare, "&")+"&"+req.URL.RawQuery, "&")
	}
	return nil
}
