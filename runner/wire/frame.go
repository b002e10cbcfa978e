// Package wire is the window's socket: where it is, and the frames that cross it.
// None of them is an answer to a card, and none holds a secret.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// Kind is the first byte of a frame. Four of length follow, and that many of payload.
type Kind byte

// From the caller.
const (
	hello   Kind = 'H' // the version; always first
	Request Kind = 'R'
	Query   Kind = 'Y' // a name and a line break, then the question
	File    Kind = 'F' // a descriptor's number, with the open file; after Starting
	Go      Kind = 'G' // after Starting; may carry type-ahead
	Control Kind = 'C'
	Closed  Kind = 'X' // the kind of an output that can no longer be written
	Exited  Kind = 'E' // after Launch
	// Stop ends the request. The window sends it too, after Launch.
	Stop Kind = 'K'
)

// From the window.
const (
	Waiting  Kind = 'w'
	Notice   Kind = 'n'
	Starting Kind = 's'
	Launch   Kind = 'l' // a command for the caller to run
	Started  Kind = 'b' // the window has started the command, and takes controls for it
	Stdout   Kind = 'o'
	Stderr   Kind = 'e'
	Screen   Kind = 't'
	Event    Kind = 'v'
	Probe    Kind = 'p' // means nothing, but fails if the caller has gone
	Done     Kind = 'd'
)

const (
	headerSize = 5
	// MaxFrame holds the largest HTTP body as base64.
	MaxFrame = 128 << 20
)

// Conn is one end of a connection. One goroutine reads; any may write.
type Conn struct {
	*net.UnixConn
	payload bytes.Buffer
	file    *os.File // the descriptor that came with the last frame
	writing sync.Mutex
	broken  error // nothing may follow a frame that was cut short
}

// ReadFrame returns the next frame. The payload holds until the next call.
func (c *Conn) ReadFrame() (Kind, []byte, error) {
	var header [headerSize]byte
	control := make([]byte, syscall.CmsgSpace(4))
	n, controlSize, _, _, err := c.ReadMsgUnix(header[:], control)
	if err != nil {
		return 0, nil, err
	}
	c.receiveFile(control[:controlSize])
	return readFrame(io.MultiReader(bytes.NewReader(header[:n]), c.UnixConn), &c.payload)
}

// readFrame grows payload only as bytes arrive, so a length alone costs nothing.
func readFrame(r io.Reader, payload *bytes.Buffer) (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxFrame {
		return 0, nil, errors.New("a message on hush's socket is too large")
	}
	payload.Reset()
	_, err := io.CopyN(payload, r, int64(size))
	return Kind(header[0]), payload.Bytes(), err
}

func (c *Conn) receiveFile(control []byte) {
	c.DropFile()
	messages, _ := syscall.ParseSocketControlMessage(control)
	for _, message := range messages {
		descriptors, _ := syscall.ParseUnixRights(&message)
		for _, descriptor := range descriptors {
			c.DropFile()
			c.file = os.NewFile(uintptr(descriptor), "caller's")
		}
	}
}

// TakeFile returns the open file that came with the last frame, if one did.
func (c *Conn) TakeFile() *os.File {
	file := c.file
	c.file = nil
	return file
}

// DropFile closes a file that nobody took. The reading goroutine calls it when it is done.
func (c *Conn) DropFile() { _ = c.TakeFile().Close() } // a nil file only gives an error

// WriteFrame sends one frame.
func (c *Conn) WriteFrame(k Kind, payload []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.broken != nil {
		return c.broken
	}
	frame := net.Buffers{headerOf(k, len(payload)), payload}
	written, err := frame.WriteTo(c.UnixConn)
	if written > 0 {
		c.broken = err
	}
	return err
}

// WriteFile sends a small frame together with an open file.
func (c *Conn) WriteFile(k Kind, payload []byte, file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	var writeErr error
	err = raw.Control(func(descriptor uintptr) {
		_, _, writeErr = c.WriteMsgUnix(append(headerOf(k, len(payload)), payload...), syscall.UnixRights(int(descriptor)), nil)
	})
	return errors.Join(err, writeErr)
}

func headerOf(k Kind, size int) []byte {
	return binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(size))
}

// Send writes a frame that holds a message as JSON.
func Send[T any](c *Conn, k Kind, message T) error {
	payload, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return c.WriteFrame(k, payload)
}

// Decode reads what [Send] wrote.
func Decode[T any](payload []byte) (message T, err error) {
	err = json.Unmarshal(payload, &message)
	return message, err
}
