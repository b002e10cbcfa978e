package database

import (
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"

	"hush/runner/deliver"
	"hush/vault/problem"
)

// minScrubbed keeps a short password, which may be an ordinary word, from being given away by its own masking.
const minScrubbed = 12

// UserAlias is what the command gets for a user's name that is stored as a secret.
const UserAlias = "stand_in"

// Proxy is one stand-in for the length of one run.
type Proxy struct {
	Target
	Run *deliver.Run
	// StandIn is the password that the command has.
	StandIn string

	kind                 *Kind
	secret               deliver.Value
	clientTLS, serverTLS func() (*tls.Config, error)
	relay                relay
}

func newProxy(kind *Kind, run *deliver.Run, secret deliver.Value, target Target, standIn string) *Proxy {
	serverTLS := target.TLS
	if serverTLS.Mode == Disable { // used only if the command itself asks for TLS
		serverTLS.Mode = VerifyFull
	}
	return &Proxy{
		Target: target, Run: run, StandIn: standIn, kind: kind, secret: secret,
		clientTLS: sync.OnceValues(selfSigned),
		serverTLS: sync.OnceValues(func() (*tls.Config, error) { return serverTLS.config(target.Host, run.Own) }),
	}
}

// Holds reports whether password is the stand-in.
func (p *Proxy) Holds(password string) bool {
	return subtle.ConstantTimeCompare([]byte(password), []byte(p.StandIn)) == 1
}

// IsUser reports whether a client means the stored user.
func (p *Proxy) IsUser(name string) bool { return name == p.User || name == UserAlias }

// Use waits until the login may be used for a database, or for the whole server if that is empty.
func (p *Proxy) Use(database string) error {
	if !printable(database) {
		return problem.New("the database's name is too long or cannot be shown", "check the name")
	}
	return p.Run.Use(p.Run.Context, deliver.Use{Secret: p.secret, Place: p.place(database), Request: "log in to " + p.kind.Name})
}

// Dial connects to the stored server. Call [Proxy.Use] first.
func (p *Proxy) Dial() (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(p.Run.Context, "tcp", p.Address())
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure.Err
		}
		return nil, p.Unreached(err)
	}
	return bound(conn).closeWith(p.Run.Context), nil
}

// downError is for a server that is not there now, and may be soon.
type downError struct{ error }

func (e downError) Unwrap() error { return e.error }

// IsDown reports an error that a client must take for a failed connection, so that it tries again.
func IsDown(err error) bool { return errors.As(err, new(downError)) }

// Unreached is the error for a server that takes no connection now.
func (p *Proxy) Unreached(why error) error {
	return downError{p.fail(fmt.Sprintf("cannot reach %s at %s: %v", p.kind.Name, p.Address(), why), "check that the server is running, and the address stored for "+p.secret.Name)}
}

// HungUp reports a connection that the other side ended, as a container's published port does while its server starts.
func HungUp(err error) bool {
	return slices.ContainsFunc([]error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE}, func(end error) bool { return errors.Is(err, end) })
}

var errHungUp = errors.New("it closed the connection")

// Secure starts TLS with the server, and verifies it as the stored values ask.
func (p *Proxy) Secure(server net.Conn) (net.Conn, error) {
	config, err := p.serverTLS()
	if err == nil {
		secured := tls.Client(server, config)
		if err = secured.Handshake(); err == nil {
			return secured, nil
		}
	}
	if HungUp(err) {
		return nil, p.Unreached(errHungUp)
	}
	return nil, p.fail(fmt.Sprintf("TLS with %s failed, so the password was not sent: %v", p.Address(), err), "check the server's certificate, and the CA and TLS mode stored for "+p.secret.Name)
}

// AcceptTLS answers a command that starts TLS.
func (p *Proxy) AcceptTLS(client net.Conn) (net.Conn, error) {
	config, err := p.clientTLS()
	if err != nil {
		return nil, err
	}
	secured := tls.Server(client, config)
	if err := secured.Handshake(); err != nil {
		return nil, p.fail("the command gave up on TLS with the stand-in for "+p.secret.Name+", whose certificate is self-signed",
			"move its TLS setting from the code to the stored values, or use {}", problem.Do("--real", p.secret.Name))
	}
	return secured, nil
}

// Relay copies both ways until both sides or the run have ended.
func (p *Proxy) Relay(client, server net.Conn) {
	Unbound(client)
	Unbound(server)
	p.relay.join(p.Run.Context, client, server)
}

// NoTLS is the error for a server that offers none. It is nil if none is needed.
func (p *Proxy) NoTLS() error {
	if p.TLS.Mode < Require {
		return nil
	}
	return p.fail(p.Address()+" offers no TLS, so the password was not sent", "turn TLS on at the server, or change the TLS mode stored for "+p.secret.Name)
}

// WrongPassword is the error for a stored password that the server refuses.
func (p *Proxy) WrongPassword() error {
	store := p.secret.StoreAnew("store the right ones")
	return p.fail(p.Address()+" refused the user and password stored for "+p.secret.Name, store.Text+", and start the command again", store.Ops...)
}

// LoginFailed is the error for a login that ended in any other way.
func (p *Proxy) LoginFailed(why error) error {
	if HungUp(why) {
		return p.Unreached(errHungUp)
	}
	return p.fail(p.Scrub(fmt.Sprintf("cannot log in to %s at %s: %v", p.kind.Name, p.Address(), why)), "check the server, and the address stored for "+p.secret.Name)
}

// WrongStandIn is the error for a command that does not show the stand-in.
func (p *Proxy) WrongStandIn() error {
	return problem.New("the password is not this run's stand-in", "connect with "+p.secret.Name+" as the command was given it; another login needs {}", problem.Do("--real", p.secret.Name))
}

// WrongUser is the error for a command that asks for another user than the stored one.
func (p *Proxy) WrongUser() error {
	return problem.New("the stand-in for "+p.secret.Name+" logs in only as its stored user", "connect as that user; another login needs {}", problem.Do("--real", p.secret.Name))
}

// Malformed is the error for a handshake that breaks the protocol or its limits.
func (p *Proxy) Malformed() error {
	return problem.New("the handshake is malformed, too large or too slow", "connect with a "+p.kind.Name+" client")
}

// Scrub takes the password out of what a server said during a login.
func (p *Proxy) Scrub(text string) string {
	if p.Password.Len() < minScrubbed {
		return text
	}
	return strings.ReplaceAll(text, p.Password.Reveal(), "[password]")
}

// fail returns an error that the run's result also tells, since a command may swallow it.
func (p *Proxy) fail(what, next string, ops ...problem.Op) error {
	err := problem.New(p.Run.Redact(what), next, ops...)
	if p.Run.Context.Err() == nil {
		p.Run.Note(err)
	}
	return err
}

// Line words an error for a protocol's error message.
func Line(err error) string {
	return "hush: " + strings.Join(strings.Fields(strings.ReplaceAll(problem.Line(err), "\x00", " ")), " ")
}
