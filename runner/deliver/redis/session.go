package redis

import (
	"bufio"
	"errors"
	"io"
	"net"
	"strings"

	"hush/runner/deliver/database"
	"hush/vault/crash"
	"hush/vault/problem"
)

// maxQuoted is how much Redis quotes of an unknown command's name, and of its arguments.
const maxQuoted = 120

// session is one client's connection.
type session struct {
	*proxy
	client net.Conn
	from   *bufio.Reader
	// to leads to the server, once hush has logged in.
	to *bufio.Writer
	// selected is the server's current database, and allowed says whether it may be used.
	selected string
	allowed  bool
	// barred is why the client's last SELECT was refused. Clients go on regardless, in the database that they meant to leave.
	barred error
	// midCommand is true while the server has only part of a command.
	midCommand bool
}

// Read sends on what has been gathered before it waits for more.
func (s *session) Read(buffer []byte) (int, error) {
	if s.to != nil {
		if err := s.to.Flush(); err != nil {
			return 0, err
		}
	}
	return s.client.Read(buffer)
}

// relay passes commands on, starting with the one that logged in. Replies are not read.
func (s *session) relay(first command, server net.Conn) {
	database.Unbound(s.client)
	database.Unbound(server)
	s.to = bufio.NewWriterSize(server, maxWord)
	if first.name == "AUTH" {
		_, _ = io.WriteString(s.client, "+OK\r\n")
	} else {
		_ = first.copyTo(s.to)
	}
	crash.Go(func() {
		var err error
		for err == nil {
			var c command
			if c, err = readCommand(s.from); err == nil {
				err = s.pass(&c)
			}
		}
		if errors.Is(err, errMalformed) && !s.midCommand {
			s.refuse(problem.New("the command is malformed", "send it as an array of bulk strings"))
		}
		_ = s.to.Flush()
		database.CloseWrite(server)
	})
	_, _ = io.Copy(s.client, server)
}

func (s *session) pass(c *command) error {
	var refusal error
	switch c.name {
	case "CONFIG", "ACL", "DEBUG", "MODULE", "REPLICAOF", "SLAVEOF":
		refusal = problem.New(c.name+" could reveal the password, so a stand-in refuses it", "if it is needed, use {}", problem.Do("--real"))
	case "CLUSTER":
		refusal = problem.New("a cluster's other nodes do not know the stand-in", "if they are needed, use {}", problem.Do("--real"))
	case "RESET":
		refusal = problem.New("RESET would log the stand-in out", "open a new connection")
	case "AUTH", "HELLO", "SELECT":
	default:
		if refusal = s.enter(c.name); refusal != nil {
			break
		}
		s.midCommand = true
		err := c.copyTo(s.to)
		s.midCommand = err != nil
		return err
	}
	if err := c.readArgs(); err != nil {
		return err
	}
	l, found := c.cutLogin()
	switch {
	case found:
		refusal = s.check(l)
	case c.name == "AUTH":
		refusal = s.WrongStandIn()
	case c.name == "SELECT" && len(c.args) == 1:
		s.barred = s.choose(c.args[0])
		refusal = s.barred
	}
	switch {
	case refusal != nil:
		s.refuse(refusal)
	case c.name == "AUTH":
		writeCommand(s.to, "SELECT", s.selected) // changes nothing, and says OK in its turn
	default:
		return c.copyTo(s.to)
	}
	return nil
}

// enter checks a command against the selected database. A client that selects none is in 0, whichever is stored.
func (s *session) enter(command string) error {
	switch command {
	case "PING", "ECHO", "CLIENT", "COMMAND", "INFO", "QUIT": // clients send these before they select
		return nil
	case "DISCARD", "EXEC", "UNWATCH": // the refusal has aborted a transaction, which must still end
		return nil
	}
	if s.barred == nil && !s.allowed {
		s.barred = s.choose(s.selected)
	}
	return s.barred
}

// choose asks for the use of another database than the stored one.
func (s *session) choose(number string) error {
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return problem.New("a database is a number", "check the argument of SELECT")
	}
	if number != s.Database && (number != s.selected || !s.allowed) {
		_ = s.to.Flush()
		if err := s.Use(number); err != nil {
			return err
		}
	}
	s.selected, s.allowed = number, true
	return nil
}

// refuse sends the reason as a command, which the server quotes as unknown. The
// error then keeps its place in a pipeline, and aborts a transaction.
func (s *session) refuse(why error) {
	line := database.Line(why)
	cut := len(line)
	if cut > maxQuoted {
		cut = strings.LastIndexByte(line[:maxQuoted], ' ')
	}
	writeCommand(s.to, line[:cut], strings.TrimSpace(line[cut:]))
}
