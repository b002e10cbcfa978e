package httpkey

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hush/runner/deliver"
	"hush/runner/deliver/proxy/proxytest"
	"hush/vault/secret"
)

const (
	value = "sk_test_FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJ"
	host  = "api.shop.test"
)

func stored(name, text string, hosts ...string) deliver.Value {
	return deliver.Value{Name: name, Stored: name, Hosts: hosts, Text: secret.New(text)}
}

// echo returns the whole request, in which the proxy masks the value.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s|%s|%s", r.RequestURI, r.Header.Get(r.Header.Get("X-Show")), body)
}

func TestPlan(t *testing.T) {
	for want, secrets := range map[string][]deliver.Value{
		"for " + host: {
			stored("STRIPE_SECRET_KEY", "", host), stored("KEY", value+"\n", host),
			stored("SLACK_WEBHOOK_URL", "https://"+host+"/services/FAKE"), stored("ALERT_URL", "https://"+host+"/hooks/FAKE"),
		},
		"for its own host": {stored("SLACK_WEBHOOK_URL", "")},
		"no hosts":         {stored("KEY", value), stored("ACME_URL", "https://acme.test/FAKE")},
		"signs":            {stored("SESSION_SECRET", value), stored("STRIPE_WEBHOOK_SECRET", "", host)},
		"document":         {stored("KEY", "FAKEline\nFAKEline", host), stored("KEY", `{"FAKE": 1}`, host)},
		"short":            {stored("KEY", "FAKE", host)},
		"login":            {stored("SENTRY_DSN", "https://FAKE@"+host+"/1", host)},
		"without TLS":      {stored("HOOK", "http://"+host+"/FAKE")},
		"outside":          {stored("HOOK", "https://other.test/FAKE", host)},
	} {
		for _, secret := range secrets {
			standIn, got := Plan(secret, deliver.Offer{})
			if standIn != nil {
				got = standIn.Terms()[0].Text
			}
			if !strings.Contains(got, want) || strings.Contains(got, "FAKE") {
				t.Errorf("%s: got %q, want %q", secret.Name, got, want)
			}
		}
	}
	if standIn, unfit := Plan(stored("KEY", value, host), deliver.Offer{Command: deliver.Command{Runtime: "java"}}); standIn != nil || unfit == "" {
		t.Error("Java got a stand-in")
	}
}

