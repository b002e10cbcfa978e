package mysql

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"strings"

	"hush/runner/deliver/database"
)

// Error codes.
const (
	badHandshake   = 1043
	databaseDenied = 1044
	accessDenied   = 1045
	shuttingDown   = 1053
	unknownError   = 1105
	cannotConnect  = 2003 // a client's own
)

func (p *proxy) serve(conn net.Conn) {
	client := &link{Conn: conn}
	if refusal := p.session(client); refusal != nil {
		database.Refuse(client.Conn, client.frame(refusal.encode()))
	}
}

// session checks the stand-in, logs in and relays. It returns the error that ends the connection, if there is one.
func (p *proxy) session(client *link) *failure {
	sent := greeting{version: p.version(), id: firstID + p.greeted.Add(1), flags: offered, nonce: []byte(rand.Text()[:nonceSize]), plugin: nativePassword}
	client.write(sent.encode())
	asked, err := p.readHello(client, sent.nonce)
	switch {
	case err != nil:
		return &failure{badHandshake, "08S01", database.Line(p.Malformed())}
	case !p.proves(asked, sent.nonce):
		return &failure{accessDenied, "28000", database.Line(p.WrongStandIn())}
	case !p.IsUser(asked.user):
		return &failure{accessDenied, "28000", database.Line(p.WrongUser())}
	}
	// Clients name no database when they connect again to cancel a query.
	name := cmp.Or(asked.database, p.Database)
	if err := p.Use(name); err != nil {
		return &failure{databaseDenied, "42000", database.Line(err)}
	}
	conn, err := p.Dial()
	if err != nil {
		return p.describe(err, asked)
	}
	defer conn.Close()
	server := &link{Conn: conn}
	id, welcome, err := p.login(server, asked)
	if err != nil {
		return p.describe(err, asked)
	}
	p.serverIDs.Store(sent.id, id)
	defer p.serverIDs.Delete(sent.id)

	database.Extend(client)
	if asked.plugin == cachingSHA2 {
		client.write([]byte{morePacket, proofWorked})
	}
	client.write(welcome)
	client.sequence = 1 // a refusal answers a command
	return p.relay(client.Conn, server.Conn, name)
}

// readHello returns the client's login, after any TLS and any change of plugin.
func (p *proxy) readHello(client *link, nonce []byte) (hello, error) {
	payload, err := client.read()
	if err == nil && len(payload) == tlsRequestSize && binary.LittleEndian.Uint32(payload)&withTLS != 0 {
		var secured net.Conn
		if secured, err = p.AcceptTLS(client.Conn); err == nil {
			client.Conn = secured
			payload, err = client.read()
		}
	}
	if err != nil {
		return hello{}, err
	}
	asked, err := parseHello(payload)
	if err != nil || asked.plugin == nativePassword || p.proves(asked, nonce) {
		return asked, err
	}
	// A client that prefers another plugin waits to be asked. MySQL 9's may have no other.
	if asked.plugin != cachingSHA2 {
		asked.plugin = nativePassword
	}
	client.write(slices.Concat([]byte{switchPacket}, []byte(asked.plugin+"\x00"), nonce, []byte{0}))
	asked.proof, err = client.read()
	return asked, err
}

func (p *proxy) proves(asked hello, nonce []byte) bool {
	// Some drivers take the zero byte that ends a nonce as part of it.
	return slices.ContainsFunc([][]byte{nonce, slices.Concat(nonce, []byte{0})}, func(nonce []byte) bool {
		proof := scramble(asked.plugin, p.StandIn, nonce)
		return proof != nil && subtle.ConstantTimeCompare(proof, asked.proof) == 1
	})
}

// downCode is what the client would report if nothing listened. MariaDB's library drops
// the text of such a code, which is worth it only for mysqladmin: any other means "alive" to it.
func (h hello) downCode() uint16 {
	if strings.Contains(h.attributes, "libmariadb") && !strings.Contains(h.attributes, "mysqladmin") {
		return shuttingDown
	}
	return cannotConnect
}

// describe keeps the server's own code, by which tools learn that they must create a database.
func (p *proxy) describe(err error, asked hello) *failure {
	said, fromServer := errors.AsType[*failure](err)
	switch {
	case database.IsDown(err):
		return &failure{asked.downCode(), "08S01", database.Line(err)}
	case !fromServer:
		return &failure{unknownError, "HY000", database.Line(err)}
	case said.code == accessDenied:
		return &failure{accessDenied, "28000", database.Line(p.WrongPassword())}
	}
	return &failure{said.code, said.state, p.Scrub(said.message)}
}
