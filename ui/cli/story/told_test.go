package story

import (
	"os"
	"strings"
	"testing"

	"hush/runner"
	db "hush/runner/deliver/database/databasetest"
	"hush/runner/terms"
	"hush/sets"
	"hush/ui/hushtest"
)

// told checks that a tool's result has each text, and no secret.
func told(t *testing.T, reply hushtest.Reply, texts ...string) string {
	t.Helper()
	gets(t, hushtest.Result{Stdout: reply.Text}, 0, texts...)
	return reply.Text
}

func TestAWithheldDatabaseLoginIsExplained(t *testing.T) {
	s := newShop(t, "DATABASE_URL=mysql+pymysql://stg:FAKE-stg?w5Zu8Hq@127.0.0.1:1/blog\nMONGO_URL=mongodb://app:FAKE-Lm48zRt1@127.0.0.1:1/blog\n"+
		"REDIS_URL=redis://:FAKE-Xk92pQw7@127.0.0.1:1,127.0.0.1:2\nDB_PASSWORD=FAKE-Bn3cHy6J\n").open()
	gets(t, s.allowAll("true"), 0, "DATABASE_URL, a database login, is withheld; no stand-in: its password has characters that need percent-encoding",
		"MONGO_URL, a database login, is withheld; no stand-in: only PostgreSQL")

	agent := s.With("PATH=" + db.Fenced(t, "mariadb", "redis-cli") + ":" + os.Getenv("PATH")).MCP()
	provision := func(tool string) hushtest.Reply { return agent.Call("hush_provision", hushtest.Args{"tool": tool}) }
	told(t, provision("mariadb"), "mariadb cannot connect with DATABASE_URL", "percent-encoded in set shop")
	told(t, provision("redis-cli"), "but agents do not get REDIS_URL (no stand-in: it names several servers)", `"real":["REDIS_URL"]`)

	s.Stdin("mysql+pymysql://stg:FAKE-stg%3Fw5Zu8Hq@127.0.0.1:1/blog").Must("add", "DATABASE_URL")
	told(t, provision("mariadb"), "ready")
	if err := runner.New(sets.Open(s.HushHome())).SetAgentsGet(s.Dir, "DATABASE_URL", terms.Nothing); err != nil {
		t.Fatal(err)
	}
	text := told(t, agent.Call("hush_run", hushtest.Args{"command": "true"}), "exit 0", "can give its stand-in with A")
	if strings.Contains(text, "DB_PASSWORD, a database") {
		t.Errorf("a password alone is no login:\n%s", text)
	}
	told(t, provision("mariadb"), "but agents do not get DATABASE_URL\n")
}

// serve starts a job that in each round N waits for the file goN, calls the API and says "round N".
func (s *shop) serve(agent *hushtest.Client) (job func(hushtest.Args) hushtest.Reply) {
	s.Write("serve.sh", `echo up; for n in 1 2 3; do until [ -e go$n ]; do sleep 0.02; done
curl -sS -H "Authorization: Bearer $STRIPE_SECRET_KEY" `+s.api+`; echo round $n; done`)
	started := told(s.t, agent.Call("hush_run", hushtest.Args{"command": "sh", "args": []string{"serve.sh"}, "until": "up"}), "running · id ")
	id := strings.Fields(started)[3]
	return func(with hushtest.Args) hushtest.Reply {
		with["id"] = id
		return agent.Call("hush_job", with)
	}
}

func TestAJobWaitsForApprovalOnlyWhileTheCardDoes(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	job := s.serve(s.MCP())
	s.Write("go1", "")
	hushtest.Await(t, "the job tells of the card", func() bool { return strings.Contains(job(hushtest.Args{"wait": 0}).Text, "waiting for approval") })
	s.answer("a", "Use this secret?")
	if text := told(t, job(hushtest.Args{"until": "round 1"}), "running", "accepted"); strings.Contains(text, "waiting") {
		t.Errorf("the card was answered:\n%s", text)
	}
}

func TestAValueReplacedOnACardOffersItsDependents(t *testing.T) {
	s := newShop(t, "DB_PASSWORD=FAKE-old-Lm48zRt1\nDATABASE_URL=postgres://app:FAKE-old-Lm48zRt1@127.0.0.1:1/shop\n").open()
	call := s.MCP().Go("hush_add_secret", hushtest.Args{"key": "DB_PASSWORD"})
	s.window.See("waiting, press 4").Press("4", "enter")
	s.rest("replaces the stored value").Type("FAKE-new-Xk92pQw7").Press("enter")
	told(t, call.Wait(), "saved DB_PASSWORD", "the old value is still inside DATABASE_URL of set shop")
	s.window.See("Update these too?", "DATABASE_URL").Press("y").See("Updated 1 more value").Gone("Update these too?")
	s.Must("run", "--", "sh", "-c", `[ "$DATABASE_URL" = "postgres://app:$DB_PASSWORD@127.0.0.1:1/shop" ]`)
}

func TestARunningJobNamesWhatItLacks(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	job := s.serve(s.MCP())
	for _, with := range []hushtest.Args{{"wait": 0}, {"stop": true}} {
		if text := job(with).Text; strings.Count(text, "made-up: SESSION_SECRET; withheld: ENCRYPTION_KEY") != 1 {
			t.Errorf("%v:\n%s", with, text)
		}
	}
}

func TestARefusedLoginNamesItsSet(t *testing.T) {
	server := db.Redis(t)
	s := newShop(t, "REDIS_URL="+server.URL()+"\n")
	s.Stdin("redis://:FAKE-wrong-Lm48zRt1@127.0.0.1:"+server.Port).Must("add", "REDIS_URL", "--set", "shop-test")
	s.open().allowAll("true")
	call := s.With("PATH="+db.Fenced(t, "redis-cli")+":"+os.Getenv("PATH")).MCP().Go("hush_run", hushtest.Args{"command": "redis-cli", "args": []string{"ping"}, "stage": "test"})
	s.answer("y", "Use this secret?")
	told(t, call.Wait(), "next: store the right ones in set shop-test with hush_add_secret")
}
