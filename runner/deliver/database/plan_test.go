package database_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/mysql"
	"hush/runner/deliver/postgres"
	"hush/runner/deliver/redis"
	"hush/runner/terms"
)

// stored reads lines of NAME=value. URLs and passwords are secrets.
func stored(lines string) deliver.Values {
	texts := map[string]string{}
	for line := range strings.SplitSeq(lines, "\n") {
		name, text, _ := strings.Cut(line, "=")
		texts[name] = text
	}
	values := delivertest.Values(texts)
	for i, value := range values {
		values[i].Plain = !regexp.MustCompile("URL|PASS|PWD|^HIDDEN").MatchString(value.Name)
	}
	return values
}

// plan offers the value on the first line to each protocol.
func plan(t *testing.T, lines string, command deliver.Command) (standIn deliver.StandIn, unfit string) {
	values := stored(lines)
	name, _, _ := strings.Cut(lines, "=")
	secret, _ := values.Get(name)
	for _, protocol := range []deliver.Protocol{postgres.Plan, mysql.Plan, redis.Plan} {
		if planned, why := protocol(secret, deliver.Offer{Command: command, Beside: values}); planned != nil || why != "" {
			if standIn != nil || unfit != "" {
				t.Errorf("two protocols claim %s", lines)
			}
			standIn, unfit = planned, why
		}
	}
	if standIn == nil && unfit == "" {
		return database.Either{Postgres: postgres.Kind(), MySQL: mysql.Kind()}.Plan(secret, deliver.Offer{Command: command, Beside: values})
	}
	return standIn, unfit
}

// given returns the command's variables that differ from the stored ones, with PORT and STANDIN for those.
func given(t *testing.T, lines string, standIn deliver.StandIn) string {
	run := delivertest.NewRun(t)
	for _, value := range stored(lines) {
		run.Setenv(value.Name, value.Text.Reveal())
	}
	before := maps.Clone(run.Env())
	if err := standIn.Start(run.Run); err != nil {
		t.Fatal(err)
	}
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(run.Env())) {
		if run.Getenv(name) != before[name] {
			changed = append(changed, name+"="+run.Getenv(name))
		}
	}
	text := strings.ReplaceAll(strings.Join(changed, "\n"), run.Hidden()[0].Value, "STANDIN")
	return regexp.MustCompile(`\b\d{5}\b`).ReplaceAllString(text, "PORT")
}

