package story

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/runner/deliver/database/databasetest"
	"hush/ui/hushtest"
)

func TestFortyCommandsNeedFourCardsAndHoldNoSecret(t *testing.T) {
	need(t, "npm")
	clients := databasetest.Fenced(t, "psql")
	s := newShop(t, "DATABASE_URL="+databasetest.Postgres(t).URL()+"\n")
	s.agent = s.agent.With("PATH="+clients+":"+filepath.Dir(hushtest.Binary(t))+":"+os.Getenv("PATH"), "npm_config_update_notifier=false")
	s.Write("package.json", `{"scripts": {"test": "node test.js"}}`)
	s.Write("test.js", `console.log("passed with", process.env.SESSION_SECRET.length)`)
	gets(t, s.open().allowAll("npm", "test"), 0, "passed with 64", "made-up: SESSION_SECRET", "withheld: ENCRYPTION_KEY")

	query := s.start("run", "--", "sh", "-c", `psql "$DATABASE_URL" -Atc 'create table orders (id int)'`)
	s.answer("a", "Use this secret?", "DATABASE_URL, of set shop", "app@127.0.0.1:")
	gets(t, query(), 0, "CREATE TABLE")
	read := s.start(s.curl("")...)
	s.answer("a", "Use this secret?", "GET /v1/charges", "sk_test_••••••")
	gets(t, read(), 0, "accepted GET Bearer [redacted:STRIPE_SECRET_KEY]")
	write := s.start(s.curl("-d amount=1")...)
	s.answer("a", "Use this secret?", "POST /v1/charges")
	gets(t, write(), 0, "accepted POST")

	// With no one at the window, a card would keep any of these from ending.
	for i := range 6 {
		gets(t, s.agent.Run("run", "--", "sh", "-c", fmt.Sprintf(`psql "$DATABASE_URL" -Atc "insert into orders values (%d) returning id"`, i)), 0, fmt.Sprint(i))
		gets(t, s.agent.Run("run", "--", "sh", "-c", fmt.Sprintf(`psql -Atc 'select 100 + count(*) from orders' | grep -c %d`, 101+i)), 0, "1")
		gets(t, s.agent.Run(s.curl(fmt.Sprint("-X DELETE -H X-Try:", i))...), 0, "accepted DELETE")
		gets(t, s.agent.Run("run", "--", "node", "-e", fmt.Sprintf(`console.log(%d, process.env.STRIPE_SECRET_KEY.slice(0, 8))`, i)), 0, "sk_test_")
		gets(t, s.agent.Stdin(fmt.Sprintf(`echo %d $PORT`, i)).Run("run", "--", "sh"), 0, fmt.Sprint(i, " 3000"))
		gets(t, s.agent.With(fmt.Sprint("OPENAI_BASE_URL=http://127.0.0.1:", i+1)).Run("run", "--", "printenv", "PORT"), 0, "3000")
	}

	s.Write("test.js", `require("fs").writeFileSync("dump", JSON.stringify(process.env))`)
	gets(t, s.agent.Run("run", "--", "npm", "test"), 0)
	if holdsNoSecret(t, s.Read("dump")); !strings.Contains(s.Read("dump"), `"DATABASE_URL":"postgres`) {
		t.Errorf("the file holds %s", s.Read("dump"))
	}
	gets(t, s.Run("log"), 0, "STRIPE_SECRET_KEY at 127.0.0.1", "DATABASE_URL at app@", "exit 0")
	s.window.Press("4").See("any command, with stand-ins only", "◈ DATABASE_URL", "/shop always", ", reading always")
}

func TestTheCommandRunsInItsCallersOwnProcessTree(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	gets(t, s.agent.Exec("sh", "-c", `umask 077; exec 7<&0; hush run -- sh -c 'umask; test -e /dev/fd/7 && test "$(ps -o ppid= -p $PPID)" -eq '$$' && echo mine'; true`), 0, "0077\nmine")
	first, second := s.agent.Run("run", "--", "printenv", "SESSION_SECRET", "STRIPE_SECRET_KEY"), s.agent.Run("run", "--", "printenv", "SESSION_SECRET", "STRIPE_SECRET_KEY")
	if a, b := strings.Fields(first.Stdout), strings.Fields(second.Stdout); len(a) != 2 || a[0] != b[0] || a[1] == b[1] {
		t.Errorf("a made-up value should stay and a stand-in should not: %q, %q", a, b)
	}
	gets(t, s.agent.Run("run", "--", "sh", "-c", "exit 7"), 7, "stand-ins: STRIPE_SECRET_KEY", "--real NAME")
}

