package runner_test

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"hush/runner"
	"hush/runner/gatetest"
	"hush/runner/httpcall"
	"hush/sets"
	"hush/vault"
	"hush/vault/secret"
)

func granted(t *testing.T, gate *runner.Gate, request runner.Request) bool {
	t.Helper()
	p, err := gate.Plan(request)
	must(t, err)
	return gate.Granted(p) != nil
}

func TestWhatAGrantCovers(t *testing.T) {
	const never = runner.Wide + 1
	for _, scope := range []runner.Scope{runner.Exact, runner.Prefix, runner.Wide} {
		w := gatetest.New(t)
		w.Add("other", sets.New{Name: "OTHER", Value: secret.New("FAKE-other-value")})
		elsewhere := t.TempDir()
		for _, name := range []string{"gh", "node"} {
			w.Script(name, "true")
			must(t, os.WriteFile(elsewhere+"/"+name, []byte("#!/bin/sh\n"), 0o700))
		}
		change := func(change func(*runner.Request)) runner.Request {
			request := w.Run("./gh", "pr", "list")
			change(&request)
			return request
		}
		answer(t, w, w.Run("./gh", "pr", "list"), runner.Answer{Verdict: runner.Always, Scope: scope})
		for name, c := range map[string]struct {
			request runner.Request
			from    runner.Scope
		}{
			"the same":            {w.Run("./gh", "pr", "list"), runner.Exact},
			"another reason":      {change(func(r *runner.Request) { r.Why = "again" }), runner.Exact},
			"fewer names":         {change(func(r *runner.Request) { r.Run.Only = []string{"PORT"} }), runner.Exact},
			"same prefix":         {w.Run("./gh", "pr", "view", "3"), runner.Prefix},
			"joined arguments":    {w.Run("./gh", "pr list"), runner.Wide},
			"another subcommand":  {w.Run("./gh", "auth", "token"), runner.Wide},
			"another program":     {w.Run(elsewhere+"/gh", "pr", "list"), runner.Wide},
			"a secret on stdin":   {change(func(r *runner.Request) { r.Run.Stdin = "API_KEY" }), runner.Wide},
			"inline code":         {w.Run("./node", "-e", "1"), never},
			"another set":         {change(func(r *runner.Request) { r.Sets = []string{"shop", "other"} }), never},
			"another project":     {change(func(r *runner.Request) { r.Dir, r.Sets = elsewhere, []string{"shop"} }), never},
			"an env argument":     {change(func(r *runner.Request) { r.Run.Env = map[string]string{"GH_HOST": "example.test"} }), never},
			"code in a variable":  {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "LD_PRELOAD=x.so") }), never},
			"a proxy":             {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "https_proxy=http://localhost:1") }), never},
			"a capture":           {change(func(r *runner.Request) { r.Run.Capture = "NEW" }), never},
			"a one-time value":    {change(func(r *runner.Request) { r.Run.Ask = []string{"OTP"} }), never},
			"an ordinary setting": {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "COLUMNS=80") }), runner.Exact},
		} {
			if got := granted(t, w.Gate, c.request); got != (scope >= c.from) {
				t.Errorf("scope %d, %s: granted is %v", scope, name, got)
			}
		}
		if got := granted(t, w.Another(), w.Run("./gh", "pr", "list")); got != (scope != runner.Wide) {
			t.Errorf("scope %d: after the window closes, granted is %v", scope, got)
		}
	}
}

func TestWhatAnHTTPGrantCovers(t *testing.T) {
	const never = runner.Wide + 1
	for _, scope := range []runner.Scope{runner.Exact, runner.Prefix, runner.Wide} {
		w := gatetest.New(t)
		call := func(method, url, header string, substitute ...string) runner.Request {
			request := w.Run()
			request.Run, request.HTTP = nil, &httpcall.Call{Method: method, URL: url, Headers: []string{header}, Substitute: substitute}
			return request
		}
		const origin, bearer = "https://api.example.test", "Authorization: Bearer $DB_PASSWORD"
		answer(t, w, call("GET", origin+"/v1/customers/1", bearer), runner.Answer{Verdict: runner.Timed, Scope: scope})
		for name, c := range map[string]struct {
			request runner.Request
			from    runner.Scope
		}{
			"another query":     {call("GET", origin+"/v1/customers/1?limit=3", bearer), runner.Exact},
			"a neighbour":       {call("GET", origin+"/v1/customers/2/cards", bearer), runner.Prefix},
			"a longer segment":  {call("GET", origin+"/v1/customers-export", bearer), runner.Wide},
			"another method":    {call("DELETE", origin+"/v1/customers/1", bearer), never},
			"another port":      {call("GET", origin+":8443/v1/customers/1", bearer), never},
			"another header":    {call("GET", origin+"/v1/customers/1", "X-Note: $DB_PASSWORD"), never},
			"another secret":    {call("GET", origin+"/v1/customers/1", "Authorization: Bearer $API_KEY"), never},
			"a secret in query": {call("GET", origin+"/v1/customers/1?k=$DB_PASSWORD", bearer, "query"), never},
		} {
			if got := granted(t, w.Gate, c.request); got != (scope >= c.from) {
				t.Errorf("scope %d, %s: granted is %v", scope, name, got)
			}
		}
	}
}

func TestOnceIsOnceAndFifteenMinutesEnd(t *testing.T) {
	w := gatetest.New(t)
	synctest.Test(t, func(t *testing.T) {
		answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Once})
		if granted(t, w.Gate, w.Run("true")) {
			t.Error("once left a grant")
		}
		answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Timed})
		time.Sleep(runner.GrantTime - time.Second)
		if !granted(t, w.Gate, w.Run("true")) || granted(t, w.Another(), w.Run("true")) {
			t.Error("a timed grant should hold, and in this process alone")
		}
		time.Sleep(2 * time.Second)
		if granted(t, w.Gate, w.Run("true")) {
			t.Error("the grant outlived its time")
		}
	})
}

