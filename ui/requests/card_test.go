package requests_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/gatetest"
	"hush/runner/httpcall"
	"hush/sets"
	"hush/vault/secret"
)

func TestARequestIsAnnouncedAndAllowedOnce(t *testing.T) {
	w := newWorld(t)
	request := w.leak("--to", "0042_add_refunds")
	request.Why = "Applying the refunds migration so that I can run the checkout tests."
	c := w.send(request)
	w.See("● 1 request waiting, press 4", "┏━ 1 Secrets").Lacks("Run this command")
	if sent := w.terminal.String(); !strings.Contains(sent, "1 request waiting · hush\a\a") {
		t.Fatalf("no title and bell in %q", sent)
	}
	w.Press("4").See("review and answer").Press("enter")
	w.rest()
	w.See("ESTABLISHED BY HUSH", "~/shop → set shop", "./leak --to 0042_add_refunds", "~/shop/leak", "API_KEY stand-in for api.example.test", "DB_PASSWORD REAL VALUE", "┆ Applying the refunds")
	w.Press("y").See("Request allowed once.")
	w.gets(c, masked)
	w.See("exit 0", masked).Lacks("FAKE")

	again := w.review(request)
	w.Press("n").See("denied")
	w.gets(again, "the person denied this request")
}

func TestDenyingWithAMessage(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.leak())
	w.Press("m").Type("use the staging set").See("Deny, with a message").Press("enter")
	w.gets(c, "and said: use the staging set")
}

func TestAnOrdinaryRequestNeedsNoScrollingOnASmallScreen(t *testing.T) {
	w := closedWorld(t)
	var many []sets.New
	for i := range 1000 {
		many = append(many, sets.New{Name: fmt.Sprintf("SERVICE_%04d_TOKEN", i), Value: secret.New(fmt.Sprintf("FAKE-token-%04d-value", i))})
	}
	w.Add("", many...)
	w.Session = w.open()
	for _, size := range [][2]int{{80, 24}, {60, 20}} {
		w.Resize(size[0], size[1])
		request := w.Run("awk", `BEGIN { print "connecting to db.internal"; print "oops here is the key: " ENVIRON["API_KEY"] }`)
		request.Run.Environ[0] += strings.Repeat(":/opt/agent/tools/bin", 20)
		request.Why = strings.Repeat("A long reason. ", 40)
		c := w.review(request)
		w.See("1001 × REAL VALUE", "PATH adds /opt/agent").Press("v").See("The whole request").Press("G", "esc")
		w.rest().Press("y")
		w.gets(c, masked)
	}
}

func TestASmallCardShowsWhichDatabaseAStandInIsFor(t *testing.T) {
	w := closedWorld(t)
	w.Add("", sets.New{Name: "A_NAME_THAT_OTHERS_ALIGN_TO", Value: secret.New("FAKE-token-value")},
		sets.New{Name: "DB_URL", Value: secret.New("postgres://application:FAKE-db-password@127.0.0.1:25611/shop_production")})
	w.Session = w.open()
	w.Resize(80, 24)
	request := w.leak()
	request.Run.Environ[0] += strings.Repeat(":/opt/agent/tools/bin", 20)
	request.Why = strings.Repeat("A long reason. ", 40)
	w.review(request)
	w.See("25611/shop_production")
}

func TestRealValuesAreNamedAmongManyStandIns(t *testing.T) {
	w := closedWorld(t)
	for i := range 16 {
		n := sets.New{Name: fmt.Sprintf("TOKEN_%02d", i), Value: secret.New(fmt.Sprintf("FAKE-token-%04d-value", i))}
		if i > 3 {
			n.Hosts = []string{"api.example.test"}
		}
		w.Add("", n)
	}
	w.Session = w.open()
	w.Resize(120, 40)
	w.review(w.leak())
	w.See("◆ TOKEN_03", "13 stand-in")
}

func TestTypingAndPastingNeverAnswer(t *testing.T) {
	w := newWorld(t)
	c := w.send(w.leak())
	w.See("1 request waiting").Press("4", "enter")
	for key := range strings.SplitSeq("yes that may not stay at any rate", "") {
		w.clock = w.clock.Add(100 * time.Millisecond)
		w.Type(key)
	}
	w.stillWaits(c)
	w.rest().Paste("y").Press("y")
	w.stillWaits(c)
	w.rest().Press("enter")
	w.rest().Type("hey, typing again")
	w.stillWaits(c)
	w.rest().Press("y")
	w.gets(c, masked)
}

