package runner_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/runner/gatetest"
	"hush/runner/terms"
	"hush/sets"
	"hush/vault/secret"
)

func TestRunInjectsAndMasks(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run(w.Script("show", `echo "$API_KEY on $PORT, $INSIDE_HUSH [$HUSH_IDENTITY] $AI_AGENT"; exit 3`))
	request.Run.Environ = append(request.Run.Environ, "HUSH_IDENTITY=FAKE")
	o := once(t, w, request)
	if o.output != "[redacted:API_KEY] on 3000, 1 [] agent\n" || o.Exit != 3 || o.Injected != 3 || !slices.Equal(o.Masked, []string{"API_KEY"}) {
		t.Errorf("got %+v", o)
	}
	contains(t, auditLog(t, w), `"who":"test-agent"`, `"what":"./show"`, `"verdict":"allowed once"`, `"names":["API_KEY","DB_PASSWORD","PORT"]`)
}

func TestValuesLeftOutOrShadowedAreStillMasked(t *testing.T) {
	w := gatetest.New(t)
	w.Add("later", sets.New{Name: "API_KEY", Value: secret.New("FAKE-later-value-0123456789")})
	must(t, os.WriteFile(filepath.Join(w.Dir, "old.txt"), []byte(gatetest.APIKey+" "+gatetest.Password), 0o600))
	request := w.Run(w.Script("show", `cat old.txt; echo " [$DB_PASSWORD] ${#API_KEY}"`))
	request.Sets, request.Run.Only = []string{"shop", "later"}, []string{"API_KEY"}
	contains(t, card(plan(t, w, request)), `does not use set "later"`)
	if o := once(t, w, request); o.output != "[redacted:API_KEY] [redacted:DB_PASSWORD] [] 27\n" || o.Injected != 1 {
		t.Errorf("got %+v", o)
	}
}

func TestWhoseValueWins(t *testing.T) {
	const own = "FAKE-own-value-of-31-characters"
	for name, c := range map[string]struct {
		change       func(*runner.Request)
		length, said string
	}{
		"a tool's inherited variable loses": {func(*runner.Request) {}, "26", ""},
		"a tool's env argument wins":        {func(r *runner.Request) { r.Run.Env = map[string]string{"DB_PASSWORD": own} }, "31", ""},
		"the command line's wins":           {func(r *runner.Request) { r.Caller.Tool = false }, "31", "DB_PASSWORD (--override"},
		"unless overridden":                 {func(r *runner.Request) { r.Caller.Tool, r.Run.Override = false, true }, "26", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := gatetest.New(t)
			request := w.Run(w.Script("show", `echo ${#DB_PASSWORD} $DB_PASSWORD`))
			request.Run.Environ = append(request.Run.Environ, "DB_PASSWORD="+own)
			c.change(&request)
			o := once(t, w, request)
			contains(t, o.output, c.length+" [redacted:DB_PASSWORD]\n")
			contains(t, o.notices, c.said)
		})
	}
}

func TestStdinFilesAndAsk(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run(w.Script("show", `cat; echo; cat "$API_KEY"; echo; echo "$OTP"; echo "$API_KEY" > path`))
	request.Run.Stdin, request.Run.Files, request.Run.Ask = "DB_PASSWORD", []string{"API_KEY"}, []string{"OTP"}
	if _, err := w.Gate.Approve(plan(t, w, request), runner.Answer{Verdict: runner.Once}); err == nil {
		t.Error("approved without the one-time value")
	}
	o := execute(t, w, answer(t, w, request, runner.Answer{Verdict: runner.Once, Values: typed(map[string]string{"OTP": "493027"})}))
	if o.output != "[redacted:DB_PASSWORD]\n[redacted:API_KEY]\n[redacted:OTP]\n" || o.Injected != 4 {
		t.Errorf("got %+v", o)
	}
	path, err := os.ReadFile(filepath.Join(w.Dir, "path"))
	must(t, err)
	if _, err := os.Stat(strings.TrimSpace(string(path))); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the secret's file is still there: %v", err)
	}
	lacks(t, auditLog(t, w), "493027")
}

