package clients

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/runner/deliver"
	"hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/mysql"
	"hush/runner/deliver/postgres"
	"hush/runner/deliver/redis"
	"hush/runner/policy"
)

type texts = map[string]string

func newRun(t *testing.T, stored texts) *delivertest.Run {
	run := delivertest.NewRun(t)
	for name, text := range stored {
		run.Setenv(name, text)
	}
	return run
}

// output runs a command line as the gate would, and returns all that it printed.
func output(t *testing.T, run *delivertest.Run, given deliver.Values, args ...string) string {
	t.Helper()
	inspected, err := policy.Inspect(args, "/", run.Getenv("PATH"))
	if err != nil {
		t.Skip(err)
	}
	planned := Plan(deliver.Command{Program: inspected.Program, Runtime: inspected.Runtime, Args: args, Dir: "/"}, given)
	if planned == nil {
		t.Fatalf("nothing is planned for %q", args)
	}
	if err := planned.Start(run.Run); err != nil {
		t.Fatal(err)
	}
	if run.Program != "" {
		inspected.Program = run.Program
	}
	out, _ := run.Command(inspected.Program, args[1:]...).CombinedOutput()
	return string(out)
}

// fake puts a program on the PATH that prints its arguments and runs a script.
func fake(t *testing.T, run *delivertest.Run, name, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho \"args: $*\"\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	run.Setenv("PATH", dir+":"+run.Getenv("PATH"))
}

func TestClientsReachTheStoredServer(t *testing.T) {
	for name, c := range map[string]struct {
		start    func(testing.TB) *databasetest.Server
		standIn  deliver.Protocol
		driver   string
		programs []string
		calls    map[string][]string
	}{
		"postgres": {databasetest.Postgres, postgres.Plan, "pgsql", []string{"psql", "pg_dump", "pg_restore"}, map[string][]string{
			"app shop":      {"psql", "-Atc", "select user || ' ' || current_database() where 'host=' = 'host='"},
			"dump complete": {"sh", "-c", "pg_dump -s | tail -9"},
			"restored: 7": {"sh", "-c", `psql -qc 'create table t as select 7' && pg_dump -Fc >"$HOME/d" && psql -qc 'drop table t' &&
				pg_restore "$HOME/d" && echo restored: $(psql -Atc 'table t' -qc 'drop table t')`},
		}},
		"mysql": {databasetest.MariaDB, mysql.Plan, "mysql", []string{"mysql", "mysqldump"}, map[string][]string{
			"in shop": {"mysql", "-Ne", "select concat('in ', database())"}, "Dump completed": {"env", "A=b", "mysqldump", "shop"},
			"Database: shop": {"mysqldump", "-e", "-u", databasetest.User},
		}},
		"redis": {databasetest.Redis, redis.Plan, "redis", []string{"redis-cli"}, map[string][]string{"PONG": {"redis-cli", "ping"}, "OK": {"sh", "-c", "echo set a 1 | redis-cli"}}},
	} {
		t.Run(name, func(t *testing.T) {
			server := c.start(t)
			group := texts{"DB_CONNECTION": c.driver, "DB_HOST": "127.0.0.1", "DB_PORT": server.Port, "DB_PASSWORD": databasetest.Password}
			if name != "redis" {
				group["DB_USERNAME"], group["DB_DATABASE"] = databasetest.User, databasetest.Database
			}
			for secret, stored := range map[string]texts{"DATABASE_URL": {"DATABASE_URL": server.URL()}, "DB_PASSWORD": group} {
				for want, args := range c.calls {
					for _, run := range []*delivertest.Run{newRun(t, stored), databasetest.Start(t, c.standIn, secret, stored)} {
						run.Setenv("PATH", databasetest.Fenced(t, c.programs...)+":"+run.Getenv("PATH"))
						databasetest.Contains(t, output(t, run, delivertest.Values(stored), args...), want)
					}
				}
			}
		})
	}
}

