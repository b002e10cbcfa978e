package postgres

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"hush/runner/deliver/database"
	"hush/vault/problem"
)

// maxMessage is PostgreSQL's own limit for a startup packet.
const maxMessage = 10_000

// SQLSTATE codes.
const (
	cannotConnect     = "08001"
	protocolViolation = "08P01"
	notAuthorized     = "28000"
	invalidPassword   = "28P01"
	cannotConnectNow  = "57P03"
)

func (p *proxy) serve(client net.Conn) {
	client, first, err := p.readStartup(client)
	switch first := first.(type) {
	case *pgproto3.CancelRequest:
		p.cancel(first)
	case *pgproto3.StartupMessage:
		if failure := p.session(client, first); failure != nil {
			database.Refuse(client, encode(failure))
		}
	default:
		if client != nil && !errors.Is(err, io.EOF) {
			database.Refuse(client, encode(fatal(protocolViolation, p.Malformed())))
		}
	}
}

// readStartup answers requests for encryption, and returns the message after
// them. The connection is nil if TLS failed.
func (p *proxy) readStartup(client net.Conn) (net.Conn, pgproto3.FrontendMessage, error) {
	for range 3 {
		packet, err := readPacket(client, 0)
		if err != nil {
			return client, nil, err
		}
		message, err := pgproto3.NewBackend(bytes.NewReader(packet), nil).ReceiveStartupMessage()
		switch message.(type) {
		case *pgproto3.GSSEncRequest:
			_, _ = client.Write([]byte{'N'})
		case *pgproto3.SSLRequest:
			_, _ = client.Write([]byte{'S'})
			if client, err = p.AcceptTLS(client); err != nil {
				return nil, nil, err
			}
		default:
			return client, message, err
		}
	}
	return client, nil, p.Malformed()
}

// readPacket reads one packet and no more, since what follows is the server's
// to read. Its length comes after offset bytes.
func readPacket(client io.Reader, offset int) ([]byte, error) {
	packet := make([]byte, offset+4)
	if _, err := io.ReadFull(client, packet); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(packet[offset:])
	if size < 4 || size > maxMessage {
		return nil, errors.New("invalid length")
	}
	packet = append(packet, make([]byte, size-4)...)
	_, err := io.ReadFull(client, packet[offset+4:])
	return packet, err
}

// session checks the stand-in, logs in and relays. It returns the error for a client that got no further.
func (p *proxy) session(client net.Conn, startup *pgproto3.StartupMessage) *pgproto3.ErrorResponse {
	if failure := p.authenticate(client, startup); failure != nil {
		return failure
	}
	params := startup.Parameters
	name := cmp.Or(params["database"], params["user"])
	if name == database.UserAlias { // a client that names no database asks for its user's
		name = cmp.Or(p.Database, p.User)
	}
	place := name
	if replication := params["replication"]; replication != "" && replication != "database" {
		place = "" // physical replication copies every database
	}
	stored := p.Setting("options")
	params["options"] = cmp.Or(params["options"], stored)
	if params["options"] != stored && routes(params["options"]) {
		return fatal(notAuthorized, problem.New("the options name another server than the stored one", "leave endpoint, project, cluster and reference out of them"))
	}
	if params["options"] != stored && routes(stored) {
		params["options"] = stored + " " + params["options"]
	}
	if err := p.Use(place); err != nil {
		return fatal(notAuthorized, err)
	}
	server, err := p.login(name, params)
	if err != nil {
		return p.describe(err)
	}
	defer server.Conn.Close()
	defer p.track(cancelKey{server.PID, string(server.SecretKey)})()

	database.Unbound(client)
	messages := []pgproto3.BackendMessage{&pgproto3.AuthenticationOk{}}
	for _, name := range slices.Sorted(maps.Keys(server.ParameterStatuses)) {
		messages = append(messages, &pgproto3.ParameterStatus{Name: name, Value: server.ParameterStatuses[name]})
	}
	if len(server.SecretKey) > 0 {
		messages = append(messages, &pgproto3.BackendKeyData{ProcessID: server.PID, SecretKey: server.SecretKey})
	}
	_, _ = client.Write(encode(append(messages, &pgproto3.ReadyForQuery{TxStatus: server.TxStatus})...))
	p.Relay(client, server.Conn)
	return nil
}

// authenticate also takes the protocol's extensions out of startup: hush speaks 3.0 without any.
func (p *proxy) authenticate(client net.Conn, startup *pgproto3.StartupMessage) *pgproto3.ErrorResponse {
	var messages []pgproto3.BackendMessage
	var extensions []string
	for name := range startup.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(startup.Parameters, name)
		}
	}
	if startup.ProtocolVersion != pgproto3.ProtocolVersion30 || extensions != nil {
		messages = append(messages, &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
	_, _ = client.Write(encode(append(messages, &pgproto3.AuthenticationCleartextPassword{})...))

	var answer pgproto3.PasswordMessage
	packet, err := readPacket(client, 1)
	switch {
	case err != nil || packet[0] != 'p' || answer.Decode(packet[5:]) != nil:
		return fatal(protocolViolation, p.Malformed())
	case !p.Holds(answer.Password):
		return fatal(invalidPassword, p.WrongStandIn())
	case !p.IsUser(startup.Parameters["user"]):
		return fatal(notAuthorized, p.WrongUser())
	}
	return nil
}

// routes reports whether options choose a tenant behind a shared address, as
// at Neon, Supabase and CockroachDB. The password would follow them.
func routes(options string) bool {
	options = strings.ToLower(strings.ReplaceAll(options, `\`, ""))
	return slices.ContainsFunc([]string{"endpoint", "project", "cluster", "reference"}, func(key string) bool {
		return strings.Contains(options, key+"=") || strings.Contains(options, key+":")
	})
}

// describe keeps the server's own code, by which tools learn that they must create a database.
func (p *proxy) describe(err error) *pgproto3.ErrorResponse {
	said, fromServer := errors.AsType[*pgconn.PgError](err)
	switch {
	case database.IsDown(err):
		return fatal(cannotConnectNow, err)
	case !fromServer:
		return fatal(cannotConnect, err)
	case said.Code == invalidPassword || strings.Contains(said.Message, "authentication failed"):
		return fatal(invalidPassword, p.WrongPassword())
	}
	return &pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: p.Scrub(said.Code), Message: p.Scrub(said.Message)}
}

func fatal(code string, err error) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: code, Message: database.Line(err)}
}

func encode(messages ...pgproto3.BackendMessage) (data []byte) {
	for _, message := range messages {
		data, _ = message.Encode(data) // fails only past 1 GB
	}
	return data
}
