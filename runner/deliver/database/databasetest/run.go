package databasetest

import (
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/vault/crash"
)

// Start gives a run the stored values, with a stand-in for the named one. Only
// that one and other passwords are secret.
func Start(t testing.TB, plan deliver.Protocol, name string, stored map[string]string) *delivertest.Run {
	t.Helper()
	values := delivertest.Values(stored)
	run := delivertest.NewRun(t)
	for i, value := range values {
		values[i].Plain = value.Name != name && !strings.Contains(value.Name, "PASS")
		run.Setenv(value.Name, stored[value.Name])
	}
	secret, _ := values.Get(name)
	standIn, unfit := plan(secret, deliver.Offer{Beside: values})
	if standIn == nil {
		t.Fatalf("%s has no stand-in: %q", name, unfit)
	}
	must(t, standIn.Start(run.Run))
	return run
}

// StartURL is [Start] for one URL, which the command has as DATABASE_URL. It also returns that, parsed.
func StartURL(t testing.TB, plan deliver.Protocol, stored string) (*delivertest.Run, *url.URL) {
	t.Helper()
	run := Start(t, plan, "DATABASE_URL", map[string]string{"DATABASE_URL": stored})
	given, err := url.Parse(run.Getenv("DATABASE_URL"))
	must(t, err)
	return run, given
}

// Mock serves each connection with handle. It returns its address and a count of the connections.
func Mock(t testing.TB, handle func(net.Conn)) (string, *atomic.Int32) {
	var dials atomic.Int32
	return delivertest.Serve(t, func(conn *net.TCPConn) {
		dials.Add(1)
		handle(conn)
	}), &dials
}

// StartInPieces is [StartURL] where both ways, to the stand-in and to the server, are cut into pieces.
func StartInPieces(t testing.TB, plan deliver.Protocol, seed uint64, stored string) (*delivertest.Run, *url.URL) {
	t.Helper()
	server, err := url.Parse(stored)
	must(t, err)
	server.Host = delivertest.InPieces(t, seed, server.Host)
	run, given := StartURL(t, plan, server.String())
	given.Host = delivertest.InPieces(t, seed, given.Host)
	return run, given
}

// Exchange sends input to an address, and returns all that comes back.
func Exchange(t testing.TB, address string, input []byte) string {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	crash.Go(func() {
		_, _ = conn.Write(input)
		_ = conn.(*net.TCPConn).CloseWrite()
	})
	output, _ := io.ReadAll(conn)
	return string(output)
}

// Contains fails the test unless text has each of wanted, and lacks [Password].
func Contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
	if strings.Contains(text, Password) {
		t.Errorf("the password is in:\n%s", text)
	}
}
