package mysql

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

const (
	headerSize = 4
	// maxPacket is for the handshake alone.
	maxPacket = 128 << 10
	nonceSize = 20
)

// The first byte of a server's packet.
const (
	okPacket     = 0x00
	morePacket   = 0x01
	switchPacket = 0xfe
	errorPacket  = 0xff
)

// Capability flags.
const (
	withDatabase     = 1 << 3
	protocol41       = 1 << 9
	withTLS          = 1 << 11
	secureConnection = 1 << 15
	pluginAuth       = 1 << 19
	withAttributes   = 1 << 20
	longAuth         = 1 << 21

	// passed are the flags that every server since MySQL 5.5 has, from long passwords to
	// multiple results. Those that change a packet's form, such as compression, are left out.
	passed = 1<<0 | 1<<1 | 1<<2 | 1<<4 | 1<<7 | 1<<8 | 1<<10 | 1<<12 | 1<<13 | 1<<16 | 1<<17 | 1<<18
	// offered is what a client is told.
	offered = passed | withDatabase | protocol41 | withTLS | secureConnection | pluginAuth | withAttributes | longAuth
)

var errMalformed = errors.New("it does not speak the protocol")

// link reads and writes the numbered packets of a handshake. It never reads past one.
type link struct {
	net.Conn
	sequence byte
}

func (l *link) read() ([]byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(l, header[:]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(header[:]) & 0xffffff
	expected := l.sequence
	l.sequence++
	if size > maxPacket || header[3] != expected {
		return nil, errMalformed
	}
	payload := make([]byte, size)
	_, err := io.ReadFull(l, payload)
	return payload, err
}

func (l *link) frame(payload []byte) []byte {
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(payload))|uint32(l.sequence)<<24)
	l.sequence++
	return append(header, payload...)
}

// write leaves a failure for the next read to find.
func (l *link) write(payload []byte) { _, _ = l.Write(l.frame(payload)) }

// fields takes a payload apart. Past its end it gives zeros, and is short.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) take(n int) []byte {
	if n > len(f.rest) {
		f.rest, f.short = make([]byte, n), true
	}
	taken := f.rest[:n:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) uint16() uint16 { return binary.LittleEndian.Uint16(f.take(2)) }
func (f *fields) uint32() uint32 { return binary.LittleEndian.Uint32(f.take(4)) }

func (f *fields) text() string {
	text, rest, _ := bytes.Cut(f.rest, []byte{0})
	f.rest = rest
	return string(text)
}

// greeting is a server's first packet.
type greeting struct {
	version   string
	id, flags uint32
	nonce     []byte
	plugin    string
}

func (g greeting) encode() []byte {
	const utf8mb4, autocommit = 45, 2
	data := append([]byte{10}, g.version+"\x00"...)
	data = binary.LittleEndian.AppendUint32(data, g.id)
	data = append(data, g.nonce[:8]...)
	data = append(data, 0, byte(g.flags), byte(g.flags>>8), utf8mb4, autocommit, 0, byte(g.flags>>16), byte(g.flags>>24), nonceSize+1)
	data = append(data, make([]byte, 10)...)
	data = append(data, g.nonce[8:]...)
	return append(data, "\x00"+g.plugin+"\x00"...)
}

func parseGreeting(payload []byte) (g greeting, err error) {
	f := fields{rest: payload}
	protocol := f.take(1)[0]
	g.version, g.id, g.nonce = f.text(), f.uint32(), f.take(8)
	f.take(1)
	g.flags = uint32(f.uint16())
	f.take(3) // character set and status
	g.flags |= uint32(f.uint16()) << 16
	size := int(f.take(11)[0])
	g.nonce = append(g.nonce, f.take(max(13, size-8))[:nonceSize-8]...)
	g.plugin = f.text()
	if f.short || protocol != 10 || g.flags&protocol41 == 0 || len(g.version) > 128 {
		return g, errMalformed
	}
	return g, nil
}

// hello is a client's answer to the greeting. Its first part alone asks for TLS.
type hello struct {
	flags, maxPacket       uint32
	charset                byte
	user, database, plugin string
	proof                  []byte
	// attributes name the client's library and program. They are not passed on.
	attributes string
}

const tlsRequestSize = 32

// encode takes a proof of under 251 bytes, whose length has the same form under any flags.
func (h hello) encode() []byte {
	data := binary.LittleEndian.AppendUint32(nil, h.flags)
	data = binary.LittleEndian.AppendUint32(data, h.maxPacket)
	data = append(data, h.charset)
	data = append(data, make([]byte, tlsRequestSize-len(data))...)
	data = append(data, h.user+"\x00"...)
	data = append(append(data, byte(len(h.proof))), h.proof...)
	if h.flags&withDatabase != 0 {
		data = append(data, h.database+"\x00"...)
	}
	if h.flags&pluginAuth != 0 {
		data = append(data, h.plugin+"\x00"...)
	}
	return data
}

func parseHello(payload []byte) (h hello, err error) {
	f := fields{rest: payload}
	h.flags, h.maxPacket, h.charset = f.uint32(), f.uint32(), f.take(tlsRequestSize - 8)[0]
	h.user = f.text()
	size := int(f.take(1)[0])
	if size == 0xfc && h.flags&longAuth != 0 {
		size = int(f.uint16())
	}
	h.proof = f.take(size)
	if h.flags&withDatabase != 0 {
		h.database = f.text()
	}
	h.plugin = nativePassword
	if h.flags&pluginAuth != 0 {
		h.plugin = f.text()
	}
	h.attributes = string(f.rest)
	if f.short || h.flags&protocol41 == 0 {
		return h, errMalformed
	}
	return h, nil
}

// failure is an error packet.
type failure struct {
	code           uint16
	state, message string
}

func (f *failure) Error() string { return f.message }

func (f *failure) encode() []byte {
	return append(binary.LittleEndian.AppendUint16([]byte{errorPacket}, f.code), "#"+f.state+f.message...)
}

func parseFailure(payload []byte) *failure {
	f := fields{rest: payload[1:]}
	said := &failure{code: f.uint16(), state: "HY000"}
	if bytes.HasPrefix(f.rest, []byte("#")) {
		said.state = string(f.take(6)[1:])
	}
	said.message = string(f.rest)
	return said
}
