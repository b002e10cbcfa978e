package queue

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

	"hush/runner"
)

// A frame is one byte of kind, four of length, and that many of payload.
type kind byte

// From the caller. None of them is an answer.
const (
	kindRequest kind = 'R' // a runner.Request
	kindStatus  kind = 'Q'
	kindGo      kind = 'G' // after kindStarting; may carry the caller's stdin, or else its type-ahead
	kindControl kind = 'C' // a proc.Control
	kindClosed  kind = 'X' // the kind of an output that can no longer be written
	kindStop    kind = 'K'
)

// From the window.
const (
	kindWaiting   kind = 'w'
	kindNotice    kind = 'n'
	kindStarting  kind = 's'
	kindStdout    kind = 'o'
	kindStderr    kind = 'e'
	kindScreen    kind = 't'
	kindEvent     kind = 'v'
	kindUnswapped kind = 'u'
	kindProbe     kind = 'p' // means nothing, but fails if the caller has gone
	kindDone      kind = 'd' // a done, or for kindStatus a Status
)

const (
	headerSize = 5
	// maxFrame holds the largest HTTP body as base64.
	maxFrame = 128 << 20
)

type done struct {
	Result  runner.Result   `json:"result"`
	Failure *runner.Failure `json:"failure,omitempty"`
}

// link is one end of a connection. One goroutine reads; any may write.
type link struct {
	conn    *net.UnixConn
	payload bytes.Buffer
	file    *os.File // the descriptor that came with the last frame
	writing sync.Mutex
	broken  error // nothing may follow a frame that was cut short
}

// read returns the next frame. The payload holds until the next call.
func (l *link) read() (kind, []byte, error) {
	var header [headerSize]byte
	control := make([]byte, syscall.CmsgSpace(4))
	n, controlSize, _, _, err := l.conn.ReadMsgUnix(header[:], control)
	if err != nil {
		return 0, nil, err
	}
	l.takeFile(control[:controlSize])
	return readFrame(io.MultiReader(bytes.NewReader(header[:n]), l.conn), &l.payload)
}

// readFrame grows payload only as bytes arrive, so a length alone costs nothing.
func readFrame(r io.Reader, payload *bytes.Buffer) (kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > maxFrame {
		return 0, nil, errors.New("a message on hush's socket is too large")
	}
	payload.Reset()
	_, err := io.CopyN(payload, r, int64(size))
	return kind(header[0]), payload.Bytes(), err
}

func (l *link) takeFile(control []byte) {
	l.dropFile()
	messages, _ := syscall.ParseSocketControlMessage(control)
	for _, message := range messages {
		descriptors, _ := syscall.ParseUnixRights(&message)
		for _, descriptor := range descriptors {
			l.dropFile()
			l.file = os.NewFile(uintptr(descriptor), "stdin")
		}
	}
}

func (l *link) dropFile() {
	if l.file != nil {
		_ = l.file.Close()
		l.file = nil
	}
}

func (l *link) write(k kind, payload []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.broken != nil {
		return l.broken
	}
	frame := net.Buffers{headerOf(k, len(payload)), payload}
	written, err := frame.WriteTo(l.conn)
	if written > 0 {
		l.broken = err
	}
	return err
}

// writeFile sends an empty frame together with an open file.
func (l *link) writeFile(k kind, file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	var writeErr error
	err = raw.Control(func(descriptor uintptr) {
		_, _, writeErr = l.conn.WriteMsgUnix(headerOf(k, 0), syscall.UnixRights(int(descriptor)), nil)
	})
	return errors.Join(err, writeErr)
}

func headerOf(k kind, size int) []byte {
	return binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(size))
}

func send[T any](l *link, k kind, message T) error {
	payload, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return l.write(k, payload)
}

func decode[T any](payload []byte) (message T, err error) {
	err = json.Unmarshal(payload, &message)
	return message, err
}
