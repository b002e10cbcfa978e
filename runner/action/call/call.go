// Package call holds the actions in which hush makes an HTTP call itself.
package call

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hush/runner/action"
	"hush/runner/httpcall"
	"hush/runner/terms"
	"hush/sets"
)

// How much of a body a card shows, and how much the whole request does.
const shownBody, detailedBody = 2 << 10, 256 << 10

// maxPrefix bounds the path segments that a widened grant fixes.
const maxPrefix = 32

// Request is a call with stored secrets in it.
type Request struct{ *httpcall.Call }

func (Request) Kind() string { return "request" }

func (r Request) Summary() string { return strings.TrimSpace(r.Method + " " + withoutLogin(r.URL)) }

// Size leaves out the parts of the call that have limits of their own.
func (r Request) Size() int { return len(r.Capture.Name) }

func (r Request) Plan(p *action.Planner) error {
	unbound := p.Select(sets.Choice{})
	if unbound != nil && !errors.Is(unbound, sets.ErrUnbound) {
		return unbound
	}
	known := make([]httpcall.Secret, len(p.Layers.Secrets))
	for i, secret := range p.Layers.Secrets {
		known[i] = httpcall.Secret{Name: secret.Name, Hosts: secret.Hosts, Plain: secret.Plain}
	}
	// A call that names no secret, such as one that captures the first, needs no set.
	call, err := httpcall.Prepare(*r.Call, known)
	if err != nil {
		return cmp.Or(unbound, err)
	}
	p.Title, p.Summary, p.Names = "Send this request with secrets?", call.Method+" "+call.URL, call.Names()
	p.State(terms.Term{Label: "Request", Text: p.Summary, Tone: terms.Main, Vital: true, Grant: pathRule(call)})
	for _, header := range call.Headers {
		p.State(terms.Term{Label: "Headers", Text: header, Vital: true, Grant: terms.Free})
	}
	for _, warning := range call.Warnings {
		p.State(terms.Warn(warning))
	}
	for _, use := range call.Uses {
		sends := terms.Term{Label: "Sends", Text: "◆ " + use.String(), Tone: terms.Warning, Vital: true, Grant: terms.Fixed("use", use.Name, use.Place)}
		if secret, _ := p.Layers.Secret(use.Name); secret.Plain {
			sends.Text, sends.Tone = "· "+use.String(), terms.Quiet
		}
		p.State(sends)
	}
	if call.OnceOnly {
		p.State(terms.Once("it puts a secret in a body or query, or sends one to a local port outside its hosts"))
	}
	if len(r.Body) > 0 {
		p.State(terms.Term{Label: "Body", Text: start(r.Body, shownBody), Detail: start(r.Body, detailedBody), Bulk: true, Grant: terms.Free})
	}
	p.Covers = covers(call)
	p.Do = func(e *action.Execution) (action.Result, error) { return send(e, call, r.Capture.Name) }
	if err := p.Capture(r.Capture.Name); err != nil {
		return err
	}
	return p.Open()
}

func start(body []byte, limit int) string {
	if len(body) <= limit {
		return string(body)
	}
	return fmt.Sprintf("%s … and %d more bytes", body[:limit], len(body)-limit)
}

// pathRule makes a prefix grant for the path's folder, and honours one for any folder above.
func pathRule(call *httpcall.Prepared) terms.Rule {
	clause := func(segments []string) terms.Clause {
		return append(terms.Says("words", segments...), terms.Says("call", call.Method, call.Origin)...)
	}
	return func(scope terms.Scope) (clauses []terms.Clause) {
		segments := strings.Split(call.Path, "/")
		switch scope {
		case terms.Exact:
			return []terms.Clause{clause(segments)}
		case terms.Wide:
			return []terms.Clause{clause(nil)}
		}
		for n := min(len(segments)-1, maxPrefix); n > 0; n-- {
			clauses = append(clauses, clause(segments[:n]))
		}
		return clauses
	}
}

func covers(call *httpcall.Prepared) []action.Cover {
	const where = ", here, with these sets"
	origin := call.Method + " " + call.Origin
	all := []action.Cover{{Scope: terms.Exact, What: origin + call.Path, Phrase: "this method and path" + where}}
	if strings.Count(call.Path, "/") <= maxPrefix {
		folder := origin + call.Path[:strings.LastIndex(call.Path, "/")] + "/*"
		all = append(all, action.Cover{Scope: terms.Prefix, What: folder, Phrase: folder + where})
	}
	return append(all, action.Cover{Scope: terms.Wide, What: origin + "/*", Phrase: origin + "/*" + where, Brief: true})
}

func send(e *action.Execution, call *httpcall.Prepared, capture string) (result action.Result, err error) {
	values := map[string]string{}
	for _, name := range call.Names() {
		value, typed := e.Typed[name]
		if stored, _ := e.Plan.Layers.Secret(name); !typed {
			value = e.Plan.Value(stored.Set, name)
		}
		values[name] = value.Reveal()
	}
	e.HideStored(func(name string) bool { return slices.Contains(e.Plan.Names, name) })
	if _, err := e.Begin(); err != nil {
		return result, err
	}
	e.Record("")
	reply, err := call.Do(e.Context, values, e.Matcher(), e.Own)
	if err != nil {
		return result, err
	}
	captured := reply.Captured
	reply.Captured = ""
	result = action.Result{HTTP: &reply, Masked: reply.Masked}
	result.Note(reply.Notes...)
	if captured != "" {
		err = e.Capture(&result, capture, captured)
	}
	return result, err
}

func withoutLogin(text string) string {
	if parsed, err := url.Parse(text); err == nil && parsed.User != nil {
		return parsed.Redacted()
	}
	return text
}
