package mysql

import (
	"crypto/tls"
	"errors"
	"fmt"

	"hush/runner/deliver/database"
)

// maxSteps is more than a change of plugin, a request for the key and the password take.
const maxSteps = 8

// login logs in as the stored user, with the client's own options. It returns
// the connection's ID and the server's welcome. Its error is the server's own, or hush's.
func (p *proxy) login(server *link, asked hello) (id uint32, welcome []byte, err error) {
	payload, err := p.receive(server)
	if err != nil {
		return 0, nil, err
	}
	said, err := parseGreeting(payload)
	if err != nil {
		return 0, nil, p.LoginFailed(err)
	}
	ours := asked
	ours.user = p.User
	ours.flags = (asked.flags&passed | protocol41 | secureConnection | pluginAuth) & said.flags
	if asked.database != "" {
		ours.flags |= withDatabase
	}
	if said.flags&withTLS != 0 && p.TLS.Mode != database.Disable {
		ours.flags |= withTLS
		server.write(ours.encode()[:tlsRequestSize])
		server.Conn, err = p.Secure(server.Conn)
	} else {
		err = p.NoTLS()
	}
	if err != nil {
		return 0, nil, err
	}
	ours.plugin = said.plugin
	if ours.plugin != cachingSHA2 {
		ours.plugin = nativePassword // a server that wants another will ask
	}
	ours.proof = scramble(ours.plugin, p.Password.Reveal(), said.nonce)
	server.write(ours.encode())
	if welcome, err = p.authenticate(server, said.nonce); err == nil {
		p.learn(p.Scrub(said.version))
	}
	return said.id, welcome, err
}

// receive returns a packet that is neither empty nor an error.
func (p *proxy) receive(server *link) ([]byte, error) {
	payload, err := server.read()
	switch {
	case err != nil:
		return nil, p.LoginFailed(err)
	case len(payload) == 0:
		return nil, p.LoginFailed(errMalformed)
	case payload[0] == errorPacket:
		return nil, parseFailure(payload)
	}
	return payload, nil
}

// authenticate answers the server until it welcomes the login.
func (p *proxy) authenticate(server *link, nonce []byte) (welcome []byte, err error) {
	for range maxSteps {
		payload, err := p.receive(server)
		if err != nil || payload[0] == okPacket {
			return payload, err
		}
		var answer []byte
		if answer, nonce, err = p.answer(server, payload, nonce); err != nil {
			return nil, p.LoginFailed(err)
		}
		if answer != nil {
			server.write(answer)
		}
	}
	return nil, p.LoginFailed(errMalformed)
}

// answer returns what to send, if anything, and the nonce from now on.
func (p *proxy) answer(server *link, payload, nonce []byte) (answer, nextNonce []byte, err error) {
	password := p.Password.Reveal()
	_, encrypted := server.Conn.(*tls.Conn)
	f := fields{rest: payload[1:]}
	switch step := string(payload); {
	case step == string([]byte{morePacket, proofWorked}):
		return nil, nonce, nil
	case step == string([]byte{morePacket, needPassword}) && encrypted:
		return []byte(password + "\x00"), nonce, nil
	case step == string([]byte{morePacket, needPassword}):
		return []byte{askForKey}, nonce, nil
	case payload[0] == morePacket:
		answer, err = seal(password, nonce, f.rest)
		return answer, nonce, err
	case payload[0] != switchPacket:
		return nil, nil, errMalformed
	}
	plugin := f.text()
	nonce = f.take(nonceSize)
	switch {
	case plugin == nativePassword || plugin == cachingSHA2:
		return scramble(plugin, password, nonce), nonce, nil
	case (plugin == sha256Password || plugin == clearPassword) && encrypted:
		return []byte(password + "\x00"), nonce, nil
	case plugin == sha256Password:
		return []byte{1}, nonce, nil // its way to ask for the key
	case plugin == clearPassword:
		return nil, nil, errors.New("it asks for the password in the clear, with no TLS")
	}
	return nil, nil, fmt.Errorf("it asks for the plugin %q, which works only with the real value", plugin[:min(len(plugin), 256)])
}
