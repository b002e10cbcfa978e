package mysql

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"hush/runner/deliver/database"
	db "hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/vault/problem"
	"hush/vault/secret"
)

// options has a real client log in at a URL.
func options(at *url.URL, more ...string) []string {
	password, _ := at.User.Password()
	return append([]string{"--no-defaults", "-h", at.Hostname(), "-P", at.Port(), "-u", at.User.Username(), "-p" + password, "-NB", strings.TrimPrefix(at.Path, "/")}, more...)
}

const (
	whoAmI    = "select concat(current_user(), ' in ', database())"
	encrypted = "show status like 'Ssl_version'"
)

func TestAgainstMariaDB(t *testing.T) {
	client, server := db.Program(t, "mariadb"), db.MariaDB(t)
	t.Run("later connections are told the real version", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		_ = run.Command(client, options(given, "-e", "do 1")...).Run()
		db.Contains(t, db.Exchange(t, given.Host, nil), "MariaDB")
		db.Contains(t, run.Notes(), "greeted as version 8.0")
	})
	testServer(t, client, server)
}

func TestAgainstMySQL(t *testing.T) {
	server := db.MySQL(t)
	client := filepath.Join(filepath.Dir(os.Getenv("HUSH_TEST_MYSQLD")), "mysql")
	t.Run("caching_sha2_password with an empty cache and a full one", func(t *testing.T) {
		for _, mode := range []string{"DISABLED", "REQUIRED"} {
			run, given := db.StartURL(t, Plan, server.URL()+"?ssl-mode="+mode)
			for _, sql := range []string{"do 1", "flush privileges"} {
				output, _ := run.Command(client, options(given, "-e", sql+"; select plugin from mysql.user where user = 'app'")...).CombinedOutput()
				db.Contains(t, string(output), cachingSHA2)
			}
		}
	})
	testServer(t, client, server)
}

func testServer(t *testing.T, client string, server *db.Server) {
	query := func(t *testing.T, stored, sql string) string {
		run, given := db.StartURL(t, Plan, stored)
		output, _ := run.Command(client, options(given, "-e", sql)...).CombinedOutput()
		return string(output)
	}

	t.Run("TLS as stored", func(t *testing.T) {
		otherCA, _ := db.Certificate(t)
		for params, want := range map[string]string{
			"":                   "Ssl_version\tTLS",
			"?ssl-mode=DISABLED": "Ssl_version\t\n",
			"?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + server.CA: "Ssl_version\tTLS",
			"?sslaccept=strict":                             "the password was not sent",
			"?ssl_ca=" + url.PathEscape(otherCA):            "the password was not sent",
		} {
			db.Contains(t, query(t, server.URL()+params, encrypted), want)
		}
	})

	t.Run("the server's errors", func(t *testing.T) {
		db.Contains(t, query(t, server.URL(), whoAmI), "app@% in shop")
		db.Contains(t, query(t, server.URL()+"_test", whoAmI), "1049", "Unknown database")
		db.Contains(t, query(t, strings.Replace(server.URL(), db.Password, db.Password+"x", 1), whoAmI), "1045", "hush add DATABASE_URL")
	})

	t.Run("a result of several packets", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		output, err := run.Command(client, options(given, "--max-allowed-packet=64M", "-e", "select repeat('x', 17000000)")...).Output()
		if len(output) != 17_000_001 {
			t.Errorf("got %d bytes: %v", len(output), err)
		}
	})

	t.Run("Ctrl-C", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		given.Host = delivertest.InPieces(t, 0, given.Host)
		sleeper := run.Command(client, options(given, "-e", "select sleep(600)")...)
		if err := sleeper.Start(); err != nil {
			t.Fatal(err)
		}
		for !strings.Contains(query(t, server.URL(), "select state from information_schema.processlist"), "User sleep") {
			time.Sleep(20 * time.Millisecond)
		}
		_ = sleeper.Process.Signal(os.Interrupt) // it waits for its query to be killed
		_ = sleeper.Wait()
		for _, use := range run.Uses() {
			db.Contains(t, use.Place.Address, "/shop")
		}
	})

	t.Run("a session in pieces", func(t *testing.T) {
		for seed, mode := range []string{"DISABLED", "REQUIRED", "DISABLED"} {
			run, given := db.StartInPieces(t, Plan, uint64(seed), server.URL()+"?ssl-mode="+mode)
			output, _ := run.Command(client, options(given, "-e", "flush privileges; use mysql; "+whoAmI)...).CombinedOutput()
			db.Contains(t, string(output), "app@% in mysql")
			if uses := run.Uses(); len(uses) != 2 || !strings.HasSuffix(uses[1].Place.Address, "/mysql") {
				t.Errorf("the uses are %+v", uses)
			}
		}
	})

	t.Run("a refused USE is answered in its turn and ends the session", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		standIn, _ := given.User.Password()
		conn := connect(t, given.Host, "app", standIn, "shop")
		_, _ = conn.read()
		run.Refuse(problem.New("the person denied it", "ask them"))
		_, _ = conn.Write(commands("\x03select sleep(0.05), reverse('tsrif')", "\x03USE mysql", "\x03select reverse('tsal')"))
		replies, _ := io.ReadAll(conn)
		db.Contains(t, string(replies), "first")
		if !bytes.HasSuffix(replies, []byte("\x01\xff\x14\x04#42000hush: the person denied it; ask them")) || bytes.Contains(replies, []byte("last")) {
			t.Errorf("got %q", replies)
		}
	})

	t.Run("commands sent ahead of the welcome, and then a half-close", func(t *testing.T) {
		_, given := db.StartURL(t, Plan, server.URL())
		standIn, _ := given.User.Password()
		conn := connect(t, given.Host, "app", standIn, "shop")
		_, _ = conn.Write(commands("\x03" + whoAmI))
		_ = conn.Conn.(*net.TCPConn).CloseWrite()
		replies, _ := io.ReadAll(conn)
		db.Contains(t, string(replies), "app@% in shop")
	})
}

