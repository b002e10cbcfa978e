package story

import (
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	db "hush/runner/deliver/database/databasetest"
	"hush/ui/hushtest"
)

func TestNoCallerSteersADatabasePassword(t *testing.T) {
	server, psql := db.Postgres(t), db.Program(t, "psql")
	decoy, dials := db.Mock(t, func(net.Conn) {})
	_, decoyPort, _ := net.SplitHostPort(decoy)

	w := hushtest.New(t)
	for name, value := range map[string]string{"PGHOST": "127.0.0.1", "PGPORT": server.Port, "PGUSER": db.User, "PGPASSWORD": db.Password} {
		w.Stdin(value).Must("add", name)
	}
	w.Write("../other/.env", "PGHOST=127.0.0.1\nPGPORT="+decoyPort+"\n")
	w.In(w.Path("../other")).Must("import", ".env", "--set", "other")

	for _, flags := range [][]string{{"--only", "PGPASSWORD"}, {"--override", "--set", "shop", "--set", "other"}} {
		args := slices.Concat([]string{"run", "--stand-ins"}, flags, []string{"--", "sh", "-c", `env >environment; "$0" -XAt -d shop -U stand_in -c 'select session_user = $$app$$'`, psql})
		db.Contains(t, w.With("PGPORT="+decoyPort).Must(args...).Stdout, "t\n")
		db.Contains(t, w.Read("environment"), "PGPASSWORD=")
	}
	if dials.Load() > 0 {
		t.Error("the caller chose the server")
	}
}

func TestAClientInAnInnerRunGetsTheOuterRunsDatabase(t *testing.T) {
	server := db.Postgres(t)
	s := newShop(t, "DATABASE_URL=postgres://app:FAKE-wrong-Lm48zRt1@127.0.0.1:"+server.Port+"/shop\n")
	s.Stdin(server.URL()).Must("add", "DATABASE_URL", "--set", "shop-test")
	s.Write("run-tests.sh", "#!/bin/sh\nPATH="+db.Fenced(t, "psql")+":$PATH\nhush run -- psql -XAtc 'select 6 * 7'")
	gets(t, s.Run("run", "--", "./run-tests.sh"), 0, "42")

	s.open().allowAll("true")
	wait := s.start("run", "--", "./run-tests.sh")
	s.answer("a", "Use this secret?", "shop-test")
	gets(t, wait(), 0, "42")
}

func TestAGroupOnAnUnusualPortWithNoDriver(t *testing.T) {
	for client, start := range map[string]func(testing.TB) *db.Server{"psql": db.Postgres, "mariadb": db.MariaDB} {
		t.Run(client, func(t *testing.T) {
			s := newShop(t, "DB_HOST=127.0.0.1\nDB_PORT="+start(t).Port+"\nDB_USERNAME=app\nDB_NAME=shop\nDB_PASSWORD="+db.Password+"\n")
			fenced := s.With("PATH=" + db.Fenced(t, client) + ":" + os.Getenv("PATH"))
			query := map[string]string{"psql": "psql -XAtc", "mariadb": "mariadb -Ne"}[client] + " 'select 6 * 7'; env >environment"
			db.Contains(t, fenced.Must("run", "--", "sh", "-c", query).Stdout, "42")
			db.Contains(t, fenced.Must("run", "--stand-ins", "--", "sh", "-c", query).Stdout, "42")
			db.Contains(t, s.Read("environment"), "DB_PASSWORD=")
		})
	}
}

func TestAFailedRunIsToldThatItsLoopbackHostWasBypassed(t *testing.T) {
	w := hushtest.New(t)
	w.Stdin("FAKEq7Zr2mXv9LpT4wKd8NcY").Must("add", "ACME_TOKEN", "--host", "localhost")
	for command, want := range map[string]bool{"true ruby": false, "false": false, "false ruby": true, hushtest.Binary(t) + " --no-such-flag": true} {
		if said := w.Run(strings.Fields("run --stand-ins -- " + command)...).Stderr; strings.Contains(said, "skip the proxy") != want {
			t.Errorf("%s: %q", command, said)
		}
	}
}
