package httpcall

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"hush/runner/httpcall/outbound"
	"hush/vault/hosts"
	"hush/vault/problem"
)

const (
	formType  = "application/x-www-form-urlencoded"
	basicAuth = "Basic auth"
)

// Prepared is a checked call. Its fields hold no value. A grant covers Method,
// Origin, Path and Uses.
type Prepared struct {
	Method   string
	Origin   string   // https://host, with the port unless it is the default
	Path     string   // percent-encoded; it has no ".." and starts with "/"
	URL      string   // Origin, Path and the query, placeholders kept
	Headers  []string // "Name: value" for each header to be sent, placeholders kept
	Uses     []Use    // sorted
	Warnings []string // for the person who approves
	OnceOnly bool     // no grant covers this call, or may be made from it
	Notes    []string // for the requester: placeholders that are sent as they are

	call              Call
	target            *url.URL
	headers           []header
	contentType       string
	plain             []string // the names in Uses that are not masked
	user, query, body template
}

// A Use is one secret in one place.
type Use struct {
	Name  string
	Place string // "header Authorization", "Basic auth", "query" or "body"
}

func (u Use) String() string { return u.Name + " in " + u.Place }

type header struct {
	name  string
	value template
}

// Prepare checks a call against the secrets that it may name. It opens no
// connection. Of two secrets with one name, the later counts.
func Prepare(call Call, secrets []Secret) (*Prepared, error) {
	if err := checkLimits(call); err != nil {
		return nil, err
	}
	target, err := parseTarget(call.URL)
	if err != nil {
		return nil, err
	}
	call.MaxBytes = cmp.Or(call.MaxBytes, DefaultMaxBytes)
	call.Timeout = cmp.Or(call.Timeout, DefaultTimeout)
	p := &Prepared{
		Method: strings.ToUpper(call.Method),
		Origin: target.Scheme + "://" + target.Host,
		Path:   target.EscapedPath(),
		URL:    target.String(),
		call:   call,
		target: target,
	}
	if p.Method == "" && len(call.Body) > 0 {
		p.Method = http.MethodPost
	}
	p.Method = cmp.Or(p.Method, http.MethodGet)
	if !httpguts.ValidHeaderFieldName(p.Method) || p.Method == http.MethodConnect {
		return nil, problem.New("the method is not one that hush can send", "use GET, POST, PUT, PATCH, DELETE, HEAD or the like")
	}
	known := make(map[string]Secret, len(secrets))
	for _, secret := range secrets {
		known[secret.Name] = secret
	}
	if err := p.readHeaders(); err != nil {
		return nil, err
	}
	if err := p.readSurfaces(known); err != nil {
		return nil, err
	}
	slices.SortFunc(p.Uses, func(a, b Use) int { return strings.Compare(a.String(), b.String()) })
	p.Uses = slices.Compact(p.Uses)
	if err := p.checkUses(known); err != nil {
		return nil, err
	}
	return p, nil
}

// Names returns the names whose values [Prepared.Do] needs, sorted.
func (p *Prepared) Names() []string {
	var names []string
	for _, use := range p.Uses {
		names = append(names, use.Name)
	}
	return slices.Compact(names)
}

func checkLimits(call Call) error {
	head := len(call.Method) + len(call.URL) + len(call.User) + len(call.Capture.Field)
	for _, line := range call.Headers {
		head += len(line)
	}
	switch {
	case head > maxHead:
		return problem.New(fmt.Sprintf("the URL and headers are larger than %d KiB", maxHead>>10), "send large data in the body")
	case len(call.Body) > MaxBody:
		return problem.New(fmt.Sprintf("the body is larger than %d MiB", MaxBody>>20), "upload it with the service's own tool, under {}", problem.Do("run"))
	case call.MaxBytes < 0 || call.MaxBytes > maxReply:
		return problem.New("the size cap is out of range", fmt.Sprintf("give {} a number from 1 to %d", maxReply), problem.Do("--max-bytes"))
	case call.Timeout < 0:
		return problem.New("the timeout is negative", "write it like {}", problem.Do("--timeout", "60s"))
	case call.Capture.Name == "" && call.Capture.Field != "":
		return problem.New("the capture has no name to be stored under", "write it like NEW_TOKEN=data.token")
	}
	return nil
}

