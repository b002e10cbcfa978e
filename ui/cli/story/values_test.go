package story

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	db "hush/runner/deliver/database/databasetest"
	"hush/ui/hushtest"
)

func TestTheCallThatProvisionSuggestsWorks(t *testing.T) {
	clients := db.Fenced(t, "psql", "redis-cli", "mysql")
	s := newShop(t, "DATABASE_URL="+db.Postgres(t).URL()+"\nREDIS_URL="+db.Redis(t).URL()+"\n").open()
	agent := s.With("PATH=" + clients + ":" + os.Getenv("PATH")).MCP()
	for _, c := range []struct {
		tool, want string
		call       hushtest.Args
	}{
		{"psql -Atc values(user)", "app", hushtest.Args{"command": "psql", "args": []string{"-Atc", "values(user)"}}},
		{"redis-cli ping", "PONG", hushtest.Args{"command": "redis-cli", "args": []string{"ping"}, "real": []string{"REDIS_URL"}}},
	} {
		db.Contains(t, agent.Call("hush_provision", hushtest.Args{"tool": c.tool}).Text, "ready", "connects with", `hush_run {"command"`)
		call := agent.Go("hush_run", c.call)
		s.answer("y", "connects with")
		db.Contains(t, call.Wait().Text, "exit 0", c.want)
	}
	for _, tool := range []string{"mysql", "git clone https://git.test/shop", "supabase"} {
		db.Contains(t, agent.Call("hush_provision", hushtest.Args{"tool": tool}).Text, "missing")
	}
}

func TestATokenForOneHostDoesNotMakeGitReadyForAnother(t *testing.T) {
	need(t, "git")
	s := newShop(t, "")
	s.Stdin("FAKE7c1d9e2b4a6f8035").Must("add", "GITEA_TOKEN", "--host", "git.acme.test")
	agent := s.MCP()
	db.Contains(t, agent.Call("hush_provision", hushtest.Args{"tool": "git"}).Text, "ready: all that git needs", "git.acme.test")
	db.Contains(t, agent.Call("hush_provision", hushtest.Args{"tool": "git", "service": "gitlab"}).Text, "missing: gitlab needs GITLAB_TOKEN")
}

func TestAClientFollowsAURLThatTheShellExports(t *testing.T) {
	clients, server := db.Fenced(t, "psql"), db.Postgres(t)
	s := newShop(t, "DATABASE_URL=postgres://app:FAKE-other-Lm48zRt1@127.0.0.1:1/other\n")
	person := s.With("PATH="+clients+":"+os.Getenv("PATH"), "DATABASE_URL="+server.URL())
	gets(t, person.Run("run", "--", "psql", "-Atc", "values(user)"), 0, "app")

	// The files of a stand-ins-only run are not hidden, so they must not hold it.
	s.open().allowAll("true")
	gets(t, person.With("AI_AGENT=tester").Run("run", "--", "psql", "-Atc", "values(user)"), 125, "your shell sets DATABASE_URL")
}

func TestAMonoreposPackagesGetTheirOwnStage(t *testing.T) {
	need(t, "npm")
	s := newShop(t, "")
	s.Exec("git", "init", "-q")
	s.Write("package.json", `{"workspaces": ["apps/*"], "scripts": {"test": "npm test -ws", "build": "npm run build -ws"}}`)
	s.Write("show", "#!/bin/sh\necho \"got $WHO [$NODE_ENV] $PORT\"")
	for _, app := range []string{"web", "api"} {
		s.Write("apps/"+app+"/package.json", `{"name": "`+app+`", "scripts": {"test": "hush run -- ../../show", "build": "hush run -- ../../show"}}`)
		s.Write("apps/"+app+"/.env", "NODE_ENV=development\nWHO="+app)
	}
	s.Write("apps/web/.env.test", "WHO=web-test")
	s.Write("apps/web/.env.production", "WHO=web-live\nAPI_TOKEN=FAKE-live-Lm48zRt1Xk92")
	s.Must("import")
	s.Exec("sh", "-c", "rm apps/*/.env*")
	variables := []string{"PATH=" + filepath.Dir(hushtest.Binary(t)) + ":" + os.Getenv("PATH"), "npm_config_update_notifier=false"}
	person := s.With(variables...)
	tested := []string{"got web-test [] 3000", "got api [] 3000"}
	gets(t, person.Exec("npm", "test"), 0, tested...)
	gets(t, person.Run("run", "--", "npm", "run", "build"), 125, "--stage production")
	gets(t, person.Run("run", "--stage", "production", "--", "npm", "run", "build"), 0, "got web-live [] 3000", "got api [] 3000")

	s.agent = s.agent.With(variables...)
	wait := s.open().start("run", "--", "npm", "test")
	s.answer("y", "npm test")
	s.answer("y", "apps/api")
	s.answer("y", "apps/web", "web-test")
	gets(t, wait(), 0, tested...)
}

