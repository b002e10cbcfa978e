// Package httpkey gives a command a stand-in for an API key or a webhook URL.
// The run's proxy swaps the value into requests to the secret's hosts.
package httpkey

import (
	"cmp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"hush/runner/deliver"
	"hush/runner/deliver/proxy"
	"hush/runner/terms"
	"hush/scan/mask"
	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/problem"
)

// NoHosts is the reason that a person can take away, by giving the secret its hosts.
const NoHosts = "it has no hosts"

// minValue is the shortest value that is masked inside other text.
const minValue = 8

// Plan is the [deliver.Protocol] for API keys and webhook URLs. It takes any
// secret with hosts, so it is asked last.
func Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	planned, unfit := plan(secret)
	if unfit == "" {
		unfit = proxy.Unfit(offer.Command)
	}
	if unfit != "" {
		return nil, unfit
	}
	planned.command = offer.Command
	return planned, ""
}

func plan(secret deliver.Value) (_ *standIn, unfit string) {
	name := strings.ToUpper(secret.Stored)
	hook := strings.Contains(name, "HOOK")
	if len(secret.Hosts) == 0 && !hook && !strings.HasSuffix(name, "URL") {
		return nil, withoutHosts(secret)
	}
	text := secret.Text.Reveal()
	switch {
	case text == "" && hook && (strings.HasSuffix(name, "URL") || strings.HasSuffix(name, "HOOK")):
		return &standIn{secret: secret, hosts: secret.Hosts}, ""
	case strings.Contains(text, "://") && (hook || len(secret.Hosts) > 0 || strings.Contains(text, "hook")):
		return planWebhook(secret, text)
	case len(secret.Hosts) == 0:
		return nil, withoutHosts(secret)
	}
	if reason := catalog.NoStandIn(secret.Stored); reason != "" {
		return nil, reason
	}
	switch {
	case !httpguts.ValidHeaderFieldValue(strings.TrimSpace(text)) || strings.HasPrefix(text, "{"):
		return nil, "it is a key file or a document, which is not sent as it is"
	case text != "" && len(text) < minValue:
		return nil, "it is too short to be masked in replies"
	}
	return &standIn{secret: secret, hosts: secret.Hosts}, ""
}

func withoutHosts(secret deliver.Value) (unfit string) {
	return cmp.Or(catalog.NoStandIn(secret.Stored), NoHosts)
}

type standIn struct {
	secret  deliver.Value
	hosts   []string
	webhook bool
	command deliver.Command
}

func (s *standIn) Secrets() []string { return []string{s.secret.Name} }

func (s *standIn) Hosts() []string { return s.hosts }

func (s *standIn) Terms() []terms.Term {
	term := terms.Gives(s.secret.Name, terms.StandIn, "for its own host")
	if len(s.hosts) > 0 {
		term.Text, term.Detail = "for "+strings.TrimSuffix(vault.AtMost(1, s.hosts), ":443"), "for "+strings.Join(s.hosts, ", ")
	}
	return []terms.Term{term}
}

func (s *standIn) Places() []deliver.Place { return proxy.Places(s.hosts, !s.webhook) }

func (s *standIn) Masked() []mask.Secret {
	return []mask.Secret{{Name: s.secret.Name, Value: s.value()}}
}

// value leaves out the line break that a pasted key may end in.
func (s *standIn) value() string { return strings.TrimSpace(s.secret.Text.Reveal()) }

func (s *standIn) Start(run *deliver.Run) error {
	value := s.value()
	if value == "" {
		return s.secret.Blank()
	}
	if s.webhook {
		hook := newWebhook(s, value)
		return s.give(run, hook, hook.text)
	}
	key := &key{standIn: s, text: imitate(value)}
	run.After(func() {
		// A client such as git waits to be refused, and may then log in with another secret.
		if req := key.refused.Load(); req != nil && !key.used.Load() && !req.HostWasUsed() {
			run.Note(problem.New(req.Address()+" refused a request, and the stand-in for "+s.secret.Name+" was in none",
				"if your own shell expanded $"+s.secret.Name+", run the command in sh -c '…'; if it signs with the key or encodes it, it needs {}", problem.Do("--real", s.secret.Name)))
		}
	})
	return s.give(run, key, key.text)
}

func (s *standIn) give(run *deliver.Run, credential proxy.Credential, text string) error {
	run.Setenv(s.secret.Name, text)
	run.Hide(s.secret.Name, text)
	return proxy.Add(run, s.command, credential)
}
