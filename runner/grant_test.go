package runner_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/gatetest"
	"hush/runner/httpcall"
	"hush/runner/rules"
	"hush/runner/sandbox"
	"hush/runner/terms"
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
	const never = terms.Wide + 1
	for _, scope := range []terms.Scope{terms.Exact, terms.Prefix, terms.Wide} {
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
			from    terms.Scope
		}{
			"the same":            {w.Run("./gh", "pr", "list"), terms.Exact},
			"another reason":      {change(func(r *runner.Request) { r.Why = "again" }), terms.Exact},
			"fewer names":         {change(func(r *runner.Request) { r.Run.Only = []string{"PORT"} }), terms.Exact},
			"same prefix":         {w.Run("./gh", "pr", "view", "3"), terms.Prefix},
			"joined arguments":    {w.Run("./gh", "pr list"), terms.Wide},
			"another subcommand":  {w.Run("./gh", "auth", "token"), terms.Wide},
			"another program":     {w.Run(elsewhere+"/gh", "pr", "list"), terms.Wide},
			"a secret on stdin":   {change(func(r *runner.Request) { r.Run.Stdin = "DB_PASSWORD" }), terms.Wide},
			"inline code":         {w.Run("./node", "-e", "1"), never},
			"another set":         {change(func(r *runner.Request) { r.Sets = []string{"shop", "other"} }), never},
			"another project":     {change(func(r *runner.Request) { r.Dir, r.Sets = elsewhere, []string{"shop"} }), never},
			"an env argument":     {change(func(r *runner.Request) { r.Run.Env = map[string]string{"GH_HOST": "example.test"} }), never},
			"code in a variable":  {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "LD_PRELOAD=x.so") }), never},
			"a proxy":             {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "https_proxy=http://localhost:1") }), never},
			"a base URL":          {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "OPENAI_BASE_URL=http://localhost:1") }), never},
			"any other address":   {change(func(r *runner.Request) { r.Run.Env = map[string]string{"TARGET": "https://localhost:1"} }), never},
			"a harmless argument": {change(func(r *runner.Request) { r.Run.Env = map[string]string{"COLUMNS": "80"} }), terms.Prefix},
			"a mode":              {change(func(r *runner.Request) { r.Run.Env = map[string]string{"RAILS_ENV": "development"} }), never},
			"a real value":        {change(func(r *runner.Request) { r.Run.Real = []string{"DB_PASSWORD"} }), never},
			"another name":        {change(func(r *runner.Request) { r.Run.As = map[string]string{"GH_TOKEN": "DB_PASSWORD"} }), never},
			"a capture":           {change(func(r *runner.Request) { r.Run.Capture = "NEW" }), never},
			"a one-time value":    {change(func(r *runner.Request) { r.Run.Ask = []string{"OTP"} }), never},
			"an ordinary setting": {change(func(r *runner.Request) { r.Run.Environ = append(r.Run.Environ, "COLUMNS=80") }), terms.Exact},
		} {
			if got := granted(t, w.Gate, c.request); got != (scope >= c.from) {
				t.Errorf("scope %d, %s: granted is %v", scope, name, got)
			}
		}
		if got := granted(t, w.Another(), w.Run("./gh", "pr", "list")); got != (scope != terms.Wide) {
			t.Errorf("scope %d: after the window closes, granted is %v", scope, got)
		}
	}
}

func TestWhatAnHTTPGrantCovers(t *testing.T) {
	const never = terms.Wide + 1
	for _, scope := range []terms.Scope{terms.Exact, terms.Prefix, terms.Wide} {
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
			from    terms.Scope
		}{
			"another query":     {call("GET", origin+"/v1/customers/1?limit=3", bearer), terms.Exact},
			"a neighbour":       {call("GET", origin+"/v1/customers/2/cards", bearer), terms.Prefix},
			"a longer segment":  {call("GET", origin+"/v1/customers-export", bearer), terms.Wide},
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
	signed, err := os.ReadFile(filepath.Join(w.Gate.Home(), "policy.json"))
	must(t, err)
	for _, edited := range [][]byte{bytes.Replace(signed, []byte(`"printenv"`), []byte(`"printenv", "sh"`), 1), signed[:len(signed)/2], []byte("null"), []byte("{}"), {}} {
		must(t, os.WriteFile(filepath.Join(w.Gate.Home(), "policy.json"), edited, 0o600))
		if stored := w.Gate.Rules(); stored.Problem == "" || !w.Gate.NeedsApproval(runner.Request{}) || len(w.Gate.Grants()) > 0 {
			t.Errorf("believed %q", edited)
		}
		contains(t, refusal(t, w, w.Run("printenv")).Error(), "printenv")
	}
}

func TestEditedGrantsHoldForNoAgentAndStopNoPerson(t *testing.T) {
	w := gatetest.New(t)
	answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Always})
	path := filepath.Join(w.Gate.Home(), "agents.json")
	signed, err := os.ReadFile(path)
	must(t, err)
	if len(w.Gate.Grants()) != 1 {
		t.Fatal("there is no grant")
	}
	must(t, os.WriteFile(path, bytes.Replace(signed, []byte(`"shop"`), []byte(`"prod"`), 1), 0o600))
	asked := plan(t, w, w.Run("true"))
	contains(t, strings.Join(asked.Notices, "\n"), "no grant holds")
	if w.Gate.Granted(asked) != nil || w.Gate.NeedsApproval(runner.Request{}) {
		t.Error("the grant holds, or the person has to ask")
	}
}

