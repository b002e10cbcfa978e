package redis

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"

	db "hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/vault/problem"
)

// script encodes commands, with the stand-in for the word PASSWORD.
func script(given *url.URL, commands ...string) []byte {
	standIn, _ := given.User.Password()
	var encoded bytes.Buffer
	to := bufio.NewWriter(&encoded)
	for _, c := range commands {
		words := strings.Fields(strings.ReplaceAll(c, "PASSWORD", standIn))
		writeCommand(to, words[0], words[1:]...)
	}
	_ = to.Flush()
	return encoded.Bytes()
}

func send(t *testing.T, given *url.URL, commands ...string) string {
	return db.Exchange(t, given.Host, script(given, commands...))
}

func TestAgainstRedis(t *testing.T) {
	server := db.Redis(t)
	secured := "rediss://app:" + db.Password + "@127.0.0.1:" + server.TLSPort

	t.Run("redis-cli", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, secured+"/2?ssl_ca_certs="+server.CA)
		output, _ := run.Command(db.Program(t, "redis-cli"), "-3", "-u", given.String(), "client", "info").CombinedOutput()
		db.Contains(t, string(output), "user=app", "db=2", "resp=3", ":"+server.TLSPort)
		if uses := run.Uses(); len(uses) != 1 || uses[0].Place.Address != "app@127.0.0.1:"+server.TLSPort+"/2" {
			t.Errorf("the uses are %+v", uses)
		}
	})

	t.Run("a large value and a long pipeline", func(t *testing.T) {
		_, given := db.StartURL(t, Plan, server.URL())
		large := strings.Repeat("0123456789", 300_000)
		input := script(given, "HELLO 2 AUTH default PASSWORD SETNAME mine", "SET large "+large, "STRLEN large", "CLIENT GETNAME")
		input = append(input, strings.Repeat("incr counter\r\n\r\n", 5000)...)
		db.Contains(t, db.Exchange(t, given.Host, input), ":3000000\r\n$4\r\nmine\r\n:1\r\n", ":5000\r\n")
	})

	t.Run("a session in pieces", func(t *testing.T) {
		for seed, stored := range []string{server.URL(), secured + "?ssl_ca_certs=" + server.CA, server.URL()} {
			_, given := db.StartInPieces(t, Plan, uint64(seed), stored)
			replies := send(t, given, "PING", "HELLO 2 AUTH default PASSWORD", "SELECT 1", "CONFIG GET requirepass", "ECHO last", "QUIT")
			db.Contains(t, replies, "-NOAUTH", "+OK\r\n-ERR", "CONFIG could", "last\r\n+OK\r\n")
		}
	})

	t.Run("what could reveal the password is refused in its turn", func(t *testing.T) {
		_, given := db.StartURL(t, Plan, server.URL())
		replies := strings.Split(send(t, given, "AUTH PASSWORD", "ECHO 1", "config get requirepass", "ACL LIST", "AUTH PASSWORD", "AUTH guess",
			"HELLO 2 AUTH default guess", "MULTI", "CONFIG GET *", "EXEC", "EVAL return(redis.call('config','get','requirepass')) 0", "RESET", "CONFIG\x00x GET *"), "\r\n")
		for i, want := range []string{"+OK", "$1", "1", "CONFIG could reveal the password, so a stand-in refuses it; if it is needed, use --real", "ACL could", "+OK", "not this run's",
			"not this run's", "+OK", "CONFIG could", "-EXECABORT", "not allowed from script", "new connection", "malformed"} {
			db.Contains(t, replies[min(i, len(replies)-1)], want)
		}
	})

	t.Run("another database is a further use", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, server.URL())
		conn, err := net.Dial("tcp", given.Host)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, _ = conn.Write(script(given, "AUTH PASSWORD", "SELECT 3"))
		_, _ = io.ReadFull(conn, make([]byte, len("+OK\r\n+OK\r\n")))
		run.Refuse(problem.New("the person denied it", "ask them"))
		_, _ = conn.Write(script(given, "SELECT 4", "INCRBY meant-for-4 44", "CLIENT INFO", "SELECT 3", "INCRBY meant-for-4 3", "QUIT"))
		replies, _ := io.ReadAll(conn)
		db.Contains(t, string(replies), "the person denied it", "db=3", "+OK\r\n:3\r\n")
		db.Contains(t, run.Uses()[1].Place.Address, "default@127.0.0.1:"+server.Port+"/3")
	})

	t.Run("a client that selects nothing uses database 0", func(t *testing.T) {
		run, given := db.StartURL(t, Plan, strings.TrimSuffix(server.URL(), "/0")+"/2")
		db.Contains(t, send(t, given, "AUTH PASSWORD", "CLIENT SETNAME mine", "SELECT 2", "INCR in-two"), ":1\r\n")
		db.Contains(t, send(t, given, "AUTH PASSWORD", "AUTH PASSWORD", "EXISTS in-two", "EXISTS in-two"), ":0\r\n:0\r\n")
		if uses := run.Uses(); len(uses) != 3 || !strings.HasSuffix(uses[2].Place.Address, "/0") {
			t.Errorf("the uses are %+v", uses)
		}
	})

	t.Run("TLS as stored", func(t *testing.T) {
		for stored, want := range map[string]string{secured: "the password was not sent", secured + "?ssl_cert_reqs=CERT_NONE": "PONG"} {
			_, given := db.StartURL(t, Plan, stored)
			db.Contains(t, send(t, given, "AUTH app PASSWORD", "PING"), want)
		}
	})

	t.Run("a client's own TLS is not downgraded", func(t *testing.T) {
		run := db.Start(t, Plan, "REDIS_PASSWORD", map[string]string{"REDIS_HOST": "127.0.0.1", "REDIS_PORT": server.TLSPort, "REDIS_PASSWORD": db.Password})
		run.Own = []string{"SSL_CERT_FILE=" + server.CA}
		conn, err := tls.Dial("tcp", run.Getenv("REDIS_HOST")+":"+run.Getenv("REDIS_PORT"), &tls.Config{InsecureSkipVerify: true})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "AUTH "+run.Getenv("REDIS_PASSWORD")+"\r\nPING\r\nQUIT\r\n")
		replies, _ := io.ReadAll(conn)
		db.Contains(t, string(replies), "PONG")
	})

	t.Run("a wrong stored password", func(t *testing.T) {
		_, given := db.StartURL(t, Plan, strings.Replace(server.URL(), db.Password, db.Password+"x", 1))
		db.Contains(t, send(t, given, "AUTH PASSWORD"), "-WRONGPASS hush:", "hush add DATABASE_URL")
	})
}