func TestAValueTooLargeIsSkippedWithANotice(t *testing.T) {
	w := gatetest.New(t)
	w.Add("", sets.New{Name: "BIG", Value: secret.New(strings.Repeat("FAKE0123", 1<<15))})
	o := once(t, w, w.Run(w.Script("show", `echo "[$BIG]"`)))
	contains(t, o.notices, `skipped: BIG; pass it as a file with the argument "files"`)
	if o.output != "[]\n" || o.Injected != 3 {
		t.Errorf("got %+v", o)
	}
}

func TestCaptureShowsNobody(t *testing.T) {
	const issued = "FAKE-newly-issued-token-42"
	w := gatetest.New(t)
	request := w.Run(w.Script("issue", `echo "issued `+issued+`" >&2; echo `+issued+`; exit ${1:-0}`), "1")
	request.Run.Capture = "NEW_TOKEN"
	if o := once(t, w, request); o.output != "issued [redacted:NEW_TOKEN]\n" || len(o.Saved) > 0 {
		t.Errorf("a failed command gave %+v", o)
	}
	request.Run.Args = request.Run.Args[:1]
	if o := once(t, w, request); o.output != "issued [redacted:NEW_TOKEN]\n" || o.SavedIn != "shop" {
		t.Errorf("got %+v", o)
	}
	value, err := w.Sets.Vault.Value(w.Sets.Vault.LibrarySet("shop"), "NEW_TOKEN")
	if err != nil || value.Reveal() != issued {
		t.Errorf("the stored value is wrong: %v", err)
	}
	contains(t, refusal(t, w, request).Error(), "already exists")
	request.Run.Capture = "NODE_OPTIONS"
	contains(t, refusal(t, w, request).Error(), "pick a new name")
}

func TestRefusals(t *testing.T) {
	w := gatetest.New(t)
	must(t, os.WriteFile(filepath.Join(w.Dir, "data"), nil, 0o600))
	with := func(request runner.Request, change func(*runner.Request)) runner.Request {
		change(&request)
		return request
	}
	for want, c := range map[string]struct {
		request runner.Request
		exit    int
	}{
		"hush request":        {w.Run("curl", "https://example.test"), 125},
		"sh":                  {w.Run("timeout", "5", "sh", "-c", "true"), 125},
		"not found":           {w.Run("no-such-program"), 127},
		"cannot execute":      {w.Run("./data"), 126},
		"no command":          {w.Run(), 125},
		"NUL":                 {w.Run("true", "a\x00b"), 125},
		"too long":            {w.Run("true", strings.Repeat("x", runner.MaxArguments)), 125},
		`no set named "nope"`: {with(w.Run("true"), func(r *runner.Request) { r.Sets = []string{"nope"} }), 125},
		"sets are shop":       {with(w.Run("true"), func(r *runner.Request) { r.Dir = t.TempDir() }), 125},
		`named "NOPE"`:        {with(w.Run("true"), func(r *runner.Request) { r.Run.Only = []string{"NOPE"} }), 125},
		"does not understand": {with(w.Run("true"), func(r *runner.Request) { r.Fetch = &runner.Fetch{} }), 125},
	} {
		if got := refusal(t, w, c.request); !strings.Contains(got.Error(), want) || got.Exit != c.exit || got.Outcome != action.Refused {
			t.Errorf("want %q and %d, got %+v", want, c.exit, got)
		}
	}
	if n := strings.Count(auditLog(t, w), `"verdict":"refused"`); n != 11 {
		t.Errorf("%d refusals were recorded", n)
	}
}

func TestAValueInAnArgumentStaysOutOfLogAndGrant(t *testing.T) {
	w := gatetest.New(t)
	lacks(t, refusal(t, w, w.Run("curl", "-u", gatetest.APIKey)).Error(), gatetest.APIKey)
	lacks(t, refusal(t, w, w.Run(gatetest.APIKey)).Error(), gatetest.APIKey)
	must(t, execute(t, w, answer(t, w, w.Run("true", gatetest.Password), runner.Answer{Verdict: runner.Always})).err)
	stored, err := os.ReadFile(filepath.Join(w.Gate.Home(), "agents.json"))
	must(t, err)
	lacks(t, auditLog(t, w)+string(stored), gatetest.APIKey, gatetest.Password)
	contains(t, auditLog(t, w), "[redacted:API_KEY]", "true [redacted:DB_PASSWORD]")
}