func TestACallThatNamesAServerGetsNothing(t *testing.T) {
	stored := texts{
		"DATABASE_URL": "postgres://app:FAKE-pass@db.test/shop", "MYSQL_URL": "mysql://app:FAKE-pass@db.test/shop",
		"REDIS_URL": "redis://:FAKE-pass@db.test", "MONGODB_URI": "mongodb://app:FAKE-pass@db.test/shop",
	}
	for line, told := range map[string]bool{
		"psql -Ushop -f schema.sql": true, "psql -dshop -c 'update t set host=1'": true, "pg_dump -c -t hosts": true, "mysql -Ne 'select 1' shop": true,
		"redis-cli -n 2 lrange k 0 -1": true, "mongosh --eval db.x.find": true, "mongosh seed.js": true,
		`mysql -e "select 'connect 1', 'cannot connect to it', 'disconnect me'"`: true,
		"pg_dump --file export=1.sql --table=report=1":                           true, "psql --dbname=host=other": false,
		"pg_dumpall -t -h other": false, "pg_dumpall -th other": false, "pg_dumpall -l shop": true,
		`mysql -e "select 'db: connect failed' like '%connect timeout%'"`: true, "psql -c 'select hostaddr from t'": true,
		"psql hostaddr=192.0.2.1": false, "mysql -h other -e 'connect x third'": false,
		"psql -h other": false, "psql -Ath other": false, "psql --hos=other": false, "psql 'dbname=x host=other'": false, "psql -p 1": false,
		"psql -dpostgres://other/x": false, "PGHOST=other psql": false, "PGHOSTADDR=192.0.2.1 psql": false,
		"DATABASE_URL= psql": false, "DATABASE_URL=postgres://other psql postgres://other": false, "redis-cli -n 2 rpush args -p 80": true, "redis-cli --raw set flag -s": true,
		"pg_dump -ch other": false, "mysql -Nhother": false, "mysql --host other": false,
		"mysql --defaults-file=x": false, "MYSQL_HOST=other mysql": false,
		"redis-cli --user x -h other": false, "redis-cli -u redis://other": false, "mongosh other/db": false, "mongosh --host other": false,
	} {
		run := newRun(t, stored)
		for _, program := range []string{"psql", "pg_dump", "pg_dumpall", "mysql", "redis-cli", "mongosh"} {
			fake(t, run, program, `case $1 in --defaults-file=/*|--nodb) echo told;; esac; echo "${PGPASSFILE:+told}${REDISCLI_AUTH:+told}"`)
		}
		got := output(t, run, delivertest.Values(stored), "sh", "-c", line)
		if strings.Contains(got, "told") != told || strings.Contains(got, "FAKE") || !strings.Contains(got, "args:") {
			t.Errorf("%s: told is not %v in %q", line, told, got)
		}
	}
}

func TestACallThatMayMeanAnotherServerReachesNone(t *testing.T) {
	stored := texts{"DATABASE_URL": "postgres://app:FAKE-pass@db.test/shop", "MYSQL_URL": "mysql://app:FAKE-pass@db.test/shop"}
	for _, line := range []string{
		"mysql -e 'connect x other'", "mysql -e 'do 1; connect x other'", "mysql '-Neconnect x other'", "mysql --execute='  CONNECT x other'",
		`mysql -e "select 'a\r b'"`, `psql -c '\c hostaddr=192.0.2.1'`, "DATABASE_URL=${DATABASE_URL}_test psql",
	} {
		run := newRun(t, stored)
		fake(t, run, "psql", "")
		fake(t, run, "mysql", "")
		if got := output(t, run, delivertest.Values(stored), "sh", "-c", line); !strings.Contains(got, "nothing was run") || strings.Contains(got, "args:") {
			t.Errorf("%s gave %q", line, got)
		}
	}
}

