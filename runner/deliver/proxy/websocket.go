package proxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
)

// The frame layout of RFC 6455, section 5.2.
const (
	finalBit     = 0x80
	reservedBits = 0x70
	opcodeBits   = 0x0f
	controlBit   = 0x08
	maskedBit    = 0x80
	maxShort     = 125 // the largest length that fits the second byte, and of a control frame
	length16     = 126
	length64     = 127

	maxMessage = 64 << 20
)

var errUnmaskable = errors.New("the host sent a WebSocket frame that cannot be masked")

// A maskedSocket masks the messages that are read from a WebSocket server.
// Masking changes lengths, so each is gathered, masked and framed again.
type maskedSocket struct {
	io.WriteCloser
	host    *bufio.Reader
	matcher *mask.Matcher
	opcode  byte         // of the message being gathered
	message bytes.Buffer // its fragments so far
	ready   bytes.Buffer // masked frames
}

func newMaskedSocket(conn io.ReadWriteCloser, matcher *mask.Matcher) *maskedSocket {
	return &maskedSocket{WriteCloser: conn, host: bufio.NewReader(conn), matcher: matcher}
}

func (s *maskedSocket) Read(p []byte) (int, error) {
	for s.ready.Len() == 0 {
		if err := s.readFrame(); err != nil {
			return 0, err
		}
	}
	return s.ready.Read(p)
}

func (s *maskedSocket) CloseWrite() error { return outbound.CloseWrite(s.WriteCloser) }

func (s *maskedSocket) readFrame() error {
	first, length, err := s.readHead()
	if err != nil {
		return err
	}
	opcode, payload := first&opcodeBits, &s.message
	if opcode&controlBit != 0 { // may come between a message's fragments
		payload = new(bytes.Buffer)
	} else if opcode != 0 {
		s.opcode = opcode
	}
	if length > uint64(maxMessage-payload.Len()) {
		return errUnmaskable
	}
	if _, err := io.CopyN(payload, s.host, int64(length)); err != nil || first&finalBit == 0 {
		return err
	}
	masked, _ := s.matcher.Mask(payload.Bytes())
	if opcode&controlBit != 0 {
		s.writeFrame(opcode, masked[:min(len(masked), maxShort)])
	} else {
		s.writeFrame(s.opcode, masked)
	}
	payload.Reset()
	return nil
}

func (s *maskedSocket) readHead() (first byte, length uint64, err error) {
	var head [2]byte
	if _, err := io.ReadFull(s.host, head[:]); err != nil {
		return 0, 0, err
	}
	if head[0]&reservedBits != 0 || head[1]&maskedBit != 0 {
		return 0, 0, errUnmaskable
	}
	switch length = uint64(head[1]); length {
	case length16:
		var short uint16
		err = binary.Read(s.host, binary.BigEndian, &short)
		length = uint64(short)
	case length64:
		err = binary.Read(s.host, binary.BigEndian, &length)
	}
	return head[0], length, err
}

func (s *maskedSocket) writeFrame(opcode byte, payload []byte) {
	head := []byte{finalBit | opcode}
	switch length := len(payload); {
	case length <= maxShort:
		head = append(head, byte(length))
	case length <= math.MaxUint16:
		head = binary.BigEndian.AppendUint16(append(head, length16), uint16(length))
	default:
		head = binary.BigEndian.AppendUint64(append(head, length64), uint64(length))
	}
	s.ready.Write(head)
	s.ready.Write(payload)
}
