package redis

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net"
	"strings"

	"hush/runner/deliver/database"
)

func (p *proxy) serve(client net.Conn) {
	useTLS := p.TLS.Mode >= database.Require
	if database.StartsTLS(client) {
		// No client tries TLS on the off chance, so this one has the setting in its code.
		useTLS = true
		var err error
		if client, err = p.AcceptTLS(client); err != nil {
			return
		}
	}
	s := &session{proxy: p, client: client, selected: "0"}
	s.from = bufio.NewReaderSize(s, maxWord)
	first, server := s.admit(useTLS)
	if server != nil {
		defer server.Close()
		s.relay(first, server)
	}
}

// admit answers the client until it shows the stand-in, and then logs in. It
// returns the command that did so, without its login.
func (s *session) admit(useTLS bool) (command, net.Conn) {
	// Clients reconnect at once when a connection closes, and hide why. So a failure stays as the answer.
	var failure []byte
	for {
		c, err := readCommand(s.from)
		if err == nil {
			err = c.readArgs()
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				database.Refuse(s.client, errorReply("ERR", database.Line(s.Malformed())))
			}
			return c, nil
		}
		reply := failure
		l, found := c.cutLogin()
		switch {
		case c.name == "QUIT":
			database.Refuse(s.client, []byte("+OK\r\n"))
			return c, nil
		case failure != nil:
		case !found:
			reply = errorReply("NOAUTH", "Authentication required. "+database.Line(s.WrongStandIn()))
		case s.check(l) != nil:
			reply = errorReply("WRONGPASS", database.Line(s.check(l)))
		default:
			server, code, err := s.connect(useTLS)
			if err == nil {
				return c, server
			}
			if database.IsDown(err) {
				// Libraries try again after LOADING, and redis-cli fails only if the connection ends.
				database.Refuse(s.client, errorReply("LOADING", database.Line(err)))
				return c, nil
			}
			database.Extend(s.client)
			failure = errorReply(code, database.Line(err))
			reply = failure
		}
		if _, err := s.client.Write(reply); err != nil {
			return c, nil
		}
	}
}

func (p *proxy) check(l login) error {
	switch {
	case !p.Holds(l.password):
		return p.WrongStandIn()
	case l.user != "" && l.user != "default" && !p.IsUser(l.user):
		return p.WrongUser()
	}
	return nil
}

// connect returns a connection that has logged in, or else an error and its code.
func (p *proxy) connect(useTLS bool) (_ net.Conn, code string, _ error) {
	if err := p.Use(p.Database); err != nil {
		return nil, "NOPERM", err
	}
	conn, err := p.Dial()
	if err != nil {
		return nil, "ERR", err
	}
	server, code := conn, "ERR"
	if useTLS {
		server, err = p.Secure(conn)
	}
	if err == nil {
		code, err = p.authenticate(server)
	}
	if err != nil {
		_ = conn.Close()
		return nil, code, err
	}
	return server, "", nil
}

// authenticate is the only place that sends the password. The reply is never
// passed on, since Redis quotes the arguments of a command that it does not know.
func (p *proxy) authenticate(server net.Conn) (code string, err error) {
	to := bufio.NewWriter(server)
	if cmp.Or(p.User, "default") == "default" {
		writeCommand(to, "AUTH", p.Password.Reveal())
	} else {
		writeCommand(to, "AUTH", p.User, p.Password.Reveal())
	}
	_ = to.Flush()
	line, err := bufio.NewReader(server).ReadSlice('\n')
	switch reply := string(line); {
	case err != nil:
		return "ERR", p.LoginFailed(err)
	case reply == "+OK\r\n", strings.Contains(reply, "without any password configured"), strings.Contains(reply, "no password is set"):
		return "", nil
	case strings.HasPrefix(reply, "-WRONGPASS"), strings.HasPrefix(reply, "-ERR invalid password"):
		return "WRONGPASS", p.WrongPassword()
	case strings.HasPrefix(reply, "-ERR max number of clients"):
		return "ERR", p.Unreached(errors.New("it has too many clients"))
	}
	return "ERR", p.LoginFailed(errors.New("it did not accept AUTH"))
}