func TestStandInsKeepTheShape(t *testing.T) {
	for original, shape := range map[string]string{
		value:                                  `sk_test_[0-9A-Za-z]{32}`,
		"00000000-face-4000-8000-00000000face": `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
		"FAKEpart-one:FAKE_part+two/=":         `[0-9A-Za-z]{12}:[0-9A-Za-z]{15}`,
		"FAKE1234":                             `[0-9A-Z]{25}`, // 128 bits
	} {
		first, second := imitate(original), imitate(original)
		if !regexp.MustCompile("^"+shape+"$").MatchString(first) || first == second || strings.Contains(first, original[len(original)-8:]) {
			t.Errorf("%s: got %s and %s", original, first, second)
		}
	}
}

// In these requests, @ is the stand-in where it must be swapped, and ~ where it must not.
func TestWhereAKeyIsSwapped(t *testing.T) {
	for _, test := range []struct {
		name, target, header, body string
		bearer                     bool
		asked                      []string
	}{
		{name: "KEY", target: "/a%2Fb/~?key=~;x", header: "User-Agent: ~", body: "api_key=~", bearer: true, asked: []string{""}},
		{name: "KEY", target: "/", header: "Idempotency-Key: ~", bearer: true, asked: []string{""}},
		{name: "KEY", target: "/", header: "Apikey: @", bearer: true, asked: []string{`header "Apikey"`, ""}},
		{name: "KEY", target: "/", header: "X-Api-Key: @", asked: []string{`header "X-Api-Key"`}},
		{name: "KEY", target: "/?a=~&token=@&z=%41", asked: []string{`query field "token"`}},
		{name: "KEY", target: "/v2/@/eth", asked: []string{`path after "/v2/"`}},
		{name: "KEY", target: "/", body: `{"secret":"@","text":"~"}`, asked: []string{`body field "secret"`}},
		{name: "KEY", target: "/?q=about+~"},
		{name: "KEY", target: "/", body: "text=~"},
		{name: "ANTHROPIC_API_KEY", target: "/", header: "X-Api-Key: @", asked: []string{""}},
		{name: "GOOGLE_GENERATIVE_AI_API_KEY", target: "/v1?alt=sse&key=@", asked: []string{""}},
		{name: "TELEGRAM_BOT_TOKEN", target: "/bot@/getMe?text=~", asked: []string{""}},
		{name: "TELEGRAM_BOT_TOKEN", target: "/bot~/../other"},
		{name: "ACME_CLIENT_SECRET", target: "/oauth/token", body: "scope=~&client_secret=@", asked: []string{""}},
		{name: "ACME_CLIENT_SECRET", target: "/v1/notes", body: "client_secret=@", asked: []string{`body field "client_secret"`}},
	} {
		w := proxytest.New(t, echo)
		standIn := w.Start(Plan, stored(test.name, value, host), nil)
		sent, shown := strings.NewReplacer("@", standIn, "~", standIn), strings.NewReplacer("@", "[redacted:"+test.name+"]", "~", standIn)
		req := proxytest.Must(http.NewRequest(http.MethodPost, "https://"+host+sent.Replace(test.target), strings.NewReader(sent.Replace(test.body))))
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if strings.HasPrefix(test.body, "{") {
			req.Header.Set("Content-Type", "application/json")
		}
		name, text, found := strings.Cut(test.header, ": ")
		if found {
			req.Header.Set(name, sent.Replace(text))
			req.Header.Set("X-Show", name)
		}
		if test.bearer {
			req.Header.Set("Authorization", "Bearer "+standIn)
		}
		if got := w.Open(req).Text(); got != shown.Replace(test.target+"|"+text+"|"+test.body) || test.bearer && w.Last().Header.Get("Authorization") != "Bearer "+value {
			t.Errorf("%+v: got %s", test, got)
		}
		var asked []string
		for _, use := range w.Uses() {
			asked = append(asked, use.Place.Field)
		}
		if !slices.Equal(asked, test.asked) || strings.Contains(fmt.Sprint(w.Uses()), standIn) {
			t.Errorf("%+v: asked %+v", test, w.Uses())
		}
	}
}

// Node sends a body in chunks unless it is told the length.
func TestABodyOfUnstatedLength(t *testing.T) {
	w := proxytest.New(t, echo)
	standIn := w.Start(Plan, stored("ACME_CLIENT_SECRET", value, host), nil)
	for padding, want := range map[string]string{"": "[redacted:ACME_CLIENT_SECRET]", strings.Repeat("x", 3*maxBody): standIn} {
		body := io.MultiReader(strings.NewReader("client_secret="+standIn[:9]), strings.NewReader(standIn[9:]+"&state="+padding))
		req := proxytest.Must(http.NewRequest(http.MethodPost, "https://"+host+"/oauth/token", body))
		req.Header.Set("Content-Type", "Application/x-www-form-urlencoded; charset=UTF-8")
		if got := w.Open(req).Text(); got != "/oauth/token||client_secret="+want+"&state="+padding {
			t.Errorf("got %.100s", got)
		}
	}
}

func TestTheUsualPlaceGoesByTheStoredName(t *testing.T) {
	w := proxytest.New(t, echo)
	renamed := stored("STRIPE_SECRET_KEY", value, host)
	renamed.Name = "GEMINI_API_KEY"
	w.Open(proxytest.Must(http.NewRequest(http.MethodGet, "https://"+host+"/?key="+w.Start(Plan, renamed, nil), nil)))
	if uses := w.Uses(); len(uses) != 1 || uses[0].Place.Field == "" {
		t.Errorf("got %+v", uses)
	}
}

func TestAnUnusedStandInIsNamedOnlyAfterARefusal(t *testing.T) {
	for requests, named := range map[string]bool{"": false, "wrong": true, "wrong right": false, "wrong other": false} {
		w := proxytest.New(t, func(out http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != value {
				out.WriteHeader(http.StatusUnauthorized)
			}
		})
		tokens := map[string]string{"right": w.Start(Plan, stored("KEY", value, host), nil), "wrong": imitate(value)}
		tokens["other"] = w.Start(Plan, stored("OTHER", "FAKEother8Hq5Vb1Xz7Rm4", host), nil)
		for token := range strings.FieldsSeq(requests) {
			req := proxytest.Must(http.NewRequest(http.MethodGet, "https://"+host, nil))
			req.Header.Set("Authorization", tokens[token])
			w.Open(req)
		}
		if notes := w.Notes(); strings.Contains(notes, "--real KEY") != named || len(w.Uses()) != strings.Count(requests, " ") {
			t.Errorf("%q: notes %q, uses %v", requests, notes, w.Uses())
		}
	}
}

func TestWebhooks(t *testing.T) {
	for real, shape := range map[string]string{
		"/services/T0FAKE0/B0FAKE0/FAKEq7Zr2mXv9LpT4wKd8NcY":           `/services/[0-9A-Z]{7}/[0-9A-Z]{7}/\w{24}`,
		"/api/webhooks/123456789012345678/FAKEq7Zr2mXv9LpT4wKd8NcY":    `/api/webhooks/\d{18}/\w{24}`,
		"/v1/FAKE%2Fspace/?key=FAKEq7Zr2mXv9LpT4wKd8NcY&thread=FAKEab": `/v1/\w{12}/\?key=\w{24}&thread=\w{6}`,
		"/FAKEtopic":                 `/\w{22}`,
		"/?FAKEq7Zr2mXv9LpT4wKd8NcY": `/\w{22}`,
	} {
		w := proxytest.New(t, echo)
		standIn := w.Start(Plan, stored("HOOK_URL", "https://"+host+real), nil)
		if !regexp.MustCompile("^https://"+host+shape+"/?$").MatchString(standIn) || strings.Contains(standIn, "FAKE") {
			t.Errorf("%s: the stand-in is %s", real, standIn)
		}
		body := w.Open(proxytest.Must(http.NewRequest(http.MethodPost, standIn, strings.NewReader("hi")))).Text()
		use := w.Uses()[0]
		if w.Last().RequestURI != real || strings.Contains(body, "FAKEq7") || use.Place != (deliver.Place{Address: host}) || !strings.Contains(use.Request, "[redacted:HOOK_URL]") {
			t.Errorf("%s: the server got %s and said %s; %+v", real, w.Last().RequestURI, body, use)
		}
	}
}

func TestAWebhookIsSwappedOnlyAtItsOwnPath(t *testing.T) {
	w := proxytest.New(t, echo)
	const token = "123456789012345678/FAKEq7Zr2mXv9LpT4wKd8NcY"
	_, fake, _ := strings.Cut(w.Start(Plan, stored("HOOK_URL", "https://"+host+"/api/webhooks/"+token), nil), "/webhooks/")
	for target, swapped := range map[string]bool{
		"/api/v10/webhooks/@/messages/1?wait=true": true,
		"/api/notes/@":           false,
		"/api/webhooks/@/../../": false,
		"/api/webhooks/1?text=@": false,
	} {
		w.Open(proxytest.Must(http.NewRequest(http.MethodPost, "https://"+host+strings.Replace(target, "@", fake, 1), nil)))
		if got := w.Last().RequestURI; (got == strings.Replace(target, "@", token, 1)) != swapped {
			t.Errorf("%s: the server got %s", target, got)
		}
	}
}

func FuzzWebhook(f *testing.F) {
	f.Add("/api/webhooks/1/a%2Fb?k=v&bare")
	f.Fuzz(func(t *testing.T, rest string) {
		text := strings.TrimSpace("https://" + host + rest)
		planned, _ := planWebhook(stored("HOOK", text), text)
		if planned == nil {
			return
		}
		hook := newWebhook(planned, text)
		if address, err := url.Parse(hook.text); err != nil || !strings.Contains(address.EscapedPath(), hook.fakePath) || len(hook.Masked()) == 0 {
			t.Errorf("%q gave %q: %v", text, hook.text, err)
		}
	})
}

// Setting a field changes that field, whatever else the text holds.
func FuzzFields(f *testing.F) {
	f.Add("a=1&k%65y=old&b=%zz", "new value")
	f.Fuzz(func(t *testing.T, encoded, to string) {
		for _, name := range fieldsWith(encoded, "old") {
			changed := setField(encoded, name, "old", to)
			if !slices.Contains(fieldsWith(changed, to), name) || strings.Count(changed, "&") != strings.Count(encoded, "&") {
				t.Errorf("%q became %q", encoded, changed)
			}
		}
	})
}

func BenchmarkPlan(b *testing.B) {
	key := stored("SERVICE_17_API_KEY", value, host)
	for b.Loop() {
		Plan(key, deliver.Offer{})
	}
}