func TestACardIsTiedToOneRequest(t *testing.T) {
	w := newWorld(t)
	first := w.review(w.leak("first"))
	second := w.send(w.Run(w.Script("second", "echo second ran")))
	w.See("1 of 2", "./leak first")
	first.cancel()
	w.See("no longer waiting").Press("y", "a", "t")
	w.stillWaits(second)
	w.Press("enter", "y")
	w.stillWaits(second)
	w.rest().Press("y")
	w.gets(second, "second ran")
}

func TestALongCommandIsAllowedOnlyOnceItsEndWasShown(t *testing.T) {
	w := newWorld(t)
	w.Resize(80, 24)
	c := w.review(w.leak(strings.Repeat("harmless ", 400), "--the-very-end"))
	w.Lacks("--the-very-end").Press("y", "t", "a").See("Scroll to the end")
	w.stillWaits(c)
	w.Press("G").See("--the-very-end").Lacks("Scroll to the end").Press("y")
	w.gets(c, masked)
}

func TestPaddingAfterACommandCannotHideItsEnd(t *testing.T) {
	w := newWorld(t)
	request := w.leak(strings.Repeat("harmless ", 20_000), "--the-very-end")
	request.Run.Env = map[string]string{"PADDING": strings.Repeat("x", 5000) + " padding-ends"}
	request.Why = strings.Repeat("fine\n", 500)
	c := w.review(request)
	w.Press("G").See("--the-very-end").Press("y")
	w.stillWaits(c)
	w.Press("G").See("padding-ends").Lacks("Scroll to the end").Press("n")
	w.gets(c, "denied")
}

func TestForeignTextCannotForgeOrHideALine(t *testing.T) {
	w := newWorld(t)
	forged := "\x1b[2J\x1b[8m\r\nProgram  /usr/bin/true\u202e"
	request := w.leak(forged, strings.Repeat(" ", 90)+"Gives    nothing", "界面"+strings.Repeat("界", 60))
	request.Why, request.Caller.Name = forged+"\nESTABLISHED BY HUSH", "\x1b]0;x\aagent"
	request.Run.Env = map[string]string{"NODE_OPTIONS": forged}
	w.Resize(100, 40)
	w.review(request)
	w.See(`\x1b[2J\x1b[8m\r\nProgram /usr/bin/true\u202e`, "┆ ESTABLISHED BY HUSH", `NODE_OPTIONS=\x1b[2J`).Lacks("\u202e")
	for _, label := range []string{"│  Program ", "│  Gives ", "│  ESTABLISHED BY HUSH"} {
		if n := strings.Count(w.Screen(), label); n != 1 {
			t.Errorf("%d lines start with %q:\n%s", n, label, w.Screen())
		}
	}
}

func TestAWidenedGrantCoversSimilarCommandsUntilItIsRevoked(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.leak("pr", "list"))
	w.See("cover this exact command").Press("w", "w").See("any allowed command", "until hush closes").Press("w", "w").See("cover ./leak pr *").Press("t")
	w.gets(c, masked)
	w.See("15m left")
	w.gets(w.send(w.leak("pr", "view")), masked)
	w.See("✓ test-agent ./leak pr view exit 0").Click("15m left").See("Covers ./leak pr *").Press("x").See("Revoked the grant.").Gone("15m left")
	c = w.review(w.leak("pr", "view"))
	w.Press("a").See("Request allowed always.")
	w.gets(c, masked)
	if grants := w.Another().Grants(); len(grants) != 1 || grants[0].Covers != "./leak pr view" {
		t.Fatalf("stored grants: %v", grants)
	}
	w.See("grant ./leak pr view").Press("X").See("1 grant will end").Press("y").Gone("grant ./leak")
}

func TestStandInsAreSwitchedAndRemembered(t *testing.T) {
	w := newWorld(t)
	request := w.Run(w.Script("compare", `test "$API_KEY" = `+gatetest.APIKey+` && echo real || echo look-alike`))
	c := w.review(request)
	w.See("API_KEY stand-in").Press("s", "a").See("API_KEY REAL VALUE")
	w.stillWaits(c)
	w.rest().Press("y")
	w.gets(c, "real")
	c = w.review(request)
	w.See("API_KEY REAL VALUE").Press("S").See("What agents get", "no stand-in: ").Press("enter").See("API_KEY made-up")
	w.rest().Press("y")
	w.gets(c, "look-alike")
}

