package agent_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/runner"
	"hush/ui/agent"
	"hush/ui/hushtest"
)

const (
	typedPassword = "FAKEpäss9" // 9 characters
	issuedToken   = "FAKE-issued-4hT9wq2Zr8"
)

// mirror is a server that gives back all that it is sent.
func mirror(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/issue":
			fmt.Fprintf(w, `{"data": {"token": %q}}`, issuedToken)
			return
		case r.URL.Path == "/missing":
			w.WriteHeader(http.StatusNotFound)
		case r.URL.Path == "/private" && password != typedPassword:
			w.WriteHeader(http.StatusUnauthorized)
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s auth=%s token=%s login=%s/%s query=%s body=%s", r.Method, r.Header.Get("Authorization"), r.Header.Get("X-Token"), user, password, r.URL.RawQuery, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// holdsNoValue fails if the text has a value in a common encoding.
func holdsNoValue(t *testing.T, where, text string, values ...string) {
	t.Helper()
	for _, value := range values {
		quoted, _ := json.Marshal(value)
		forms := []string{
			value, value[len(value)-8:], url.QueryEscape(value), strings.Trim(string(quoted), `"`), hex.EncodeToString([]byte(value)),
			base32.StdEncoding.EncodeToString([]byte(value))[:12], strings.Join(strings.Split(value, ""), "\x00"),
		}
		for skip := range 3 {
			whole := []byte(value[skip : skip+(len(value)-skip)/3*3])
			forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
		for _, form := range forms {
			if strings.Contains(text, form) {
				t.Errorf("%s holds %q as %q", where, value, form)
			}
		}
	}
}

func filesHoldNoValue(t *testing.T, w *hushtest.World, values ...string) {
	t.Helper()
	files := 0
	_ = filepath.WalkDir(filepath.Dir(w.Home), func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			files++
			holdsNoValue(t, path, w.Read(path), values...)
		}
		return nil
	})
	if files < 4 {
		t.Errorf("only %d files were looked at", files)
	}
}

func TestNoToolShowsAValue(t *testing.T) {
	const added, code = "ghp_FAKE7Yt2Lk9Mw4Xc6Vb1Nq8Zr3", "FAKE-once-58213"
	w := newShop(t)
	w = w.With("TMPDIR=" + w.In("tmp").Dir)
	w.Write("app.py", "import os\nos.environ['GITHUB_TOKEN']\n")
	w.Write("leak", "#!/bin/sh\nenv; cat; cat $DB_PASSWORD\nfor v in $STRIPE_SECRET_KEY $GITHUB_TOKEN $CODE $ISSUED; do\n"+
		"printf %s $v | base64; printf x%s $v | base64; printf %s $v | od -An -tx1 | tr -d ' \\n'; done\n")
	server := mirror(t)
	window, c := openWindow(t, w), w.MCP()
	var called []string
	ask := func(tool string, with args, start string, typed ...string) {
		t.Helper()
		called = append(called, tool)
		succeeds(t, window.allowed(c, tool, with, typed...), start)
	}
	ask("hush_add_secret", args{"service": "github"}, "saved GITHUB_TOKEN", "GITHUB_TOKEN", added)
	ask("hush_request", args{"url": server + "/issue", "capture": "ISSUED=data.token"}, "HTTP 200 OK")
	ask("hush_request", args{
		"url": server + "/?key=$DB_PASSWORD", "user": "me:$ISSUED", "headers": args{"X-Token": "$GITHUB_TOKEN"},
		"body": `{"key": "$STRIPE_SECRET_KEY"}`, "substitute": []string{"body", "query"},
	}, "HTTP 200 OK · 4 value(s) masked")
	ask("hush_run", args{"command": "./leak", "stdin": "ISSUED", "files": []string{"DB_PASSWORD"}, "ask": []string{"CODE"}}, "exit 0", "CODE", code)
	ask("fetch_with_password", args{"url": server + "/private"}, "fetched", "PASSWORD", typedPassword)
	for tool, with := range map[string]args{
		"hush_list_secrets": nil, "hush_list_sets": nil, "hush_list_accounts": nil, "hush_check_repo": nil,
		"hush_describe_secret": {"key": "DB_PASSWORD"}, "hush_provision": {"tool": "gh"}, "hush_job": {"id": window.Ended()[3].Plan.ID},
	} {
		called = append(called, tool)
		succeeds(t, c.Call(tool, with), "")
	}
	for _, tool := range agent.Tools() {
		if !slices.Contains(called, tool.Name) {
			t.Errorf("%s was not called", tool.Name)
		}
	}
	values := []string{stripeKey, dbPassword, added, code, issuedToken, typedPassword}
	holdsNoValue(t, "a frame", c.Frames(), values...)
	holdsNoValue(t, "the log", w.Must("log", "--json").Stdout, values...)
	filesHoldNoValue(t, w, values...)
}