func TestRefusalsComeBeforeAnyDial(t *testing.T) {
	address, dials := db.Mock(t, func(net.Conn) {})
	run, given := db.StartURL(t, Plan, "redis://:"+db.Password+"@"+address)
	for command, want := range map[string]string{
		"PING": "-NOAUTH", "HELLO 3": "-NOAUTH", "AUTH guess": "-WRONGPASS", "HELLO 3 AUTH default " + db.Password: "-WRONGPASS",
		"AUTH admin PASSWORD": "only as its stored user", "AUTH " + strings.Repeat("x", 1<<20): "connect with a Redis client",
	} {
		db.Contains(t, send(t, given, command), want)
	}
	for _, input := range []string{"*-5\r\n", "*1\r\n$1\r\nxyz", "*99999999999\r\n", strings.Repeat("x", 100_000), strings.Repeat("\r\n", 200_000)} {
		db.Contains(t, db.Exchange(t, given.Host, []byte(input)), "connect with a Redis client")
	}
	if len(run.Uses()) > 0 {
		t.Errorf("the person was asked: %+v", run.Uses())
	}
	run.Refuse(problem.New("the person denied it", "ask them"))
	db.Contains(t, send(t, given, "HELLO 3 AUTH default PASSWORD", "AUTH PASSWORD"), strings.Repeat("-NOPERM hush: the person denied it; ask them\r\n", 2))
	if dials.Load() > 0 || len(run.Uses()) != 1 {
		t.Errorf("%d dials and %d uses", dials.Load(), len(run.Uses()))
	}
}

func TestAServerThatFails(t *testing.T) {
	echo, _ := db.Mock(t, func(conn net.Conn) {
		c, _ := readCommand(bufio.NewReader(conn))
		_ = c.readArgs()
		_, _ = conn.Write(errorReply("ERR", "unknown command 'AUTH', with args beginning with: "+strings.Join(c.args, " ")))
	})
	for address, want := range map[string]string{echo: "did not accept AUTH", "127.0.0.1:" + delivertest.FreePort(t): "check that the server is running"} {
		_, given := db.StartURL(t, Plan, "redis://:"+db.Password+"@"+address)
		db.Contains(t, send(t, given, "AUTH PASSWORD"), want)
	}
}

// FuzzCommand checks that the server is sent the very command that hush judged.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{"*2\r\n$4\r\nAUTH\r\n$1\r\nx\r\n", "\r\nhello 3 auth a b setname c\r\n", "*0\r\n*1\r\n$0\r\n\r\n"} {
		f.Add([]byte(seed))
	}
	whole := func(input []byte) (command, error) {
		c, err := readCommand(bufio.NewReader(bytes.NewReader(input)))
		if err == nil {
			err = c.readArgs()
		}
		return c, err
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		want, err := whole(input)
		if err != nil || len(want.args) >= maxWords {
			return
		}
		var sent bytes.Buffer
		to := bufio.NewWriter(&sent)
		c, _ := readCommand(bufio.NewReader(bytes.NewReader(input)))
		_, _ = c.copyTo(to), to.Flush()
		if got, err := whole(sent.Bytes()); err != nil || got.name != want.name || !slices.Equal(got.args, want.args) {
			t.Fatalf("%q was sent as %q", input, sent.Bytes())
		}
		want.cutLogin()
		if _, again := want.cutLogin(); again && want.name == "HELLO" {
			t.Fatalf("%q keeps a login", input)
		}
	})
}