func TestWhatTheGrantLeavesToACard(t *testing.T) {
	s := newShop(t, "")
	s.Stdin("FAKE-production-token-Lm48zRt1").Must("add", "DEPLOY_TOKEN", "--set", "shop-production")
	s.Stdin("sk_test_FAKEother0123456789abcdef").Must("add", "STRIPE_SECRET_KEY", "--set", "other")
	s.Stdin("eu").Must("add", "REGION", "--plain", "--set", "shop-prod-eu")
	s.Must("policy", "deny", "wget")
	s.open().allowAll("true")
	for _, flags := range []string{"--real SESSION_SECRET", "--stage production", "--stage prod-eu", "--set other", "--capture NEW", "--stdin STRIPE_SECRET_KEY", "--file ENCRYPTION_KEY"} {
		wait := s.start(append(strings.Fields("run "+flags), "--", "true")...)
		s.answer("n", "Run this command with secrets?")
		gets(t, wait(), 125, "denied")
	}
	gets(t, s.agent.Run("run", "--", "wget", "--version"), 125, "denied by policy")
	gets(t, s.agent.Run("run", "--", "sh", "-ec", `true && echo "$(timeout 5 wget --version)"`), 125, "wget is denied by policy")
	gets(t, s.agent.Run("run", "--", "sh", "-c", "echo wget"), 0, "wget")
	gets(t, s.agent.Run("run", "--real", "SESSION_SECRET", "--", "curl", "--version"), 125, "denied by policy", "not stand-ins only")

	// A new secret that can have no stand-in is never given unasked.
	s.Stdin("FAKE-later-token-Lm48zRt1Xk92").Must("add", "LATER_TOKEN")
	wait := s.start("run", "--", "true")
	s.answer("n", "LATER_TOKEN", "REAL VALUE", "not stand-ins only: it would get the real LATER_TOKEN")
	gets(t, wait(), 125, "denied")

	s.Must("policy", "revoke", "all")
	gets(t, s.agent.Run("run", "--", "curl", "--version"), 125, "denied by policy")
}

func TestAFirstUse(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	gets(t, s.agent.Run("run", "--", "sh", "-c", `curl -sS -H "Authorization: Bearer sk_test_wrong" "$API"`), 0, "wrong key")

	// Uses that wait together share a card, and y covers the rest of that run alone.
	const call = `curl -sS -H "Authorization: Bearer $STRIPE_SECRET_KEY" "$API"`
	wait := s.start("run", "--", "sh", "-c", call+" & "+call+" & wait; "+call)
	s.answer("y", "Use this secret?", "1 of 1", "[y] this run")
	if gets(t, wait(), 0); s.accepted.Load() != 3 {
		t.Errorf("%d requests got through", s.accepted.Load())
	}
	wait = s.start("run", "--", "sh", "-c", call+"; "+call)
	s.answer("n", "Use this secret?")
	if gets(t, wait(), 0, "the person denied"); s.accepted.Load() != 3 {
		t.Errorf("%d requests got through", s.accepted.Load())
	}

	// The card outlives a command that gave up, so its retry passes.
	gets(t, s.agent.Run(s.curl("--max-time 0.5")...), 28)
	s.answer("y", "Use this secret?")
	gets(t, s.agent.Run(s.curl("")...), 0, "accepted GET")

	wait = s.start(s.curl("")...)
	s.window.See("waiting, press 4").Press("q").See("still running").Press("y")
	gets(t, wait(), 0, "window closed before the person answered")

	// With no window the command still starts, and the use is refused.
	gets(t, s.agent.Run(s.curl("")...), 0, "no hush window was open when it started", "start the command again")
}

func TestUsesAtSeveralPlacesShareACard(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	const call = `curl -sS -H "Authorization: Bearer $STRIPE_SECRET_KEY" "$API"`
	// The second call starts once the first is on the person's screen.
	both := func() func() hushtest.Result {
		s.Exec("rm", "-f", "seen")
		wait := s.start("run", "--", "sh", "-c", call+"/list & until [ -e seen ]; do sleep 0.02; done; "+call+"/refunds -d x; wait")
		s.window.See("waiting, press 4").Press("4").See("GET /list")
		s.Write("seen", "")
		s.window.See("POST /refunds").Press("1")
		return wait
	}

	wait := both()
	s.card("1 of 1", "GET /list", "Also", "POST /refunds").Press("e").Gone("Also")
	s.rest("GET /list").Press("y").Gone("[y]")
	s.answer("n", "POST /refunds")
	gets(t, wait(), 0, "accepted GET", "the person denied")

	wait = both()
	s.answer("a", "1 of 1", "Also", "each of these places")
	gets(t, wait(), 0, "accepted GET", "accepted POST")
	gets(t, s.agent.Run(s.curl("-d x")...), 0, "accepted POST")
}