func commands(payloads ...string) (packets []byte) {
	for _, payload := range payloads {
		packets = append(packets, new(link).frame([]byte(payload))...)
	}
	return packets
}

// logIn returns the stand-in's verdict on a login.
func logIn(t *testing.T, address, user, password, name string) string {
	verdict, _ := connect(t, address, user, password, name).read()
	return string(verdict)
}

// connect answers the stand-in's greeting.
func connect(t *testing.T, address, user, password, name string) *link {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	l := &link{Conn: conn}
	payload, _ := l.read()
	said, err := parseGreeting(payload)
	if err != nil {
		t.Fatal(err)
	}
	l.write(hello{flags: offered &^ withTLS, user: user, database: name, plugin: said.plugin, proof: scramble(said.plugin, password, said.nonce)}.encode())
	return l
}

func storedAt(address string) string { return "mysql://app:" + db.Password + "@" + address + "/shop" }

func TestAServerThatIsDownIsAFailureToConnect(t *testing.T) {
	_, given := db.StartURL(t, Plan, storedAt("127.0.0.1:"+delivertest.FreePort(t)))
	standIn, _ := given.User.Password()
	if said := parseFailure([]byte(logIn(t, given.Host, "app", standIn, "shop"))); said.code != 2003 || said.state != "08S01" {
		t.Errorf("the client got %+v", *said)
	}
}

func TestRefusalsComeBeforeAnyDial(t *testing.T) {
	address, dials := db.Mock(t, func(net.Conn) {})
	run, given := db.StartURL(t, Plan, storedAt(address))
	standIn, _ := given.User.Password()
	db.Contains(t, logIn(t, given.Host, "app", db.Password, "shop"), "#28000", "not this run's stand-in")
	db.Contains(t, logIn(t, given.Host, "root", standIn, "shop"), "#28000", "only as its stored user")
	noProof := (&link{sequence: 1}).frame(hello{flags: offered, user: "app", plugin: nativePassword}.encode())
	db.Contains(t, db.Exchange(t, given.Host, noProof), "not this run's stand-in")
	for _, input := range []string{"GET / HTTP/1.1\r\n\r\n", "\x01\x00\x00\x01x", "\xff\xff\xff\x01" + strings.Repeat("x", 300_000)} {
		db.Contains(t, db.Exchange(t, given.Host, []byte(input)), "#08S01", "connect with a MySQL client")
	}
	if len(run.Uses()) > 0 {
		t.Errorf("the person was asked: %+v", run.Uses())
	}
	run.Refuse(problem.New("the person denied it", "ask them"))
	db.Contains(t, logIn(t, given.Host, "app", standIn, "shadow"), "hush: the person denied it; ask them")
	if place := run.Uses()[0].Place; dials.Load() > 0 || place.Address != "app@"+address+"/shadow" || place.Server != "app@"+address {
		t.Errorf("%d dials, and a use at %+v", dials.Load(), place)
	}
}