func (p *Prepared) readHeaders() error {
	for i, line := range p.call.Headers {
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) {
			return problem.New(fmt.Sprintf("header %d has no valid name", i+1), "write it like 'Authorization: Bearer $TOKEN'")
		}
		if err := p.addHeader(http.CanonicalHeaderKey(name), strings.Trim(value, " \t")); err != nil {
			return err
		}
	}
	if p.contentType == "" && len(p.call.Body) > 0 {
		kind := formType
		if start := bytes.TrimSpace(p.call.Body); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
			kind = "application/json"
		}
		return p.addHeader("Content-Type", kind)
	}
	return nil
}

func (p *Prepared) addHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldValue(value) {
		return problem.New("header "+name+" holds a line break or control character", "give each header on its own")
	}
	switch name {
	case "Accept-Encoding", "Connection", "Content-Length":
		return nil // common in pasted commands, and hush's to decide
	case "Host", "Transfer-Encoding", "Upgrade", "Proxy-Authorization":
		return problem.New("header "+name+" cannot be set", "leave it out: the URL alone says where and how the request goes")
	case "X-Http-Method-Override", "X-Http-Method", "X-Method-Override":
		p.flagOnce("header " + name + " may change the method")
	case "Authorization":
		if p.call.User != "" {
			return problem.New("both a user and an Authorization header are given", "keep one of them")
		}
	case "Content-Type":
		p.contentType = value
	}
	if value == "" || name == "Authorization" && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(value)) {
		p.Notes = append(p.Notes, "header "+name+" has no value: if a shell took $NAME out of it, use single quotes")
	}
	parsed, err := p.placeholders(value, "header "+name)
	p.headers = append(p.headers, header{name, parsed})
	p.Headers = append(p.Headers, name+": "+value)
	return err
}

// readSurfaces reads the parts other than headers that can hold placeholders.
func (p *Prepared) readSurfaces(known map[string]Secret) (err error) {
	for _, surface := range p.call.Substitute {
		if surface != "body" && surface != "query" {
			return problem.New(`substitute takes "body" or "query"`, "headers are always substituted, and the host and path never are")
		}
	}
	read := func(text, place string) (template, error) {
		if slices.Contains(p.call.Substitute, place) {
			return p.placeholders(text, place)
		}
		p.noteUnreplaced(text, known, place, `give substitute the word "`+place+`" to replace it`)
		return literal(text), nil
	}
	p.noteUnreplaced(p.target.Path, known, "path", "hush never puts a value in a path")
	if p.query, err = read(p.target.RawQuery, "query"); err != nil {
		return err
	}
	if p.body, err = read(string(p.call.Body), "body"); err != nil {
		return err
	}
	p.user, err = p.placeholders(p.call.User, basicAuth)
	return err
}

func (p *Prepared) placeholders(text, place string) (template, error) {
	parsed, err := parseTemplate(text, place)
	for _, part := range parsed {
		if part.name != "" {
			p.Uses = append(p.Uses, Use{part.name, place})
		}
	}
	return parsed, err
}

func (p *Prepared) noteUnreplaced(text string, known map[string]Secret, place, why string) {
	for name := range mentions(text) {
		if _, found := known[name]; found {
			p.Notes = append(p.Notes, fmt.Sprintf("$%s in the %s is sent as written: %s", name, place, why))
			return
		}
	}
}

func (p *Prepared) checkUses(known map[string]Secret) error {
	host, port := p.target.Hostname(), outbound.Port(p.target)
	for _, use := range p.Uses {
		secret, found := known[use.Name]
		allowed, list := hosts.Allow(secret.Hosts, host, port), strings.Join(secret.Hosts, ", ")
		switch {
		case !found:
			return problem.New(fmt.Sprintf("no secret named %.80s, which the %s asks for", use.Name, use.Place),
				"see the names with {}; write $$ for a dollar sign", problem.Do("list"))
		case !allowed && !hosts.Loopback(host):
			return problem.New(fmt.Sprintf("%s may be sent only to %s, not to %s", use.Name, list, p.target.Host),
				"check the URL; the person can change the hosts in the hush window, or with {}", problem.Do("edit", use.Name))
		case secret.Plain:
			p.plain = append(p.plain, use.Name)
			continue
		case !allowed:
			p.flagOnce(fmt.Sprintf("%s goes to %s, outside its hosts (%s)", use.Name, p.target.Host, list))
		case len(secret.Hosts) == 0:
			p.flag(use.Name + " has no hosts: it may go anywhere")
		}
		if use.Place == "body" || use.Place == "query" {
			p.flagOnce(use.Name + " goes in the " + use.Place + ", which the server may store or publish")
		}
	}
	return nil
}

func (p *Prepared) flag(warning string) {
	if !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

func (p *Prepared) flagOnce(warning string) {
	p.flag(warning)
	p.OnceOnly = true
}