func TestRevoke(t *testing.T) {
	w := gatetest.New(t)
	answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Always})
	answer(t, w, w.Run("false"), runner.Answer{Verdict: runner.Timed})
	grants := w.Gate.Grants()
	_, err := w.Another().Revoke(grants[slices.IndexFunc(grants, func(g rules.Grant) bool { return g.Stored })].ID())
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
		answer(t, w, request(""), runner.Answer{Verdict: runner.Timed, Scope: terms.Wide})
		if granted(t, w.Gate, request("API_KEY")) || granted(t, w.Gate, request("", "API_KEY")) {
			t.Errorf("left out %s, it can be had on stdin or in a file", name)
		}
		if !granted(t, w.Gate, request("PORT")) {
			t.Errorf("%s: a name on the card cannot be had on stdin", name)
		}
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
		if request.Sets = order; plan(t, w, request).Keys() != nil {
			t.Errorf("%v can be granted", order)
		}
	}
}

func TestAPolicyFromAnotherHomeOrTheRepositoryGrantsNothing(t *testing.T) {
	other := gatetest.New(t)
	must(t, other.Gate.Allow("printenv"))
	signed, err := os.ReadFile(filepath.Join(other.Gate.Home(), "policy.json"))
	must(t, err)
	w := gatetest.New(t)
	must(t, os.Mkdir(w.Dir+"/.hush", 0o700))
	for _, path := range []string{w.Dir + "/policy.json", w.Dir + "/.hush/policy.json", filepath.Join(w.Gate.Home(), "policy.json")} {
		must(t, os.WriteFile(path, signed, 0o600))
		contains(t, refusal(t, w, w.Run("printenv")).Error(), "denied by policy")
	}
}

func TestCodeFromStdinIsAllowedOnceOnly(t *testing.T) {
	w := gatetest.New(t)
	w.Script("python3", "true")
	for _, args := range [][]string{{"-"}, {}, {"/dev/fd/63"}, {"-i", "app.py"}} {
		if _, err := w.Gate.Approve(plan(t, w, w.Run(append([]string{"./python3"}, args...)...)), runner.Answer{Verdict: runner.Always}); err == nil {
			t.Errorf("python3 %v can be granted", args)
		}
	}
}

func TestARedirectIsOnTheCard(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run("true")
	request.Run.Environ = append(request.Run.Environ, "OPENAI_BASE_URL=http://me:FAKE@localhost:1", "COLUMNS=80")
	text := card(plan(t, w, request))
	contains(t, text, "OPENAI_BASE_URL=http://me:xxxxx@localhost:1")
	lacks(t, text, "COLUMNS", "FAKE")
}

func TestAGrantGivesNoMoreOfASecretThanItsCardShowed(t *testing.T) {
	order := []terms.Form{terms.Nothing, terms.MadeUp, terms.StandIn, terms.Real}
	for shown, form := range order {
		w := gatetest.New(t)
		must(t, w.Gate.SetAgentsGet(w.Dir, "API_KEY", form))
		answer(t, w, w.Run("true"), runner.Answer{Verdict: runner.Timed, Scope: terms.Wide})
		forced, inFile := w.Run("true"), w.Run("true")
		forced.Run.StandIns, inFile.Run.Files = true, []string{"API_KEY"}
		if got := plan(t, w, forced).Terms.Giving("API_KEY").Form; got != order[min(shown, 2)] {
			t.Errorf("where agents get %s, asking for stand-ins gives %s", form, got)
		}
		for now, form := range order {
			must(t, w.Gate.SetAgentsGet(w.Dir, "API_KEY", form))
			if got := granted(t, w.Gate, w.Run("true")); got != (now <= max(shown, 1)) {
				t.Errorf("a card with %s covers %s: %v", order[shown], form, got)
			}
			if form == terms.Nothing && granted(t, w.Gate, inFile) {
				t.Errorf("a card with %s gives a withheld secret in a file", order[shown])
			}
		}
	}
}

func TestOnlyTheCommandThatWasLetOutLeavesTheSandbox(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	w := gatetest.New(t)
	if _, err := w.Gate.Approve(plan(t, w, w.Run(w.Script("docker", "true"), "ps")), runner.Answer{Verdict: runner.Timed, Scope: terms.Wide}); err == nil {
		t.Error("a card for docker can let any command out")
	}
	approval, err := w.Gate.Approve(plan(t, w, w.Run("true")).With(action.Choices{SwitchSandbox: true}), runner.Answer{Verdict: runner.Always})
	must(t, err)
	must(t, w.Gate.Remember(approval, runner.Answer{Verdict: runner.Always}))
	if again := w.Gate.Granted(plan(t, w, w.Run("true"))); again == nil || *again.Plan().Switches.Sandboxed {
		t.Error("the command is not let out again")
	}
	if granted(t, w.Gate, w.Run("false")) {
		t.Error("another command is let out")
	}
	claimed := w.Run("echo")
	answer(t, w, claimed, runner.Answer{Verdict: runner.Always})
	if claimed.Caller.Tool, claimed.Caller.Person = false, true; granted(t, w.Gate, claimed) {
		t.Error("passing for a person leaves the sandbox")
	}
}