func TestRequest(t *testing.T) {
	w, server := newShop(t), mirror(t)
	window, c := openWindow(t, w), w.MCP()
	succeeds(t, window.allowed(c, "hush_request", args{"url": server, "headers": args{"Authorization": "Bearer $STRIPE_SECRET_KEY"}, "body": "@file $DB_HOST"}),
		"HTTP 200 OK · 1 value(s) masked (a marker is not the value)\nPOST auth=Bearer [redacted:STRIPE_SECRET_KEY]", "body=@file $DB_HOST")
	succeeds(t, window.allowed(c, "hush_request", args{"url": server + "/missing", "method": "delete"}), "HTTP 404 Not Found\nDELETE")
	refused := fails(t, c.Call("hush_request", args{"url": server, "headers": args{"X-Token": "$NOPE"}}), "refused: ", "see the names with hush_list_secrets;")
	if strings.Contains(refused.Text, "`") {
		t.Errorf("a tool's advice names a command:\n%s", refused.Text)
	}
}

func TestFetchWithPassword(t *testing.T) {
	w, server := newShop(t), mirror(t)
	window, c := openWindow(t, w), w.MCP()
	private := args{"url": server + "/private"}
	succeeds(t, window.allowed(c, "fetch_with_password", private, "PASSWORD", typedPassword),
		"fetched "+server+"/private successfully (password was 9 characters, not shown)\nGET", "login=user/[redacted:PASSWORD]")
	succeeds(t, window.allowed(c, "fetch_with_password", private, "PASSWORD", "FAKEwrong"), server+"/private answered HTTP 401")
	succeeds(t, window.allowed(c, "fetch_with_password", args{"url": server, "header": "X-Token"}, "PASSWORD", "493817"), "fetched", "token=[redacted:PASSWORD]")
	pending := c.Go("fetch_with_password", private)
	window.answer(runner.Answer{Verdict: runner.Deny})
	fails(t, pending.Wait(), "denied: the person declined")
}

func TestListings(t *testing.T) {
	w := newShop(t)
	w.Stdin("FAKE-other-key-1234").Must("add", "DB_PASSWORD", "--set", "staging", "--note", "a\u202enote")
	c := w.MCP()
	succeeds(t, c.Call("hush_list_secrets", nil), "3 secret(s) from shop", "\nDB_HOST (shop)\nDB_PASSWORD (shop)\nSTRIPE_SECRET_KEY (shop)\n")
	succeeds(t, c.Call("hush_list_secrets", args{"set": "staging"}), "1 secret(s) from staging", "DB_PASSWORD (staging)")
	fails(t, c.Call("hush_list_secrets", args{"set": "nope"}), "failed: no set named", "shop, staging")
	listed := succeeds(t, c.Call("hush_list_sets", nil), "2 set(s)", "shop · library · 3 secret(s) · used by this project", "staging · library · 1 secret(s) · not used here")
	succeeds(t, c.Call("hush_list_accounts", nil), listed.Text)
	succeeds(t, c.Call("hush_describe_secret", args{"key": "STRIPE_SECRET_KEY"}), "STRIPE_SECRET_KEY is set, in shop", "length: 32", "preview: sk_test_••••••\n", "set by: ", "hosts: api.stripe.com")
	succeeds(t, c.Call("hush_describe_secret", args{"key": "DB_PASSWORD", "set": "staging"}), "DB_PASSWORD is set, in staging", "hosts: any", `note: a\u202enote`)

	// Changes made elsewhere show at once.
	w.Must("use", "shop", "staging")
	succeeds(t, c.Call("hush_describe_secret", args{"key": "DB_PASSWORD"}), "DB_PASSWORD is set, in staging", "wins over: shop")
	other := args{"cwd": w.In("../other").Dir}
	succeeds(t, c.Call("hush_list_secrets", other), "0 secret(s): this project uses no set", "shop, staging")
}

