package postgres

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	db "hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/vault/problem"
)

// query returns the first value that sql gives, or the error.
func query(t *testing.T, url, sql string) string {
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		return err.Error()
	}
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		return err.Error()
	}
	return string(results[len(results)-1].Rows[0][0])
}

const (
	whoAmI    = "select current_user || ' in ' || current_database()"
	encrypted = "select 'tls ' || ssl from pg_stat_ssl where pid = pg_backend_pid()"
)

func TestAgainstPostgreSQL(t *testing.T) {
	server := db.Postgres(t)
	place := "app@127.0.0.1:" + server.Port

	t.Run("a group", func(t *testing.T) {
		run := db.Start(t, Plan, "PGPASSWORD", map[string]string{
			"PGHOST": "127.0.0.1", "PGPORT": server.Port, "PGUSER": db.User, "PGPASSWORD": db.Password, "PGDATABASE": db.Database,
			"PGSSLMODE": "verify-full", "PGSSLROOTCERT": server.CA, "PGCHANNELBINDING": "require",
		})
		output, _ := run.Command(db.Program(t, "psql"), "-XAt", "-c", whoAmI, "-c", encrypted, "-c", `\! env`).CombinedOutput()
		db.Contains(t, string(output), "app in shop", "tls true", "PGPASSWORD="+run.Hidden()[0].Value)
	})

	t.Run("TLS as stored", func(t *testing.T) {
		otherCA, _ := db.Certificate(t)
		byName := strings.Replace(server.URL(), "127.0.0.1", "localhost", 1)
		for stored, want := range map[string]string{
			server.URL():                      "tls true",
			server.URL() + "?sslmode=disable": "tls false",
			server.URL() + "?sslmode=verify-full&channel_binding=require&sslrootcert=" + server.CA: "tls true",
			server.URL() + "?sslmode=verify-full":                                                  "the password was not sent",
			server.URL() + "?sslmode=require&sslrootcert=" + url.PathEscape(otherCA):               "the password was not sent",
			server.URL() + "?sslmode=disable&channel_binding=require":                              "channel binding",
			byName + "?sslmode=verify-full&sslrootcert=" + server.CA:                               "the password was not sent",
			byName + "?sslmode=verify-ca&sslrootcert=" + server.CA:                                 "tls true",
		} {
			_, given := db.StartURL(t, Plan, stored)
			db.Contains(t, query(t, given.String(), encrypted), want)
		}
	})

	t.Run("a client that insists on TLS and a newer protocol", func(t *testing.T) {
		_, given := db.StartURL(t, Plan, server.URL())
		given.RawQuery = "sslmode=require&max_protocol_version=3.2&application_name=mine"
		db.Contains(t, query(t, given.String(), "select current_setting('application_name') || length(repeat('x', 5))"), "mine5")
	})

	t.Run("a session in pieces", func(t *testing.T) {
		for seed, mode := range []string{"disable", "require", "disable"} {
			_, given := db.StartInPieces(t, Plan, uint64(seed), server.URL()+"?sslmode="+mode)
			given.RawQuery = "sslmode=" + mode
			db.Contains(t, query(t, given.String(), "select repeat('x', 300) || current_user"), "xapp")
		}
	})

	t.Run("a query sent with the login, and then a half-close", func(t *testing.T) {
		for _, mode := range []string{"disable", "require"} {
			_, given := db.StartURL(t, Plan, server.URL()+"?sslmode="+mode)
			standIn, _ := given.User.Password()
			input, _ := (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "app", "database": "shop"}}).Encode(nil)
			input, _ = (&pgproto3.PasswordMessage{Password: standIn}).Encode(input)
			input, _ = (&pgproto3.Query{String: "select repeat('x', 3000000); " + whoAmI}).Encode(input)
			db.Contains(t, db.Exchange(t, given.Host, input), "app in shop")
		}
	})

	t.Run("another database is a further use", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		given.Path = "/shadow"
		db.Contains(t, query(t, given.String(), whoAmI), "3D000")
		given.Path = "/postgres"
		db.Contains(t, query(t, given.String(), whoAmI), "app in postgres")
		query(t, given.String()+"&replication=true", "IDENTIFY_SYSTEM")
		for i, want := range []string{"/shadow", "/postgres", ""} {
			if got := run.Uses()[i].Place; got.Address != place+want || got.Server != place {
				t.Errorf("use %d is at %+v", i, got)
			}
		}
	})

	t.Run("the process's own variables change nothing", func(t *testing.T) {
		for name, value := range map[string]string{
			"PGSERVICE": "other", "PGHOST": "/nowhere", "PGPORT": "x", "PGSSLMODE": "x", "PGSSLROOTCERT": "system", "PGOPTIONS": "-c x",
			"PGTZ": "x", "PGCONNECT_TIMEOUT": "x", "PGTARGETSESSIONATTRS": "standby", "PGREQUIREAUTH": "none", "PGSSLCERTMODE": "require",
		} {
			t.Setenv(name, value)
		}
		run, given := db.StartURL(t, Plan, server.URL())
		output, _ := run.Command(db.Program(t, "psql"), "-XAtc", whoAmI, given.String()).CombinedOutput()
		db.Contains(t, string(output), "app in shop")
	})

	t.Run("a wrong stored password", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, strings.Replace(server.URL(), db.Password, db.Password+"x", 1))
		db.Contains(t, query(t, given.String(), whoAmI), "28P01", "refused the user and password", "hush add DATABASE_URL")
		db.Contains(t, run.Notes(), "refused the user and password")
	})

	t.Run("Ctrl-C in psql", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		psql := run.Command(db.Program(t, "psql"), "-Xc", "select pg_sleep(600)", given.String())
		var output bytes.Buffer
		psql.Stderr = &output
		if err := psql.Start(); err != nil {
			t.Fatal(err)
		}
		for query(t, server.URL(), "select count(*) from pg_stat_activity where wait_event = 'PgSleep'") != "1" {
			time.Sleep(20 * time.Millisecond)
		}
		_ = psql.Process.Signal(os.Interrupt)
		_ = psql.Wait()
		db.Contains(t, output.String(), "canceling statement due to user request")
	})

	t.Run("bulk data both ways", func(t *testing.T) {
		for _, mode := range []string{"disable", "require"} {
			run, given := db.StartURL(t, Plan, server.URL()+"?sslmode="+mode)
			given.RawQuery = "sslmode=" + mode
			rows := strings.Repeat(strings.Repeat("row ", 250)+"\n", 12_000)
			load := run.Command(db.Program(t, "psql"), "-X", "-c", "drop table if exists bulk; create table bulk (t text)", "-c", "copy bulk from stdin", given.String())
			load.Stdin = strings.NewReader(rows)
			output, _ := load.CombinedOutput()
			db.Contains(t, string(output), "COPY 12000")
			file := filepath.Join(t.TempDir(), "dump")
			output, _ = run.Command("sh", "-c", `"$0" "$1" | (sleep 0.2; cat) >"$2"`, db.Program(t, "pg_dump"), given.String(), file).CombinedOutput()
			if dump, _ := os.ReadFile(file); !bytes.Contains(dump, []byte(rows)) {
				t.Errorf("with sslmode=%s the dump lacks rows: %s", mode, output)
			}
		}
	})

	t.Run("many connections at once leave nothing open", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL()+"?sslmode=disable")
		script := filepath.Join(t.TempDir(), "script")
		_ = os.WriteFile(script, []byte("select 1"), 0o600)
		open := func() int {
			files, _ := os.ReadDir("/dev/fd")
			return len(files)
		}
		before := open()
		output, _ := run.Command(db.Program(t, "pgbench"), "-n", "-c", "40", "-t", "25", "-f", script, given.String()).CombinedOutput()
		db.Contains(t, string(output), "processed: 1000/1000")
		for open() > before {
			time.Sleep(20 * time.Millisecond)
		}
	})

	t.Run("connections end with the run", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		conn, err := pgconn.Connect(t.Context(), given.String()+"&application_name=lingering")
		if err != nil {
			t.Fatal(err)
		}
		_, _ = run.End()
		if _, err := io.ReadAll(conn.Conn()); err != nil {
			t.Error(err)
		}
		for query(t, server.URL(), "select count(*) from pg_stat_activity where application_name = 'lingering'") != "0" {
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func storedAt(address string) string {
	return "postgres://app:" + db.Password + "@" + address + "/shop"
}

func TestRefusalsComeBeforeAnyDial(t *testing.T) {
	address, dials := db.Mock(t, func(net.Conn) {})
	run, given := db.StartURL(t, Plan, storedAt(address))
	standIn, _ := given.User.Password()
	for _, c := range []struct{ old, new, want string }{
		{standIn, "guess", "not this run's stand-in"},
		{standIn, db.Password, "not this run's stand-in"},
		{"app:", "admin:", "only as its stored user"},
		{"?", "?options=endpoint%3Dep-other&", "another server"},
		{"/shop", "/%1b%5b2J", "cannot be shown"},
	} {
		db.Contains(t, query(t, strings.Replace(given.String(), c.old, c.new, 1), whoAmI), c.want)
	}
	for _, input := range []string{"GET / HTTP/1.1\r\n\r\n", "\x00\x00\x00\x00", "\x00\x00\x00\x08\x00\x02\x00\x00", "\x00\x10\x00\x00" + strings.Repeat("x", 100_000)} {
		db.Contains(t, db.Exchange(t, given.Host, []byte(input)), "08P01", "connect with a PostgreSQL client")
	}
	cancel, _ := (&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")}).Encode(nil)
	db.Exchange(t, given.Host, cancel)
	if len(run.Uses()) > 0 {
		t.Errorf("the person was asked: %+v", run.Uses())
	}
	run.Refuse(problem.New("the person denied it", "ask with {}", problem.Do("--real")))
	db.Contains(t, query(t, given.String(), whoAmI), "28000", "hush: the person denied it; ask with --real")
	if dials.Load() > 0 {
		t.Error("the server was dialled")
	}
}

func TestAServerThatFails(t *testing.T) {
	run, given := db.StartURL(t, Plan, storedAt("127.0.0.1:"+delivertest.FreePort(t)))
	db.Contains(t, query(t, given.String(), whoAmI), "57P03", "check that the server is running")
	db.Contains(t, run.Notes(), "cannot reach PostgreSQL")

	echo, _ := db.Mock(t, func(conn net.Conn) {
		if request, _ := readPacket(conn, 0); len(request) == 8 {
			_, _ = conn.Write([]byte{'N'})
			_, _ = readPacket(conn, 0)
		}
		_, _ = conn.Write(encode(&pgproto3.AuthenticationCleartextPassword{}))
		if password, err := readPacket(conn, 1); err == nil {
			_, _ = conn.Write(encode(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "XX000", Message: "got " + string(password[5:len(password)-1])}))
		}
	})
	other, _ := db.Mock(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		_, _ = bufio.NewReader(conn).ReadString('\n')
	})
	for stored, want := range map[string]string{
		storedAt(echo):                       "got [password]",
		storedAt(echo) + "?sslmode=require":  "offers no TLS",
		storedAt(other):                      "does not speak the protocol",
		storedAt(other) + "?sslmode=disable": "cannot log in to PostgreSQL at " + other,
	} {
		_, given := db.StartURL(t, Plan, stored)
		db.Contains(t, query(t, given.String(), whoAmI), want)
	}
}

func FuzzHandshake(f *testing.F) {
	startup, _ := (&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion32, Parameters: map[string]string{"user": "app", "_pq_.x": "y"}}).Encode(nil)
	login, _ := (&pgproto3.PasswordMessage{Password: "guess"}).Encode(startup)
	gss, _ := (&pgproto3.GSSEncRequest{}).Encode(nil)
	cancel, _ := (&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")}).Encode(nil)
	for _, seed := range [][]byte{login, append(gss, login...), cancel} {
		f.Add(seed)
	}
	run, given := db.StartURL(f, Plan, storedAt("127.0.0.1:"+delivertest.FreePort(f)))
	f.Fuzz(func(t *testing.T, input []byte) {
		db.Contains(t, db.Exchange(t, given.Host, input))
		if len(run.Uses()) > 0 {
			t.Fatal("a use without the stand-in")
		}
	})
}
