package mysql

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"unicode"

	"hush/runner/deliver/database"
	"hush/vault/crash"
	"hush/vault/problem"
)

// The first byte of a client's command.
const (
	quitCommand       = 0x01
	useCommand        = 0x02
	queryCommand      = 0x03
	changeUserCommand = 0x11
)

// maxInspected is how much of a command's start is looked at.
const maxInspected = 1 << 10

// relay copies both ways for a login that was allowed for the named database. A
// refused command ends the session, so that what follows it cannot run in the
// wrong database. Its error is returned once the server has answered all before it.
func (p *proxy) relay(client, server net.Conn, name string) *failure {
	database.Unbound(client)
	database.Unbound(server)
	refused := make(chan error, 1)
	crash.Go(func() {
		if err := p.passPackets(server, bufio.NewReaderSize(client, 16<<10), name); err != nil {
			refused <- err
			(&link{Conn: server}).write([]byte{quitCommand})
		} else {
			database.CloseWrite(server)
		}
	})
	_, _ = io.Copy(client, server)
	select {
	case err := <-refused:
		return &failure{databaseDenied, "42000", database.Line(err)}
	default:
		return nil
	}
}

// passPackets returns nil when either side has ended, or why it refuses a command.
func (p *proxy) passPackets(server io.Writer, client *bufio.Reader, name string) error {
	// A command is numbered 0, but so is the packet after number 255 of an upload, which an empty one ends.
	wraps := false
	for {
		header, _ := client.Peek(headerSize)
		if len(header) < headerSize {
			return nil
		}
		size, sequence := int(binary.LittleEndian.Uint32(header)&0xffffff), header[3]
		if sequence == 0 && size > 0 && !wraps {
			length := headerSize + min(size, maxInspected)
			start, _ := client.Peek(length)
			if len(start) < length {
				return nil
			}
			if err := p.inspect(start[headerSize:], name); err != nil {
				return err
			}
		}
		wraps = sequence == 255 && size > 0
		if database.CopyN(server, client, headerSize+size) != nil {
			return nil
		}
	}
}

// inspect waits until a command may be sent. It may change the command in place.
func (p *proxy) inspect(command []byte, allowed string) error {
	var name string
	switch command[0] {
	case changeUserCommand:
		return problem.New("a stand-in cannot log in again on an open connection", "open a new one, or use {}", problem.Do("--real"))
	case useCommand:
		name = string(command[1:])
	case queryCommand:
		p.translateKill(command[1:])
		name = usedDatabase(command[1:])
	}
	if name == "" || name == allowed || allowed == "" { // a login for no database was allowed for them all
		return nil
	}
	return p.Use(name)
}

// usedDatabase returns the name in a query that starts with USE.
func usedDatabase(query []byte) string {
	for query = bytes.TrimSpace(query); bytes.HasPrefix(query, []byte("/*")); query = bytes.TrimSpace(query) {
		_, query, _ = bytes.Cut(query, []byte("*/"))
	}
	if len(query) < 4 || !bytes.EqualFold(query[:3], []byte("USE")) {
		return ""
	}
	name := strings.TrimSpace(string(query[3:]))
	if quote := name[:1]; quote == "`" || quote == `"` {
		name, _, _ = strings.Cut(strings.ReplaceAll(name[1:], quote+quote, "\x00"), quote)
		return strings.ReplaceAll(name, "\x00", quote)
	}
	if end := strings.IndexFunc(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(";#/", r) }); end >= 0 {
		return name[:end]
	}
	return name
}

// translateKill puts the server's ID into the KILL that a client sends to cancel a query.
func (p *proxy) translateKill(query []byte) {
	const verb, digits = "KILL ", 10
	query = bytes.TrimRight(query, "; \r\n")
	if len(query) < len(verb)+digits || !bytes.EqualFold(query[:len(verb)], []byte(verb)) {
		return
	}
	tail := query[len(query)-digits-1:]
	told, _ := strconv.ParseUint(string(tail[1:]), 10, 32)
	if id, live := p.serverIDs.Load(uint32(told)); live && tail[0] == ' ' {
		copy(tail[1:], fmt.Sprintf("%*d", digits, id))
	}
}