func TestWhatTheCommandGets(t *testing.T) {
	const pg, my = "app@db.test:5432/shop", "app@db.test:3306/shop"
	for _, c := range []struct{ stored, place, given string }{
		{"URL=postgres://app:fake@db.test/shop", pg, "URL=postgres://app:STANDIN@127.0.0.1:PORT/shop?sslmode=disable"},
		{"URL=postgresql://app:f@ke%2F:^@DB.test:5432/shop?schema=public&sslmode=require&channel_binding=require&connection_limit=5", pg,
			"URL=postgresql://app:STANDIN@127.0.0.1:PORT/shop?schema=public&connection_limit=5&sslmode=disable"},
		{"URL=postgresql+asyncpg://app:fake@db.test/shop?ssl=require", pg, "URL=postgresql+asyncpg://app:STANDIN@127.0.0.1:PORT/shop"},
		{"URL=ecto://app:fake@db.test:5432/shop", pg, "URL=ecto://app:STANDIN@127.0.0.1:PORT/shop?sslmode=disable"},
		{"URL=postgres://me%40corp:fake@[::1]:6543", "me@corp@[::1]:6543", "URL=postgres://me%40corp:STANDIN@127.0.0.1:PORT?sslmode=disable"},
		{"URL=postgres://app:fake@ignored.test:1/shop?host=db.test&port=5432", pg, "URL=postgres://app:STANDIN@127.0.0.1:PORT/shop?host=127.0.0.1&port=PORT&sslmode=disable"},
		{"URL=postgres://app:fake@ignored.test:6543/shop?host=db.test", "app@db.test:6543/shop", "URL=postgres://app:STANDIN@127.0.0.1:PORT/shop?host=127.0.0.1&sslmode=disable"},
		{"URL=jdbc:postgresql://db.test/shop?user=app&password=fake&ssl=true", pg, "URL=jdbc:postgresql://127.0.0.1:PORT/shop?user=app&password=STANDIN&sslmode=disable"},
		{"URL=postgres://db.test:5432/shop?user=me@corp&password=f@ke", "me@corp@db.test:5432/shop", "URL=postgres://127.0.0.1:PORT/shop?user=me@corp&password=STANDIN&sslmode=disable"},
		{`URL=host=db.test user=app password='fa; \'ke' dbname=shop TimeZone=UTC`, pg, "URL=host=127.0.0.1 user=app password=STANDIN dbname=shop TimeZone=UTC port=PORT sslmode=disable"},
		{`URL=Host=db.test;Port=5432;User ID=app;Password="fa;""ke";Database=shop;SSL Mode=Require`, pg, "URL=Host=127.0.0.1;Port=PORT;User ID=app;Password=STANDIN;Database=shop"},
		{"URL=mysql2://app:fake@db.test/shop?encoding=utf8mb4&sslmode=required", my, "URL=mysql2://app:STANDIN@127.0.0.1:PORT/shop?encoding=utf8mb4"},
		{`URL=mysql://app:fake@db.test/shop?ssl={"rejectUnauthorized":true}`, my, "URL=mysql://app:STANDIN@127.0.0.1:PORT/shop"},
		{"URL=app:f/a@k?e@tcp(db.test:3306)/shop?parseTime=true&tls=true", my, "URL=app:STANDIN@tcp(127.0.0.1:PORT)/shop?parseTime=true"},
		{"URL=mysql://app:fake@tcp(db.test)/shop", my, "URL=mysql://app:STANDIN@tcp(127.0.0.1:PORT)/shop"},
		{"URL=rediss://:fake@db.test:6380?ssl_cert_reqs=none", "default@db.test:6380/0", "URL=redis://:STANDIN@127.0.0.1:PORT"},
		{"URL=redis://db.test?password=fake&db=3", "default@db.test:6379/3", "URL=redis://127.0.0.1:PORT?password=STANDIN&db=3"},
		{"PASSPORT_URL=redis://:fake@db.test/1", "default@db.test:6379/1", "PASSPORT_URL=redis://:STANDIN@127.0.0.1:PORT/1"},
		{"URL=postgres://app:fake@db.test/shop\nPGSSLMODE=verify-full", pg, "URL=postgres://app:STANDIN@127.0.0.1:PORT/shop?sslmode=disable"},

		{"PGPASSWORD=fake\nPGHOST=db.test\nPGUSER=app\nPGDATABASE=shop", pg, "PGHOST=127.0.0.1\nPGPASSWORD=STANDIN\nPGPORT=PORT"},
		{"DB_PASSWORD=fake\nDB_CONNECTION=mysql\nDB_HOST=db.test\nDB_PORT=5432\nDB_USERNAME=app\nDB_DATABASE=shop", "app@db.test:5432/shop", "DB_HOST=127.0.0.1\nDB_PASSWORD=STANDIN\nDB_PORT=PORT"},
		{"DB_PASSWORD=fake\nDB_HOST=db.test\nDB_PORT=4763\nDB_USERNAME=app", "app@db.test:4763", "DB_HOST=127.0.0.1\nDB_PASSWORD=STANDIN\nDB_PORT=PORT"},
		{"DB_PASS=fake\nDB_PASSWORD=fake\nDB_HOST=db.test\nDB_PORT=5432\nDB_USER=app\nDB_NAME=shop\nDB_SSL=true", pg, "DB_HOST=127.0.0.1\nDB_PASS=STANDIN\nDB_PASSWORD=STANDIN\nDB_PORT=PORT\nDB_SSL=false"},
		{"DB_PASSWORD_TEST=fake\nDB_HOST_TEST=db.test:3306\nDB_USER_TEST=app\nDB_NAME_TEST=shop\nDB_HOST=other.test", my, "DB_HOST_TEST=127.0.0.1:PORT\nDB_PASSWORD_TEST=STANDIN\nDB_PORT_TEST=PORT"},
		{"HIDDEN_PASS=fake\nHIDDEN_HOST=db.test\nHIDDEN_PORT=5432\nHIDDEN_USER=app", "app@db.test:5432", "HIDDEN_HOST=127.0.0.1\nHIDDEN_PASS=STANDIN\nHIDDEN_PORT=PORT\nHIDDEN_USER=stand_in"},
		{"MYSQL_PWD=fake\nMYSQL_HOST=db.test\nMYSQL_USER=app\nMYSQL_DATABASE=shop", my, "MYSQL_HOST=127.0.0.1\nMYSQL_PORT=PORT\nMYSQL_PWD=STANDIN\nMYSQL_TCP_PORT=PORT"},
		{"REDIS_PASSWORD=fake\nREDIS_HOST=tls://db.test\nREDIS_CLIENT=phpredis\nREDIS_OTHER_TLS=true", "default@db.test:6379/0", "REDIS_HOST=127.0.0.1\nREDIS_PASSWORD=STANDIN\nREDIS_PORT=PORT"},
		{"REDIS_URL=redis://:fake@db.test\nREDIS_PASSWORD=fake", "default@db.test:6379/0", "REDIS_PASSWORD=STANDIN\nREDIS_URL=redis://:STANDIN@127.0.0.1:PORT"},
		{"REDIS_URL=redis://:fake@db.test\nREDIS_PASSWORD=other", "default@db.test:6379/0", "REDIS_URL=redis://:STANDIN@127.0.0.1:PORT"},
		{"SPRING_DATASOURCE_PASSWORD=fake\nSPRING_DATASOURCE_URL=jdbc:mariadb://db.test/shop\nSPRING_DATASOURCE_USERNAME=app", my,
			"SPRING_DATASOURCE_PASSWORD=STANDIN\nSPRING_DATASOURCE_URL=jdbc:mariadb://127.0.0.1:PORT/shop"},
	} {
		standIn, unfit := plan(t, c.stored, deliver.Command{})
		if standIn == nil {
			t.Errorf("%q has no stand-in: %q", c.stored, unfit)
			continue
		}
		got := given(t, c.stored, standIn)
		if place := standIn.Places()[0].Address; got != c.given || place != c.place {
			t.Errorf("%q is for %s, and gives\n%s", c.stored, place, got)
		}
		for _, value := range stored(c.stored) {
			replaced := !value.Plain && strings.Contains("\n"+got, "\n"+value.Name+"=")
			if replaced != slices.Contains(standIn.Secrets(), value.Name) || replaced != slices.Contains(terms.List(standIn.Terms()).Spared(), value.Name) {
				t.Errorf("%q keeps %v", c.stored, standIn.Secrets())
			}
		}
	}
}

