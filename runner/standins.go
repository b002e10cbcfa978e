package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hush/runner/proxy"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/problem"
)

// standIns is the proxy of one run. It has no proxy if the run has no stand-in.
type standIns struct {
	proxy *proxy.Proxy
	plan  *Plan
	mu    sync.Mutex
	told  []string // the unswapped names that the caller last heard of
}

func (u *use) startStandIns() (*standIns, error) {
	s := &standIns{plan: u.plan}
	secrets, err := u.standInSecrets()
	if err != nil || len(secrets) == 0 {
		return s, err
	}
	if u.plan.NoProxy != "" {
		u.streams.notice("stand-ins may not work here: " + u.plan.NoProxy)
	}
	event := u.plan.event()
	s.proxy, err = proxy.Start(proxy.Config{
		Secrets: secrets, Env: u.gate.ownEnvironment(u.plan.Request.Caller), CommandEnv: listOf(u.plan.environ),
		OnSwap: func(swap proxy.Swap) {
			u.gate.sets.Vault.Record(audit.Event{
				Who: event.Who, PID: event.PID, Project: event.Project, Request: event.Request,
				Action: "swap", What: swap.Method + " " + swap.Host + swap.Path, Names: []string{swap.Name},
			})
			s.tell(u.streams, swap.Name)
		},
	})
	if err != nil {
		return s, err
	}
	u.hide(s.proxy.StandIns()...)
	s.told = s.proxy.Unswapped()
	u.streams.unswapped(s.told)
	return s, nil
}

// standInSecrets returns the secrets that get a stand-in. Whoever asked for
// stand-ins throughout is told, before the run, of each real value that goes out.
func (u *use) standInSecrets() (secrets []proxy.Secret, err error) {
	asked := u.plan.Request.Run.StandIns
	var unbound []string
	for _, gift := range u.plan.Gives {
		secret := proxy.Secret{Name: gift.Name, Value: u.values[gift.Name], Hosts: gift.Hosts}
		reason := gift.NoStandIn
		if gift.StandIn {
			reason = proxy.Unfit(secret)
		}
		switch {
		case gift.StandIn && reason == "":
			secrets = append(secrets, secret)
		case gift.StandIn && u.plan.Request.Caller.Agent:
			// The person approved a stand-in, and nothing else.
			return nil, problem.New(fmt.Sprintf("a stand-in cannot work for %s: %s", gift.Name, reason), "ask again, and have the person switch it off on the card")
		case !asked || gift.Plain:
		case len(gift.Hosts) == 0:
			unbound = append(unbound, gift.Name)
		default:
			u.streams.notice(fmt.Sprintf("the command gets the real value of %s: %s", gift.Name, cmp.Or(reason, "the person switched its stand-in off")))
		}
	}
	if len(unbound) > 0 {
		u.streams.notice(fmt.Sprintf("the command gets the real value of %s: a stand-in needs hosts (`hush edit NAME --host HOST`)", vault.Some(unbound)))
	}
	return secrets, nil
}

// tell gives the caller the names still unswapped, once swapped leaves them.
func (s *standIns) tell(streams Streams, swapped string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.told, swapped); i >= 0 {
		s.told = slices.Delete(slices.Clone(s.told), i, i+1)
		streams.unswapped(s.told)
	}
}

func (s *standIns) values() map[string]string {
	values := map[string]string{}
	if s.proxy != nil {
		for _, standIn := range s.proxy.StandIns() {
			values[standIn.Name] = standIn.Value
		}
	}
	return values
}

func (s *standIns) environment() []string {
	if s.proxy == nil {
		return nil
	}
	return s.proxy.Env()
}

func (s *standIns) detail() string {
	if s.proxy == nil {
		return ""
	}
	var names []string
	for _, standIn := range s.proxy.StandIns() {
		names = append(names, standIn.Name)
	}
	return "stand-ins for " + strings.Join(names, ", ")
}

func (s *standIns) report(result *Result) {
	if s.proxy == nil {
		return
	}
	if result.Unswapped = s.proxy.Unswapped(); len(result.Unswapped) > 0 {
		result.Notes = append(result.Notes, NeverSwapped(result.Unswapped))
	}
	var unreached []string
	for _, name := range result.Unswapped {
		secret, _ := s.plan.Layers.Secret(name)
		unreached = append(unreached, secret.Hosts...)
	}
	if advice := proxy.UnfitLibrary(unreached, s.plan.Project.Dir, s.plan.Project.Root()); advice != "" {
		result.Notes = append(result.Notes, advice)
	}
	result.Notes = append(result.Notes, s.proxy.Problems()...)
}

// NeverSwapped is the line that names unswapped stand-ins in a result.
func NeverSwapped(names []string) string {
	return fmt.Sprintf("stand-in never swapped: %s; the command did not send it to its hosts, or ignores the proxy", strings.Join(names, ", "))
}

func (s *standIns) close() {
	if s.proxy != nil {
		_ = s.proxy.Close()
	}
}