func TestARefusalDoesNotConfirmAGuessedPiece(t *testing.T) {
	w := gatetest.New(t)
	piece := gatetest.APIKey[:30]
	contains(t, refusal(t, w, w.Run(piece)).Error(), piece)
	lacks(t, auditLog(t, w), "redacted")
}

func TestACardThatNoLongerHoldsIsNotApproved(t *testing.T) {
	w := gatetest.New(t)
	shown := plan(t, w, w.Run(w.Script("show", `echo ${#DB_PASSWORD}`)))
	w.Add("", sets.New{Name: "DB_PASSWORD", Value: secret.New("FAKE-rotated")})
	approval, err := w.Gate.Approve(shown, runner.Answer{Verdict: runner.Once})
	must(t, err)
	if o := execute(t, w, approval); o.output != "12\n" {
		t.Errorf("a value rotated during the wait was not used: %+v", o)
	}
	w.Add("", sets.New{Name: "ANOTHER", Value: secret.New("FAKE-another-value")})
	_, err = w.Gate.Approve(shown, runner.Answer{Verdict: runner.Once})
	if changed, ok := errors.AsType[*runner.ChangedError](err); !ok || len(changed.Plan.Names) != 4 {
		t.Errorf("got %v", err)
	}
}

func TestAddStoresWhatThePersonTypes(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run()
	request.Run, request.Add = nil, &runner.Add{Secrets: []sets.New{{Name: "AWS_SECRET_ACCESS_KEY"}, {Name: "AWS_REGION"}, {Name: "DB_PASSWORD"}}}
	prompts := plan(t, w, request).Prompts
	contains(t, prompts[0].Fate+", "+prompts[1].Fate, "never shown to the agent, a setting, which agents can read")
	contains(t, card(plan(t, w, request)), "replaces the stored value of DB_PASSWORD")
	o := execute(t, w, answer(t, w, request, runner.Answer{Verdict: runner.Once, Values: typed(map[string]string{
		"AWS_SECRET_ACCESS_KEY": "changeme", "AWS_REGION": "eu-west-1", "DB_PASSWORD": "FAKE-typed-by-the-person",
	})}))
	must(t, o.err)
	set := w.Sets.Vault.LibrarySet(o.SavedIn)
	key, _ := set.Secret("AWS_SECRET_ACCESS_KEY")
	region, _ := set.Secret("AWS_REGION")
	if len(o.Saved) != 3 || key.Plain || key.Length != 8 || !region.Plain {
		t.Errorf("got %+v, %+v and %+v", o, key, region)
	}
}

func TestACardHoldsOnlyForTheFolderThatItShowed(t *testing.T) {
	w := gatetest.New(t)
	link := filepath.Join(w.Dir, "current")
	must(t, errors.Join(os.Mkdir(link+"-a", 0o700), os.Mkdir(link+"-b", 0o700), os.Symlink(link+"-a", link)))
	request := w.Run("true")
	request.Dir = link
	shown := plan(t, w, request)
	must(t, errors.Join(os.Remove(link), os.Symlink(link+"-b", link)))
	if _, err := w.Gate.Approve(shown, runner.Answer{Verdict: runner.Once}); !errors.As(err, new(*runner.ChangedError)) {
		t.Errorf("got %v", err)
	}
}

func TestCaptureTakesOnlyANewCredential(t *testing.T) {
	w := gatetest.New(t)
	for script, want := range map[string]string{`echo "key=$API_KEY"`: "escape that secret's hosts", "true": "printed nothing"} {
		request := w.Run(w.Script("issue", script))
		request.Run.Capture = "COPY"
		o := execute(t, w, answer(t, w, request, runner.Answer{Verdict: runner.Once}))
		if _, stored := w.Sets.Vault.LibrarySet("shop").Secret("COPY"); stored || o.err == nil {
			t.Fatalf("%s: stored %v, error %v", script, stored, o.err)
		}
		contains(t, o.err.Error(), want)
	}
}