func TestTheTLSThatOtherVariablesAskFor(t *testing.T) {
	const group = "DB_PASSWORD=fake\nDB_CONNECTION=mysql\nDB_HOST=db.test\nDB_USERNAME=app\n"
	for lines, want := range map[string]database.Mode{
		group + "MYSQL_ATTR_SSL_CA=/etc/ca.crt":                   database.VerifyCA,
		group + "DB_SSLMODE=require\nDB_CA_CERT_PATH=/etc/ca.crt": database.VerifyCA,
		group + "DB_SSLMODE=require\nDB_SSL_VERIFY=true":          database.VerifyFull,
		group + "DB_SSL=false\nDB_SSL_CA=/etc/ca.crt":             database.Disable,
		"REDIS_URL=redis://:fake@db.test\nREDIS_TLS=true":         database.VerifyFull,
		// None weakens what the URL says.
		"REDIS_URL=rediss://:fake@db.test\nREDIS_TLS=false":                                         database.VerifyFull,
		"REDIS_URL=rediss://:fake@db.test\nREDIS_SCHEME=tcp":                                        database.VerifyFull,
		"DATABASE_URL=postgres://app:fake@db.test/shop?ssl=true\nPGSSLMODE=disable":                 database.VerifyFull,
		"DATABASE_URL=postgres://app:fake@db.test/shop?sslrootcert=/etc/ca.crt\nDATABASE_SSL=false": database.VerifyCA,
	} {
		values := stored(lines)
		name, _, _ := strings.Cut(lines, "=")
		secret, _ := values.Get(name)
		var got []database.Mode
		for _, kind := range []*database.Kind{postgres.Kind(), mysql.Kind(), redis.Kind()} {
			if login, ok := kind.Login(secret, values); ok {
				got = append(got, login.TLS.Mode)
			}
		}
		if !slices.Equal(got, []database.Mode{want}) {
			t.Errorf("%q gives the modes %v, want %d", lines, got, want)
		}
	}
}