func TestAServerThatFails(t *testing.T) {
	nonce := bytes.Repeat([]byte("n"), nonceSize)
	cleartext, _ := db.Mock(t, func(conn net.Conn) {
		l := &link{Conn: conn}
		l.write(greeting{version: "8.0.0", flags: offered &^ withTLS, nonce: nonce, plugin: nativePassword}.encode())
		_, _ = l.read()
		l.write([]byte("\xfe" + clearPassword + "\x00"))
		if sent, _ := l.read(); len(sent) > 0 {
			t.Error("the password was sent in the clear")
		}
	})
	other, _ := db.Mock(t, func(conn net.Conn) { _, _ = conn.Write([]byte("SSH-2.0-OpenSSH\r\n")) })
	for stored, want := range map[string]string{
		storedAt(cleartext):                              "in the clear",
		storedAt(cleartext) + "?tls=true":                "offers no TLS",
		storedAt(other):                                  "does not speak the protocol",
		storedAt("127.0.0.1:" + delivertest.FreePort(t)): "check that the server is running",
	} {
		_, given := db.StartURL(t, Plan, stored)
		standIn, _ := given.User.Password()
		db.Contains(t, logIn(t, given.Host, "app", standIn, "shop"), want)
	}
}

func TestUsedDatabase(t *testing.T) {
	for query, want := range map[string]string{
		"use other": "other", " USE\tother ; select 1": "other", "/* a */ /* b */Use`a ``b`;": "a `b", `use "x"`: "x", "use x/* c */": "x",
		"use": "", "use  ": "", "select 'use x'": "", "/* use x": "",
	} {
		if got := usedDatabase([]byte(query)); got != want {
			t.Errorf("%q names %q", query, got)
		}
	}
}

func TestOnlyCommandsAreInspected(t *testing.T) {
	p := &proxy{}
	p.serverIDs.Store(uint32(firstID+1), uint32(7))
	const kill = "\x03KILL QUERY 2000000001;"
	for _, packets := range []int{1, 253, 254, 600} { // after 253 the empty packet is number 255
		upload, file := commands("\x03load data local"), &link{sequence: 2}
		for range packets {
			upload = append(upload, file.frame([]byte(kill))...)
		}
		upload = append(upload, file.frame(nil)...)
		var sent bytes.Buffer
		err := p.passPackets(&sent, bufio.NewReader(iotest.OneByteReader(bytes.NewReader(slices.Concat(upload, commands(kill, "\x11root"))))), "shop")
		if err == nil || !bytes.Equal(sent.Bytes(), slices.Concat(upload, commands("\x03KILL QUERY          7;"))) {
			t.Errorf("after %d packets: %v", packets, err)
		}
	}
}

func FuzzPackets(f *testing.F) {
	nonce := bytes.Repeat([]byte("n"), nonceSize)
	f.Add(greeting{version: "8.0.0", flags: offered, nonce: nonce, plugin: cachingSHA2}.encode())
	f.Add(hello{flags: offered, user: "app", database: "shop", plugin: nativePassword, proof: nonce}.encode())
	f.Add((&failure{accessDenied, "28000", "no"}).encode())
	f.Add([]byte("\xfe" + cachingSHA2 + "\x00" + string(nonce)))
	f.Add([]byte("KILL 2000000001"))
	f.Add([]byte("/**/use`a``b`"))
	p := &proxy{Proxy: &database.Proxy{Target: database.Target{Password: secret.New(db.Password)}}}
	p.serverIDs.Store(uint32(firstID+1), uint32(7))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if said, err := parseGreeting(payload); err == nil && len(said.nonce) != nonceSize {
			t.Errorf("a nonce of %d bytes", len(said.nonce))
		}
		if asked, err := parseHello(payload); err == nil && len(asked.proof) < 251 {
			if again, err := parseHello(asked.encode()); err != nil || again.user != asked.user || again.database != asked.database {
				t.Errorf("%+v was sent as %+v", asked, again)
			}
		}
		if len(payload) > 0 {
			_ = parseFailure(payload)
			answer, _, _ := p.answer(&link{}, payload, nonce)
			db.Contains(t, string(answer))
		}
		if name := usedDatabase(payload); len(name) > len(payload) {
			t.Errorf("%q names %q", payload, name)
		}
		sent := slices.Clone(payload)
		p.translateKill(sent)
		if !bytes.Equal(sent, payload) && !bytes.Contains(payload, []byte(" 2000000001")) {
			t.Errorf("%q became %q", payload, sent)
		}
	})
}