func TestAPlaceCanBeAllowedInAdvance(t *testing.T) {
	s := newShop(t, "").open()
	wait := s.start("run", "--", "true")
	s.card().Press("o", "y").See("[ ] 127.0.0.1")
	s.rest("SESSION_SECRET", "made-up", "ENCRYPTION_KEY", "nothing", "1 plain").Press("space").See("[x] 127.0.0.1").Press("y")
	gets(t, wait(), 0)
	gets(t, s.agent.Run(s.curl("")...), 0, "accepted GET")

	// A later proposal leaves out the place that is allowed already.
	s.Stdin("FAKE-later-token-Lm48zRt1Xk92").Must("add", "JWT_SECRET")
	wait = s.start("run", "--", "false")
	s.card().Press("o")
	s.rest("[ ] 127.0.0.1", "○ JWT_SECRET").Gone(", reading").Press("y")
	gets(t, wait(), 1, "made-up: JWT_SECRET", "can give a made-up one with A")

	// With no window, hush is in the agent's environment, whose CAs it must not believe.
	s.window.Press("q").Wait()
	gets(t, s.agent.With("SSL_CERT_FILE="+s.Home+"/ca.pem").Run(s.curl("")...), 0, "certificate")
	if s.accepted.Load() != 1 {
		t.Errorf("%d requests got through", s.accepted.Load())
	}
}

func TestACommandsOwnCardCoversItsStandIns(t *testing.T) {
	s := newShop(t, "").open()
	s.Write("pay", "#!/bin/sh\n"+`curl -sS -d x -H "Authorization: Bearer $STRIPE_SECRET_KEY" "$API"; echo "$STRIPE_SECRET_KEY" > got`)
	wait := s.start("run", "--", "./pay")
	s.answer("y", "STRIPE_SECRET_KEY  stand-in", "SESSION_SECRET     REAL VALUE")
	gets(t, wait(), 0, "accepted POST")
	holdsNoSecret(t, s.Read("got"))
}

func TestAToolCallUnderTheGrantRunsInTheSandbox(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "").open()
	s.allowAll("true")
	reply := s.MCP().Call("hush_run", hushtest.Args{"command": "sh", "args": []string{"-c", "env | grep -c STRIPE; cat " + s.HushHome() + "/identity"}})
	if !strings.HasPrefix(reply.Text, "exit 1") || strings.Contains(reply.Text, "AGE-SECRET") || !strings.Contains(reply.Text, `"allow"`) {
		t.Errorf("the agent got:\n%s", reply.Text)
	}
}

func TestAStageWhoseKeyHasNoHostsIsNamed(t *testing.T) {
	s := newShop(t, "")
	s.Must("sets", "new", "shop-test")
	s.Stdin("FAKE7c1d9e2b4a6f8035").Must("add", "ACME_TOKEN", "--set", "shop-test")
	s.Stdin("FAKE3e5a7c9b1d2f4068").Must("add", "ACME_TOKEN", "--host", "api.acme.test")
	wait := s.open().start("run", "--stage", "test", "--", "false")
	s.card("Run this command with secrets?").Press("o")
	s.rest("but nothing from shop-test: it has no hosts").Press("y")
	gets(t, wait(), 1, "gives it its hosts; these secrets have none: ACME_TOKEN of set shop-test")
}

func TestAWithheldKeyGetsAStandInOnceItHasHosts(t *testing.T) {
	s := newShop(t, "ACME_TOKEN=FAKE7c1d9e2b4a6f8035\nOTHER_TOKEN=FAKE3e5a7c9b1d2f4068\n").open()
	const show = `echo "[${#ACME_TOKEN} ${#OTHER_TOKEN}]"`
	s.allowAll("true")
	gets(t, s.agent.Run("run", "--", "sh", "-c", show), 0, "[0 0]")
	s.Must("edit", "ACME_TOKEN", "--host", "api.acme.test")
	gets(t, s.agent.Run("run", "--", "sh", "-c", `test -n "$ACME_TOKEN" && echo "$ACME_TOKEN [$OTHER_TOKEN]"`), 0, " []")
}

func TestAProposalTellsItsPlacesApart(t *testing.T) {
	s := newShop(t, "")
	s.Must("sets", "new", "shop-test")
	s.Stdin("sk_test_FAKE7c1d9e2b4a6f8035").Must("add", "STRIPE_SECRET_KEY", "--set", "shop-test", "--host", "api.acme.test")
	wait := s.open().start("run", "--", "true")
	s.card().Press("o")
	s.rest("api.acme.test, reading, with STRIPE_SECRET_KEY of shop-test", "api.acme.test, writing too, with STRIPE_SECRET_KEY of shop-test").Press("y").Gone("[y]")
	gets(t, wait(), 0)

	call := s.MCP().Go("hush_add_secret", hushtest.Args{"key": "STRIPE_SECRET_KEY"})
	s.window.See("waiting, press 4").Press("4", "enter")
	s.rest(`stage test keeps its own STRIPE_SECRET_KEY, in set "shop-test"`).Type("sk_test_FAKE3e5a7c9b1d2f4068").Press("enter")
	if reply := call.Wait(); !strings.Contains(reply.Text, "stage test keeps its own") {
		t.Errorf("the agent got:\n%s", reply.Text)
	}
}