// follow makes the nth call that a result suggests, and allows it.
func (w window) follow(c *hushtest.Client, reply hushtest.Reply, n int, typed ...string) hushtest.Reply {
	w.t.Helper()
	tool, with := suggested(w.t, reply, n)
	return w.allowed(c, tool, with, typed...)
}

func TestSuggestedCallsWork(t *testing.T) {
	w := newShop(t)
	w.Write("../bin/aws", "#!/bin/sh\necho aws $1 $AWS_SECRET_ACCESS_KEY\n")
	w.Write("../bin/gh", "#!/bin/sh\necho gh $GITHUB_TOKEN$GH_TOKEN\n")
	w.Write("app.py", "import os\nos.getenv('MAYBE', '')\nos.environ['SMTP_PASSWORD']\nos.environ['DB_HOST']\n")
	w.Stdin("ghp_FAKEwork1234567890").Must("add", "GITHUB_TOKEN", "--set", "work")
	w.Stdin("ghp_FAKEhome1234567890").Must("add", "GH_TOKEN", "--set", "home")
	// Started elsewhere, so a suggestion works only if it passes cwd on.
	window, c := openWindow(t, w), w.With("PATH="+w.Path("../bin")+":"+os.Getenv("PATH")).In("/").MCP()

	aws := args{"tool": "aws s3", "cwd": w.Dir}
	missing := succeeds(t, c.Call("hush_provision", aws), "missing: aws needs AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY")
	succeeds(t, window.follow(c, missing, 0, "AWS_ACCESS_KEY_ID", "AKIAFAKE12345678"), `saved AWS_ACCESS_KEY_ID in set "shop"`)
	succeeds(t, c.Call("hush_provision", aws), "missing: aws needs AWS_SECRET_ACCESS_KEY\nAWS_ACCESS_KEY_ID: set, in shop")
	succeeds(t, window.follow(c, missing, 1, "AWS_SECRET_ACCESS_KEY", "FAKE/aws/secret/1234"), "saved")
	succeeds(t, window.follow(c, succeeds(t, c.Call("hush_provision", aws), "ready"), 0), "exit 0", "aws s3 [redacted:AWS_SECRET_ACCESS_KEY]")
	succeeds(t, c.Call(suggested(t, succeeds(t, c.Call("hush_add_secret", args{"service": "aws", "cwd": w.Dir}), "nothing to add"), 0)), "ready")

	elsewhere := succeeds(t, c.Call("hush_provision", args{"tool": "github", "cwd": w.Dir}), "in another set", "other sets that have it: home, work")
	succeeds(t, window.follow(c, elsewhere, 0), "exit 0", "gh [redacted:GH_TOKEN]")
	succeeds(t, window.follow(c, elsewhere, 1), "exit 0", "gh [redacted:GITHUB_TOKEN]")
	succeeds(t, window.follow(c, c.Call("hush_provision", args{"tool": "gh", "set": "work", "cwd": w.Dir}), 0), "exit 0 · injected 1 secret(s)")
	succeeds(t, c.Call("hush_provision", args{"tool": "curl", "service": "stripe", "cwd": w.Dir}), "ready", "next: use hush_request")
	succeeds(t, c.Call("hush_provision", args{"tool": "frobnicate", "cwd": w.Dir}), "not in the catalogue", "stripe")

	checked := succeeds(t, c.Call("hush_check_repo", args{"cwd": w.Dir}), "2 variable(s) missing, 1 of them required", "\nSMTP_PASSWORD (required) app.py:3\n", "such as MAYBE")
	succeeds(t, window.follow(c, checked, 0, "SMTP_PASSWORD", "FAKE-smtp-1234"), "saved")
	unset := succeeds(t, c.Call("hush_describe_secret", args{"key": "MAYBE", "cwd": w.Dir}), "MAYBE is not set")
	succeeds(t, window.follow(c, unset, 0, "MAYBE", "FAKE-maybe-1234"), "saved")
	succeeds(t, c.Call("hush_check_repo", args{"cwd": w.Dir}), "0 variable(s) missing")
}