func TestDotenvIsSharedByRunsAndGoesWhenHushIsKilled(t *testing.T) {
	s := newShop(t, "")
	s.Write("serve", "#!/bin/sh\ntouch started; exec sleep 60")
	server := s.Command(hushtest.Binary(t), "run", "--dotenv", "--only", "ENCRYPTION_KEY", "--", "./serve")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	hushtest.Await(t, "the server runs", func() bool { return s.Exec("test", "-e", "started").Exit == 0 })
	target, _ := os.Readlink(s.Path(".env"))

	call := s.open().MCP().Go("hush_run", hushtest.Args{"command": "cat", "args": []string{".env"}, "dotenv": true, "only": []string{"ENCRYPTION_KEY"}})
	s.answer("y", "In .env")
	if text := call.Wait().Text; !strings.Contains(text, "ENCRYPTION_KEY=[redacted:ENCRYPTION_KEY]") {
		t.Errorf("the agent got:\n%s", text)
	}
	gets(t, s.Run("run", "--dotenv", "--", "true"), 125, "another run")

	_ = server.Process.Kill()
	_ = server.Wait()
	hushtest.Await(t, "the link and its file go", func() bool {
		_, errLink := os.Lstat(s.Path(".env"))
		_, errFile := os.Lstat(filepath.Dir(target))
		return errLink != nil && errFile != nil
	})
	s.Write(".env", "MINE=1")
	gets(t, s.Run("run", "--dotenv", "--", "true"), 125, "never replaces")
}

func TestAStandInsOnlyRunDoesNotLoadAnotherRunsDotenv(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "").open()
	s.allowAll("true")
	s.Write("serve", "#!/bin/sh\ntouch started; exec sleep 60")
	s.Write("docker", "#!/bin/sh\ncp .env got")
	server := s.Command(hushtest.Binary(t), "run", "--dotenv", "--", "./serve")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	hushtest.Await(t, "the server runs", func() bool { return s.Exec("test", "-e", "started").Exit == 0 })

	gets(t, s.agent.Run("run", "--", "sh", "-c", "cat .env > got"), 1, "belongs to another run")
	holdsNoSecret(t, s.Read("got"))
	// Where the sandbox cannot hide it, the person is asked.
	wait := s.start("run", "--", "./docker")
	s.answer("n", "Run this command with secrets?")
	gets(t, wait(), 125, "denied")
}

func TestALongImportAccountsForEverySecret(t *testing.T) {
	for secrets, want := range map[int]string{6: "TOKEN_5 ", 150: "and 150 more secrets"} {
		w := hushtest.New(t)
		var file strings.Builder
		for i := range 60 {
			fmt.Fprintf(&file, "PORT_%d=3000\n", i)
		}
		for i := range secrets {
			fmt.Fprintf(&file, "TOKEN_%d=FAKE7c1d9e2b4a6f%d\n", i, i)
		}
		w.Write(".env", file.String())
		gets(t, w.Run("import"), 0, want)
	}
}

func TestAnEmptyDotenvIsNoPlaintext(t *testing.T) {
	s := newShop(t, "")
	s.Write(".env", "\n")
	db.Contains(t, s.Run("doctor").Stdout, "no plaintext .env file")
	s.Write(".env", "# API_KEY=FAKE7c1d9e2b4a6f8035\n")
	db.Contains(t, s.Run("doctor").Stdout, ".env is plaintext")
}

func TestOutputThatAnAgentCannotWriteFailsItsRun(t *testing.T) {
	s := newShop(t, "").open()
	s.Write("say", "#!/bin/sh\necho hello")
	wait := s.start("run", "--", "./say")
	s.answer("a", "./say")
	gets(t, wait(), 0, "hello")
	gets(t, s.agent.Exec("sh", "-c", "ulimit -f 0; hush run -- ./say > said.log"), 125, "file too large")
}

func TestARunThatWaitsForADamagedPolicySaysSo(t *testing.T) {
	s := newShop(t, "")
	s.Write(s.HushHome()+"/policy.json", "")
	s.StartCommand(s.Command("hush", "run", "--", "true"), 500, 10).See("policy.json", "no window is open")
}

func TestAReplyHandsBackNoOtherSecret(t *testing.T) {
	const other = "FAKE3e5a7c9b1d2f4068Lm48zRt1"
	api := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, "config: "+other) }))
	defer api.Close()
	s := newShop(t, "ACME_URL="+api.URL+"\nACME_TOKEN=FAKE7c1d9e2b4a6f8035\nSIGNING_KEY="+other+"\n").open()
	s.allowAll("true")
	wait := s.start("run", "--", "sh", "-c", `curl -sS -H "Authorization: Bearer $ACME_TOKEN" "$ACME_URL" > got`)
	s.answer("y", "Use this secret?")
	gets(t, wait(), 0)
	db.Contains(t, s.Read("got"), "config: [redacted:SIGNING_KEY]")
}

func TestImportWaitsForASlowExporter(t *testing.T) {
	w := hushtest.New(t)
	w.Write(".env.local", "FROM_FILE=1")
	gets(t, w.Exec("sh", "-c", `(sleep 0.5; echo FROM_PIPE=1) | "$0" import 2>&1`, hushtest.Binary(t)), 0, "FROM_PIPE")
	gets(t, w.Exec("sh", "-c", `true | "$0" import 2>&1`, hushtest.Binary(t)), 0, "FROM_FILE")
}

func TestAToolsResultNamesArgumentsAndNoFlags(t *testing.T) {
	s := newShop(t, "").open()
	s.Write("call", "#!/bin/sh\ncurl -sS "+s.api)
	call := s.MCP().Go("hush_run", hushtest.Args{"command": "./call"})
	s.answer("y", "./call")
	text := call.Wait().Text
	if db.Contains(t, text, "was in none", `it needs the argument "real" (STRIPE_SECRET_KEY)`); strings.Contains(text, "--real") {
		t.Errorf("a flag is named in %s", text)
	}
}