func TestNoGrantCoversAnAlwaysAskSet(t *testing.T) {
	w := gatetest.New(t)
	answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Always})
	_, err := w.Sets.Vault.Edit(w.Sets.Vault.LibrarySet("shop"), func(d *vault.Draft) error {
		d.AlwaysAsk = true
		return nil
	})
	must(t, err)
	_, err = w.Gate.Approve(plan(t, w, w.Run("true")), runner.Answer{Verdict: runner.Timed})
	if granted(t, w.Gate, w.Run("true")) || err == nil {
		t.Error("an always-ask set was granted")
	}
}

func TestAnEditedPolicyGrantsNothing(t *testing.T) {
	w := gatetest.New(t)
	must(t, w.Gate.Allow("printenv"))
	answer(t, w, w.Run("printenv"), runner.Answer{Verdict: runner.Always})
	signed, err := os.ReadFile(w.Gate.RulesPath())
	must(t, err)
	for _, edited := range [][]byte{bytes.Replace(signed, []byte(`"printenv"`), []byte(`"printenv", "sh"`), 1), signed[:len(signed)/2], []byte("null"), {}} {
		must(t, os.WriteFile(w.Gate.RulesPath(), edited, 0o600))
		if rules := w.Gate.Rules(); rules.Problem == "" || len(w.Gate.Grants()) > 0 {
			t.Errorf("believed %q", edited)
		}
		contains(t, refusal(t, w, w.Run("printenv")).Error(), "printenv")
	}
}

func TestRevoke(t *testing.T) {
	w := gatetest.New(t)
	answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Always})
	answer(t, w, w.Run("false"), runner.Answer{Verdict: runner.Timed})
	grants := w.Gate.Grants()
	_, err := w.Another().Revoke(grants[slices.IndexFunc(grants, func(g runner.Grant) bool { return g.Stored })].ID())
	must(t, err)
	if granted(t, w.Gate, w.Run("true")) || !granted(t, w.Gate, w.Run("false")) {
		t.Error("the wrong grant was revoked")
	}
	if _, err := w.Gate.Revoke("nope"); err == nil {
		t.Error("revoked a grant that is not there")
	}
	if revoked, err := w.Gate.Revoke("all"); err != nil || len(revoked) != 1 || len(w.Gate.Grants()) > 0 {
		t.Errorf("got %v, %v", revoked, err)
	}
}

func TestAWideGrantGivesNoNameThatItsCardLeftOut(t *testing.T) {
	for name, leaveOut := range map[string]func(*runner.Run){
		"by only":               func(run *runner.Run) { run.Only = []string{"PORT"} },
		"by a value of its own": func(run *runner.Run) { run.Env = map[string]string{"API_KEY": "none"} },
	} {
		w := gatetest.New(t)
		request := func(stdin string, files ...string) runner.Request {
			request := w.Run("cat")
			leaveOut(request.Run)
			request.Run.Stdin, request.Run.Files = stdin, files
			return request
		}
		answer(t, w, request(""), runner.Answer{Verdict: runner.Timed, Scope: runner.Wide})
		if granted(t, w.Gate, request("API_KEY")) || granted(t, w.Gate, request("", "API_KEY")) {
			t.Errorf("left out %s, it can be had on stdin or in a file", name)
		}
		if !granted(t, w.Gate, request("PORT")) {
			t.Errorf("%s: a name on the card cannot be had on stdin", name)
		}
	}
}

func TestSwitchingStandInsOnKeepsEarlierGrants(t *testing.T) {
	w := gatetest.New(t)
	answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Always})
	answer(t, w, w.Run("false"), runner.Answer{Verdict: runner.Once, StandIns: map[string]bool{"API_KEY": true}})
	if approval := w.Gate.Granted(plan(t, w, w.Run("true"))); approval == nil || !approval.Plan().Gives[0].StandIn {
		t.Error("the grant should hold, and give the stand-in")
	}
}

func TestEverySetInTheLayersCanAskAlways(t *testing.T) {
	w := gatetest.New(t)
	w.Add("live", sets.New{Name: "API_KEY", Value: secret.New("FAKE-live-value")})
	_, err := w.Sets.Vault.Edit(w.Sets.Vault.LibrarySet("live"), func(d *vault.Draft) error {
		d.AlwaysAsk = true
		return nil
	})
	must(t, err)
	for _, order := range [][]string{{"shop", "live"}, {"live", "shop"}} {
		request := w.Run("true")
		if request.Sets = order; plan(t, w, request).Scopes() != nil {
			t.Errorf("%v can be granted", order)
		}
	}
}

func TestAPolicyFromAnotherHomeOrTheRepositoryGrantsNothing(t *testing.T) {
	other := gatetest.New(t)
	must(t, other.Gate.Allow("printenv"))
	signed, err := os.ReadFile(other.Gate.RulesPath())
	must(t, err)
	w := gatetest.New(t)
	must(t, os.Mkdir(w.Dir+"/.hush", 0o700))
	for _, path := range []string{w.Dir + "/policy.json", w.Dir + "/.hush/policy.json", w.Gate.RulesPath()} {
		must(t, os.WriteFile(path, signed, 0o600))
		contains(t, refusal(t, w, w.Run("printenv")).Error(), "denied by policy")
	}
}
