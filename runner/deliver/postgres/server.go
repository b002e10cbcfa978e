package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
)

// blankConfig returns a configuration that owes nothing to this process's PG*
// variables or ~/.pgpass. pgconn accepts only one that it has parsed, and
// takes from them whatever the string leaves out.
func blankConfig(run *deliver.Run) (func() (*pgconn.Config, error), error) {
	settings := "host=127.0.0.1 port=5432 user=none password=none dbname=none connect_timeout=0 sslmode=disable sslrootcert='' sslcert='' sslkey='' " +
		"sslcertmode=allow sslnegotiation=postgres target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0 channel_binding=prefer require_auth=''"
	if os.Getenv("PGSERVICE") != "" { // it can be replaced, but not turned off
		dir, err := run.Dir()
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, "pg_service.conf")
		if err := os.WriteFile(path, []byte("[none]\n"), 0o600); err != nil {
			return nil, err
		}
		settings += " service=none servicefile='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(path) + "'"
	}
	return sync.OnceValues(func() (*pgconn.Config, error) { return pgconn.ParseConfig(settings) }), nil
}

// dial connects to the stored server, with the stored TLS.
func (p *proxy) dial() (net.Conn, error) {
	server, err := p.Dial()
	if err != nil || p.TLS.Mode == database.Disable {
		return server, err
	}
	secured, err := p.negotiate(server)
	if err != nil {
		_ = server.Close()
	}
	return secured, err
}

func (p *proxy) negotiate(server net.Conn) (net.Conn, error) {
	request, _ := (&pgproto3.SSLRequest{}).Encode(nil)
	_, _ = server.Write(request)
	var answer [1]byte
	if _, err := io.ReadFull(server, answer[:]); err != nil {
		return nil, p.LoginFailed(err)
	}
	switch answer[0] {
	case 'S':
		return p.Secure(server)
	case 'N':
		return server, p.NoTLS()
	}
	return nil, p.LoginFailed(errors.New("it does not speak the protocol"))
}

// login returns a connection that is ready for a query. Its error is the server's own, or hush's.
func (p *proxy) login(name string, params map[string]string) (*pgconn.HijackedConn, error) {
	blank, err := p.blank()
	if err != nil {
		return nil, p.LoginFailed(err)
	}
	server, err := p.dial()
	if err != nil {
		return nil, err
	}
	if params["options"] == "" {
		delete(params, "options") // PgBouncer refuses it
	}
	config := blank.Copy()
	config.User, config.Password, config.Database, config.RuntimeParams = p.User, p.Password.Reveal(), name, params
	config.ChannelBinding, config.RequireAuth = cmp.Or(p.Setting("channelbinding"), "prefer"), p.Setting("requireauth")
	config.MaxProtocolMessageBodyLen = 64 << 10
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return server, nil }

	// The connection has its own deadline, and closes with the run.
	conn, err := pgconn.ConnectConfig(context.Background(), config)
	if err == nil {
		err = conn.SyncConn(context.Background())
	}
	if err == nil {
		return conn.Hijack()
	}
	_ = server.Close()
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, said
	}
	if database.HungUp(err) {
		return nil, p.LoginFailed(err)
	}
	_, why, _ := strings.Cut(err.Error(), "(127.0.0.1): ") // the blank address, which was never dialled
	return nil, p.LoginFailed(errors.New(cmp.Or(why, "the connection ended")))
}

// track lets a session be cancelled until the returned function is called.
func (p *proxy) track(key cancelKey) (forget func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[key]++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sessions[key]--
		if p.sessions[key] == 0 {
			delete(p.sessions, key)
		}
	}
}

// cancel passes on a request for one of this run's sessions. Only a client that logged in has its key.
func (p *proxy) cancel(request *pgproto3.CancelRequest) {
	p.mu.Lock()
	known := p.sessions[cancelKey{request.ProcessID, string(request.SecretKey)}] > 0
	p.mu.Unlock()
	if !known {
		return
	}
	server, err := p.dial()
	if err != nil {
		return
	}
	defer server.Close()
	packet, _ := request.Encode(nil)
	_, _ = server.Write(packet)
	_, _ = io.Copy(io.Discard, server) // the client takes the close to mean that it is done
}