func TestCheckRepoStaysInTheProject(t *testing.T) {
	w := newShop(t)
	w.Write("../outside/app.py", "import os\nos.environ['OUTSIDE_KEY']\n")
	w.Write("api/app.py", "import os\nos.environ['API_KEY']\n")
	if err := os.Symlink(w.Path("../outside"), w.Path("link")); err != nil {
		t.Fatal(err)
	}
	c := w.MCP()
	for _, path := range []string{"..", "../outside", "link", w.Path("../outside")} {
		fails(t, c.Call("hush_check_repo", args{"path": path}), "failed: ", "outside")
	}
	succeeds(t, c.Call("hush_check_repo", args{"path": "api"}), "1 variable(s) missing", "\nAPI_KEY (required) api/app.py:2")
	succeeds(t, c.Call("hush_check_repo", args{"path": "app.py", "cwd": "api"}), "1 variable(s) missing", "\nAPI_KEY (required) app.py:2")
}

func TestAddSecret(t *testing.T) {
	w := newShop(t)
	window, c := openWindow(t, w), w.MCP()
	fails(t, c.Call("hush_add_secret", nil), "failed: neither key nor service")
	fails(t, c.Call("hush_add_secret", args{"service": "nope"}), "failed: ", "stripe")
	fails(t, c.Call("hush_add_secret", args{"key": "A", "where": "project"}), "failed: ", "pass set")
	succeeds(t, window.allowed(c, "hush_add_secret", args{"key": "TEAM_KEY", "set": "team", "where": "project"}, "TEAM_KEY", "FAKE-team-1234"),
		`saved TEAM_KEY in set "team"`, `does not use set "team"`)
	w.Read(".hush/sets/team.hush")
	pending := c.Go("hush_add_secret", args{"key": "OTHER"})
	window.answer(runner.Answer{Verdict: runner.Deny})
	fails(t, pending.Wait(), "denied: the person declined")
}

func withThousandNames(t testing.TB) *hushtest.Client {
	w := hushtest.New(t)
	var env strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&env, "SERVICE_%04d_API_KEY=FAKE%036d\n", i, i)
	}
	w.Stdin(env.String()).Must("import", "-")
	return w.MCP()
}

func TestLongListSaysHowToFindAName(t *testing.T) {
	t.Parallel()
	succeeds(t, withThousandNames(t).Call("hush_list_secrets", nil), "1000 secret(s)", "SERVICE_0000_API_KEY (shop)\n", "(shop)\n[... ", "SERVICE_0999_API_KEY", "hush_describe_secret finds it")
}

func TestCheckRepoDoubtsAnOptionalCredential(t *testing.T) {
	w := newShop(t)
	w.Write("mail.js", "connect(process.env.SMTP_PASSWORD)\n")
	succeeds(t, w.MCP().Call("hush_check_repo", nil), "1 variable(s) missing", "SMTP_PASSWORD (no default)", "usually fails later")
}

func BenchmarkNamesOnly(b *testing.B) {
	c := withThousandNames(b)
	for _, tool := range []string{"hush_list_secrets", "hush_list_sets"} {
		b.Run(tool, func(b *testing.B) {
			for b.Loop() {
				succeeds(b, c.Call(tool, nil), "1")
			}
		})
	}
}

func TestCheckRepoCountsWhatItDoesNotList(t *testing.T) {
	w := newShop(t)
	var code strings.Builder
	for i := range 83 {
		fmt.Fprintf(&code, "os.environ['SETTING_%d']\n", i)
	}
	w.Write("app.py", code.String())
	succeeds(t, w.MCP().Call("hush_check_repo", nil), "83 variable(s) missing", "3 more are not listed")
}