func TestAPlaceholderInAnArgumentIsExplained(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run("echo", "--key=${API_KEY}")
	contains(t, refusal(t, w, request).Error(), "$API_KEY in an argument")
	inEnv := w.Run("true")
	inEnv.Run.Env = map[string]string{"KEY": "$API_KEY"}
	contains(t, refusal(t, w, inEnv).Error(), "--as KEY=API_KEY")
	request.Caller.Tool = false
	o := once(t, w, request)
	if contains(t, o.notices, "$API_KEY in an argument is passed as it is", "on stdin or in a file"); o.output != "--key=${API_KEY}\n" {
		t.Errorf("got %q", o.output)
	}
}

func TestACaptureThatCannotBeSavedShowsNothing(t *testing.T) {
	const issued = "FAKE-newly-issued-token-42"
	w := gatetest.New(t)
	request := w.Run(w.Script("issue", `echo "issued `+issued+`" >&2; echo `+issued))
	request.Run.Capture = "NEW_TOKEN"
	approval := answer(t, w, request, runner.Answer{Verdict: runner.Once})
	w.Add("", sets.New{Name: "NEW_TOKEN", Value: secret.New("FAKE-added-meanwhile")})
	o := execute(t, w, approval)
	contains(t, fmt.Sprint(o.err), "NEW_TOKEN was not stored")
	lacks(t, fmt.Sprintf("%+v %v", o, o.err)+auditLog(t, w), issued)
}

func TestAWithheldSecretIsNotInheritedOrRenamed(t *testing.T) {
	w := gatetest.New(t)
	must(t, w.Gate.SetAgentsGet(w.Dir, "DB_PASSWORD", terms.Nothing))
	request := w.Run(w.Script("show", `echo "${DB_PASSWORD-unset} ${OTHER-unset}"`))
	request.Run.Environ, request.Run.As = append(request.Run.Environ, "DB_PASSWORD="+gatetest.Password), map[string]string{"OTHER": "DB_PASSWORD"}
	if o := once(t, w, request); o.output != "unset unset\n" {
		t.Errorf("got %q", o.output)
	}
}

func TestANewNameIsDeliveredAsAStoredOneWouldBe(t *testing.T) {
	w := gatetest.New(t)
	w.Add("", sets.New{Name: "ACCOUNT", Value: secret.New(`{"private_key": "FAKE-Hy6Jd5sFg7XkLm48"}`)})
	request := w.Run(w.Script("show", `grep -c private_key "$GOOGLE_APPLICATION_CREDENTIALS"`))
	request.Run.As = map[string]string{"GOOGLE_APPLICATION_CREDENTIALS": "ACCOUNT"}
	if o := once(t, w, request); o.output != "1\n" {
		t.Errorf("got %q", o.output)
	}
}

func TestALoginThatIsStoredAsSecretsStaysOutOfNoticesAndTheLog(t *testing.T) {
	w := gatetest.New(t)
	w.Add("", sets.New{Name: "PGUSER", Value: secret.New("FAKEuser7")}, sets.New{Name: "PGPASSWORD", Value: secret.New("FAKE-pg-password")},
		sets.New{Name: "PGHOST", Value: secret.New("127.0.0.1"), Plain: true}, sets.New{Name: "PGPORT", Value: secret.New(delivertest.FreePort(t)), Plain: true})
	o := once(t, w, w.Run(databasetest.Program(t, "psql"), "-c", "select 1"))
	contains(t, auditLog(t, w), "at $PGUSER@127.0.0.1")
	lacks(t, auditLog(t, w)+o.output+o.notices+fmt.Sprint(o.Notes), "FAKE")

	fed := w.Run("wc", "-c")
	if fed.Run.Stdin = "PGPASSWORD"; strings.TrimSpace(once(t, w, fed).output) != "16" {
		t.Error("a stand-in was fed on stdin")
	}
}