func TestWhereNoStandInCanWork(t *testing.T) {
	project := t.TempDir()
	if err := os.WriteFile(filepath.Join(project, "package.json"), []byte(`{"dependencies": {"@neondatabase/serverless": "1"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	node := deliver.Command{Runtime: "node", Dir: filepath.Join(project, "src")}
	const neon = "URL=postgres://app:fake@ep-1.aws.neon.tech/shop"
	for lines, want := range map[string]string{
		"URL=postgres://app@db.test/shop":                                               "no password",
		"REDIS_PASSWORD=null\nREDIS_HOST=db.test":                                       "no password",
		"URL=postgres://app:fake@/shop?host=/var/run/postgresql":                        "Unix socket",
		"URL=app:fake@unix(/tmp/mysql.sock)/shop":                                       "Unix socket",
		"URL=postgres://app:fake@a.test:5432,b.test:5432/shop":                          "several servers",
		"URL=redis+sentinel://:fake@db.test/main":                                       "several servers",
		"URL=postgres://app:fake@x/ake@db.test/shop":                                    "percent-encoding",
		"URL=postgres://app:fa#ke@db.test/shop":                                         "percent-encoding",
		"URL=mysql://app:fa?ke@db.test:3306/shop":                                       "percent-encoding",
		"URL=redis://:12?a=ke@db.test":                                                  "percent-encoding",
		"DB_PASSWORD=fake\nDB_USER=app\nDB_URL=mysql://app.test:12/f?a=ke@db.test/shop": "percent-encoding",
		"URL=postgres://app:fake@db.test:port/shop":                                     "cannot be read",
		"URL=postgres://app:fake@db.test/shop?sslrootcert=ca.pem":                       "relative path",
		"URL=postgres://app:fake@db.test/shop?oauth_client_secret=x":                    "second credential",
		"POSTGRES_PASSWORD=fake\nPOSTGRES_USER=app":                                     "no host",
		"POSTGRES_PASSWORD=fake\nPOSTGRES_HOST=db.test":                                 "no user",
		"DB_PASSWORD=fake\nDB_HOST=db.test\nDB_USER=app":                                "DB_CONNECTION",
		neon: "over HTTP",

		// These are no database of theirs.
		"URL=":                                "",
		"URL=mongodb://app:fake@db.test/shop": "",
		"URL=https://app:fake@redis.test":     "",
		"URL=prisma+postgres://accelerate.test/?api_key=fake":                                    "second credential",
		"SMTP_PASSWORD=fake\nSMTP_HOST=mail.test\nSMTP_USER=app\nSMTP_PORT=587":                  "",
		"DB_PASSWORD=fake\nDB_HOST=db.test\nDB_USER=app\nDB_PORT=1433":                           "",
		"DB_PASSWORD=fake\nDB_HOST=db.test\nDB_USER=app\nDB_PORT=4763\nDB_TYPE=oci":              "",
		"DB_PASSWORD=fake\nDB_HOST=db.test\nDB_USER=app\nDB_PORT=3306\nDB_TYPE=sqlsrv":           "",
		"REDIS_COMMANDER_PASSWORD=fake\nREDIS_COMMANDER_HOST=ui.test\nREDIS_COMMANDER_PORT=8081": "",
	} {
		if standIn, unfit := plan(t, lines, node); standIn != nil || !strings.Contains(unfit, want) || want == "" && unfit != "" {
			t.Errorf("%q: %v, %q", lines, standIn != nil, unfit)
		}
	}
	if standIn, unfit := plan(t, neon, deliver.Command{Runtime: "psql", Dir: project}); standIn == nil {
		t.Errorf("psql: %s", unfit)
	}
}

func TestASQLClientTakesAGroupOfUnstatedKindLast(t *testing.T) {
	const group = "DB_PASSWORD=fake\nDB_HOST=db.test\nDB_USER=app\nDB_PORT="
	for lines, want := range map[string]bool{group + "4763": true, group + "3306": false, group + "4763\nPGPASSWORD=fake": false} {
		values := stored(lines)
		password, _ := values.Get("DB_PASSWORD")
		_, forPostgres := postgres.Kind().Login(password, values)
		_, forRedis := redis.Kind().Login(password, values)
		if forPostgres != want || forRedis {
			t.Errorf("%q: PostgreSQL %v, Redis %v", lines, forPostgres, forRedis)
		}
	}
}
