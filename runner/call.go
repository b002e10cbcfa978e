package runner

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"unicode/utf8"

	"hush/runner/httpcall"
	"hush/sets"
)

// PasswordName is the name of the one prompt of a Password plan.
const PasswordName = "PASSWORD"

func (g *Gate) planHTTP(plan *Plan) (err error) {
	unbound := g.resolve(plan)
	if unbound != nil && !errors.Is(unbound, sets.ErrUnbound) {
		return unbound
	}
	known := make([]httpcall.Secret, len(plan.Layers.Secrets))
	for i, secret := range plan.Layers.Secrets {
		known[i] = httpcall.Secret{Name: secret.Name, Hosts: secret.Hosts, Plain: secret.Plain}
	}
	// A call that names no secret, such as one that captures the first, needs no set.
	if err := plan.prepare(*plan.Request.HTTP, known); err != nil {
		return cmp.Or(unbound, err)
	}
	for _, name := range plan.Call.Names() {
		secret, _ := plan.Layers.Secret(name)
		gift := Gift{Name: name, Set: secret.Set.Name, Plain: secret.Plain, Hosts: secret.Hosts, NoStandIn: "hush makes the call itself"}
		for _, use := range plan.Call.Uses {
			if use.Name == name {
				gift.Places = append(gift.Places, use.Place)
			}
		}
		plan.Gives = append(plan.Gives, gift)
	}
	if plan.Call.OnceOnly {
		plan.OnceOnly = "it puts a secret in a body or query, or sends one to a local port outside its hosts"
	}
	return g.planCapture(plan, plan.Request.HTTP.Capture.Name)
}

func planFetch(plan *Plan) error {
	fetch := plan.Request.Fetch
	plan.Prompts, plan.OnceOnly = []Prompt{{Name: PasswordName}}, "it asks for a password"
	err := plan.prepare(httpcall.PasswordCall(fetch.URL, fetch.Login(), fetch.Header, PasswordName), []httpcall.Secret{{Name: PasswordName}})
	// They speak of a stored secret's hosts, and this one goes only where the panel says.
	plan.Warnings = nil
	return err
}

func (p *Plan) prepare(call httpcall.Call, known []httpcall.Secret) (err error) {
	if p.Call, err = httpcall.Prepare(call, known); err == nil {
		p.Warnings = append(p.Warnings, p.Call.Warnings...)
	}
	return err
}

func (u *use) call() (result Result, err error) {
	matcher := u.masker()
	maps.Copy(u.values, u.typed)
	if _, err := u.begin(); err != nil {
		return result, err
	}
	u.record("")
	reply, err := u.plan.Call.Do(u.ctx, u.values, matcher, u.gate.ownEnvironment(u.plan.Request.Caller))
	if err != nil {
		return result, err
	}
	captured := reply.Captured
	reply.Captured = ""
	result = Result{HTTP: &reply, Masked: reply.Masked, Notes: slices.Clone(reply.Notes), PasswordLength: utf8.RuneCountInString(u.typed[PasswordName])}
	if captured != "" {
		err = u.capture(&result, u.plan.Request.HTTP.Capture.Name, captured)
	}
	return result, err
}