func TestOnlyWhatTheCommandHoldsIsPassedOn(t *testing.T) {
	given := delivertest.Values(texts{"STRIPE_SECRET_KEY": "sk_test_FAKE_real", "A_DB_URL": "postgres://a@one.test/a", "B_DB_URL": "postgres://b@two.test/b"})
	run := newRun(t, texts{"STRIPE_SECRET_KEY": "sk_test_standin"})
	fake(t, run, "stripe", `echo "$STRIPE_API_KEY"`)
	databasetest.Contains(t, output(t, run, given, "stripe"), "sk_test_standin")
	region := texts{"AWS_REGION": "eu-west-1"}
	run = newRun(t, region)
	fake(t, run, "sam", `echo "$AWS_DEFAULT_REGION"`)
	databasetest.Contains(t, output(t, run, delivertest.Values(region), "sam"), "eu-west-1")
	for _, args := range [][]string{{"psql"}, {"node", "stripe"}} {
		if Plan(deliver.Command{Runtime: args[0], Args: args}, given) != nil {
			t.Errorf("something is planned for %q", args)
		}
	}
}

func TestGitUsesATokenAfterThePersonsOwnHelper(t *testing.T) {
	var passwords []string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, ok := r.BasicAuth()
		if !ok {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		passwords = append(passwords, password)
		if strings.HasSuffix(r.URL.Path, "refs") {
			fmt.Fprintf(w, "%040d\trefs/heads/main\n", 1)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	address := server.Listener.Addr().(*net.TCPAddr)
	for _, c := range []struct{ host, own, want string }{
		{address.String(), "", "FAKE-token"}, {"127.0.0.1", "", "FAKE-token"}, {"127.0.0.1:1", "", ""}, {"*.test", "", ""},
		{"127.0.0.1", "https://me:own@" + address.String() + "\n", "own"},
	} {
		given := delivertest.Values(texts{"GITEA_TOKEN": "FAKE-token"})
		given[0].Hosts, passwords = []string{c.host}, nil
		run := newRun(t, texts{"GITEA_TOKEN": "FAKE-token", "GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_NOSYSTEM": "1"})
		home := run.Getenv("HOME")
		for name, text := range (texts{
			".gitconfig": "[credential]\nhelper = store\n[http]\nsslCAInfo = " + home + "/ca.pem\n", ".git-credentials": c.own,
			"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		}) {
			if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := output(t, run, given, "git", "ls-remote", server.URL+"/shop.git")
		if strings.Join(slices.Compact(passwords), " ") != c.want || strings.Contains(got, "refs/heads/main") != (c.want != "") {
			t.Errorf("%+v: the server got %q, and git said %s", c, passwords, got)
		}
		if saved, _ := os.ReadFile(filepath.Join(home, ".git-credentials")); strings.Contains(string(saved), "FAKE") {
			t.Error("the person's helper saved the token")
		}
	}
}

func TestSSHGetsARealKeyAsAFile(t *testing.T) {
	stored := texts{"DEPLOY_KEY": "-----BEGIN OPENSSH PRIVATE KEY-----\nZmFrZQ==\n-----END OPENSSH PRIVATE KEY-----"}
	run := newRun(t, stored)
	fake(t, run, "ssh", `cat "$2"`)
	databasetest.Contains(t, output(t, run, delivertest.Values(stored), "ssh", "box.test"), "args: -i /", stored["DEPLOY_KEY"]+"\n")
	run = newRun(t, texts{"DEPLOY_KEY": "ssh-ed25519 AAAA"})
	fake(t, run, "ssh", "")
	databasetest.Contains(t, output(t, run, delivertest.Values(stored), "ssh", "box.test"), "args: box.test")
}

func TestGitGetsATokenThatIsBoundToAnIPv6Address(t *testing.T) {
	given := delivertest.Values(texts{"GITEA_TOKEN": "FAKE-token"})
	given[0].Hosts = []string{"2001:db8::1", "2001:db8::443", "[2001:db8::3]:443"}
	for host, want := range map[string]bool{
		"[2001:db8::1]": true, "[2001:db8::1]:3000": true, "[2001:db8::443]": true, "[2001:db8::3]": true,
		"[2001:db8::2]": false, "[2001:db8::3]:3000": false,
	} {
		run := newRun(t, texts{"GITEA_TOKEN": "FAKE-token", "GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_NOSYSTEM": "1"})
		run.Stdin = strings.NewReader("protocol=https\nhost=" + host + "\n\n")
		if got := output(t, run, given, "git", "credential", "fill"); strings.Contains(got, "password=FAKE-token") != want {
			t.Errorf("%s: git said %s", host, got)
		}
	}
}
