package redis

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"hush/runner/deliver/database"
)

// The limits are for what hush reads whole. Other arguments pass at any size.
const (
	maxWord  = 16 << 10
	maxWords = 1024
)

var errMalformed = errors.New("not a command")

// command is one whose name has been read. Each is written to the server anew,
// so that the two cannot disagree on where one ends.
type command struct {
	from *bufio.Reader
	// name is in upper case.
	name string
	args []string
	// unread counts the arguments after args.
	unread int
}

func readCommand(from *bufio.Reader) (c command, err error) {
	c.from = from
	for len(c.args) == 0 {
		line, err := from.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return c, errMalformed
		case err != nil:
			return c, err
		case line[0] != '*' && bytes.ContainsAny(line, `"'`):
			return c, errMalformed
		case line[0] != '*':
			c.args = strings.Fields(string(line))
			continue
		}
		if c.unread, err = parseLength(line, '*'); err == nil && c.unread > 0 {
			err = c.readWord()
		}
		if err != nil {
			return c, err
		}
	}
	// Redis compares names only up to a zero byte.
	if strings.ContainsFunc(c.args[0], func(r rune) bool { return r <= ' ' || r > '~' }) {
		return c, errMalformed
	}
	c.name, c.args = strings.ToUpper(c.args[0]), c.args[1:]
	return c, nil
}

func parseLength(line []byte, kind byte) (int, error) {
	digits, ended := bytes.CutSuffix(line[1:], []byte("\r\n"))
	length, err := strconv.ParseUint(string(digits), 10, 31)
	if line[0] != kind || !ended || err != nil {
		return 0, errMalformed
	}
	return int(length), nil
}

// stream hands the next argument's length to start, and copies its bytes.
func (c *command) stream(to io.Writer, start func(int) error) error {
	line, err := c.from.ReadSlice('\n')
	if err != nil {
		return errMalformed
	}
	size, err := parseLength(line, '$')
	if err == nil {
		err = start(size)
	}
	if err == nil {
		err = database.CopyN(to, c.from, size)
	}
	if err != nil {
		return err
	}
	if end, _ := c.from.Peek(2); string(end) != "\r\n" {
		return errMalformed
	}
	_, _ = c.from.Discard(2)
	c.unread--
	return nil
}

func (c *command) readWord() error {
	var word strings.Builder
	err := c.stream(&word, func(size int) error {
		if size > maxWord || len(c.args) >= maxWords {
			return errMalformed
		}
		return nil
	})
	c.args = append(c.args, word.String())
	return err
}

// readArgs reads all the arguments into args.
func (c *command) readArgs() (err error) {
	for err == nil && c.unread > 0 {
		err = c.readWord()
	}
	return err
}

// copyTo passes the command on. A failure to write shows when to is flushed.
func (c *command) copyTo(to *bufio.Writer) error {
	writeLength(to, '*', 1+len(c.args)+c.unread)
	writeWord(to, c.name)
	for _, arg := range c.args {
		writeWord(to, arg)
	}
	for c.unread > 0 {
		err := c.stream(to, func(size int) error {
			writeLength(to, '$', size)
			return nil
		})
		if err != nil {
			return err
		}
		_, _ = to.WriteString("\r\n")
	}
	return nil
}

func writeLength(to *bufio.Writer, kind byte, length int) {
	line := strconv.AppendInt(append(to.AvailableBuffer(), kind), int64(length), 10)
	_, _ = to.Write(append(line, "\r\n"...))
}

func writeWord(to *bufio.Writer, word string) {
	writeLength(to, '$', len(word))
	_, _ = to.WriteString(word)
	_, _ = to.WriteString("\r\n")
}

func writeCommand(to *bufio.Writer, name string, args ...string) {
	_ = (&command{name: name, args: args}).copyTo(to) // nothing is left to read
}

// login is the user and password in an AUTH or HELLO.
type login struct{ user, password string }

// cutLogin takes the login out of a command that has been read whole.
func (c *command) cutLogin() (l login, found bool) {
	switch {
	case c.name == "AUTH" && len(c.args) == 1:
		return login{"", c.args[0]}, true
	case c.name == "AUTH" && len(c.args) == 2:
		return login{c.args[0], c.args[1]}, true
	case c.name != "HELLO" || len(c.args) == 0:
		return l, false
	}
	kept, options := c.args[:1:1], c.args[1:]
	for len(options) > 0 {
		switch {
		case len(options) >= 3 && strings.EqualFold(options[0], "AUTH"):
			l, found, options = login{options[1], options[2]}, true, options[3:]
		case len(options) >= 2 && strings.EqualFold(options[0], "SETNAME"):
			kept, options = append(kept, options[:2]...), options[2:]
		default:
			kept, options = append(kept, "unknown-option"), nil // for the server to refuse
		}
	}
	c.args = kept
	return l, found
}

func errorReply(code, text string) []byte { return fmt.Appendf(nil, "-%s %s\r\n", code, text) }