func TestACardShowsWhatChangedWhileItWasUp(t *testing.T) {
	w := newWorld(t)
	c := w.review(w.leak())
	w.Add("", sets.New{Name: "LATE_TOKEN", Value: secret.New("FAKE-late-token")})
	w.Press("y").See("has changed since it arrived", "LATE_TOKEN REAL VALUE")
	w.rest().Press("y")
	w.gets(c, masked)
}

func TestALockedKeyAsksForThePassphraseAndGoesOn(t *testing.T) {
	w := closedWorld(t)
	gatetest.Must(t, w.Sets.Vault.Keys.MoveToPassphrase("FAKE phrase"))
	w.Session = w.open().See("Unlock the vault").Press("esc")
	c := w.review(w.leak())
	w.Press("y").See("Passphrase for your hush key").Press("esc").See("The vault is locked, so")
	w.rest()
	w.Press("y").See("Passphrase for your hush key").Type("FAKE phrase").Press("enter")
	w.gets(c, masked)
}

func echoServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		fmt.Fprint(w, "got ", r.Header.Get("X-Key"), password)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheCardOfAnHTTPCall(t *testing.T) {
	w, url := newWorld(t), echoServer(t)
	c := w.review(w.asking(func(r *runner.Request) {
		r.HTTP = &httpcall.Call{URL: url + "/v1/refunds", Headers: []string{"X-Key: $API_KEY"}, Body: []byte(`{"charge": "ch_123"}`)}
	}))
	w.See("POST "+url+"/v1/refunds", "X-Key: $API_KEY", "API_KEY in header X-Key", `{"charge": "ch_123"}`).Lacks("[a]")
	w.Press("a").See("once only").Press("y")
	w.gets(c, "got [redacted:API_KEY]")
	w.See("HTTP 200", "got [redacted:API_KEY]")
}

func TestThePasswordPanel(t *testing.T) {
	w, url := newWorld(t), echoServer(t)
	request := w.asking(func(r *runner.Request) { r.Fetch = &runner.Fetch{URL: url} })
	c := w.review(request)
	w.Press("enter").See("Type or paste").Type("FAKE pa4s").See("Password required", url, " ●●●●●●●●●▏").Lacks("FAKE")
	if !strings.Contains(w.Screen(), "type password  enter confirm  esc cancel") {
		t.Fatalf("no footer:\n%s", w.Screen())
	}
	w.Press("enter")
	w.gets(c, "got [redacted:PASSWORD]")

	c = w.review(request)
	w.Press("esc")
	w.gets(c, "declined")

	c = w.review(request)
	w.Type("FAKE").See("●●●●")
	c.cancel()
	w.See("no longer waiting").Type("1dyq").See("Password required").Press("enter").See("┏━ 4 Requests")
}

func TestAnAgentHasThePersonAddSecrets(t *testing.T) {
	w := newWorld(t)
	const pem = "-----BEGIN FAKE-----\nFAKEFAKE\n-----END FAKE-----\n"
	c := w.review(w.asking(func(r *runner.Request) {
		r.Add = &runner.Add{Secrets: []sets.New{{Name: "NEW_TOKEN", Note: "for the mailer"}, {Name: "SIGNING_KEY"}}}
	}))
	w.See("Add 2 secrets?", "┆ Note for NEW_TOKEN: for the mailer").Type("FAKE-new-token").Press("enter").See("2 of 2").Paste(pem).Lacks("FAKE").Press("enter")
	w.gets(c, "")
	set, err := w.Sets.Find(w.Project(), "shop")
	gatetest.Must(t, err)
	if got, _ := w.Sets.Vault.Value(set, "SIGNING_KEY"); got.Reveal() != pem {
		t.Fatalf("stored %q", got)
	}
	w.See("NEW_TOKEN, SIGNING_KEY in shop")
}

func TestAOneTimeValue(t *testing.T) {
	w := newWorld(t)
	request := w.Run(w.Script("publish", `echo "code $OTP"`))
	request.Run.Ask = []string{"OTP"}
	c := w.review(request)
	w.See("./publish", "used once, not stored").Type("000111").Press("enter")
	w.gets(c, "code [redacted:OTP]")
}

func TestStandInsOnACardThatAsksForAValue(t *testing.T) {
	w := newWorld(t)
	request := w.Run(w.Script("compare", `test "$API_KEY" = `+gatetest.APIKey+` && echo real || echo "look-alike ${#OTP}"`))
	request.Run.Ask = []string{"OTP"}
	c := w.review(request)
	w.See("ctrl+s real values").Type("000").Press("ctrl+s").See("API_KEY REAL VALUE").Press("ctrl+s").See("API_KEY stand-in").Type("111").Press("enter")
	w.gets(c, "look-alike 6")
}
