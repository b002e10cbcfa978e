package leader

import (
	"io"
	"strconv"
	"syscall"

	"hush/runner/sandbox/confine"
)

// Order is the command that a leader is to start.
type Order struct {
	Command
	Umask      int // -1 keeps the leader's
	Foreground bool
	Sandbox    *confine.Plan

	numbers []int // what the command calls each descriptor that is sent with the order
}

// terminal, among an order's numbers, is the session's pty.
const terminal = -1

// report is a leader's message: first whether the command started, then each change of its status.
type report struct {
	pid     int
	errno   syscall.Errno // why the command could not be executed
	failure string        // why its sandbox could not be made
	status  syscall.WaitStatus
}

func (o *Order) code(c *codec) {
	c.text(&o.Path)
	c.text(&o.Dir)
	list(c, &o.Args, c.text)
	list(c, &o.Env, c.text)
	list(c, &o.numbers, func(n *int) { number(c, n) })
	number(c, &o.Umask)
	c.flag(&o.Foreground)
	sandboxed := o.Sandbox != nil
	c.flag(&sandboxed)
	if !sandboxed {
		return
	}
	if c.decoding {
		o.Sandbox = &confine.Plan{}
	}
	c.text(&o.Sandbox.Stage)
	list(c, &o.Sandbox.Mounts, func(m *confine.Mount) {
		number(c, &m.Kind)
		c.text(&m.Path)
		c.text(&m.Content)
	})
	for _, ranges := range []*[]confine.Range{&o.Sandbox.UIDs, &o.Sandbox.GIDs} {
		list(c, ranges, func(r *confine.Range) {
			number(c, &r.First)
			number(c, &r.Count)
		})
	}
	c.flag(&o.Sandbox.SetGroups)
	c.flag(&o.Sandbox.AbstractSockets)
}

func (r *report) code(c *codec) {
	number(c, &r.pid)
	number(c, &r.errno)
	c.text(&r.failure)
	number(c, &r.status)
}

// codec writes or reads a message, whose one method lists its fields for both.
// The standard encodings are initialised too late for a leader. Both ends are
// the same program, so a whole message is a valid one.
type codec struct {
	data     []byte
	decoding bool
}

const numberSize = 12 // digits and spaces

func number[N ~int | ~uint32 | ~uintptr](c *codec, n *N) {
	if !c.decoding {
		c.data = append(c.data, (strconv.Itoa(int(*n)) + "            ")[:numberSize]...)
		return
	}
	digits := c.take(numberSize)
	for digits[len(digits)-1] == ' ' {
		digits = digits[:len(digits)-1]
	}
	parsed, _ := strconv.Atoi(digits)
	*n = N(parsed)
}

func (c *codec) take(size int) string {
	taken := string(c.data[:size])
	c.data = c.data[size:]
	return taken
}

func (c *codec) text(s *string) {
	size := len(*s)
	number(c, &size)
	if c.decoding {
		*s = c.take(size)
	} else {
		c.data = append(c.data, *s...)
	}
}

func (c *codec) flag(b *bool) {
	text := strconv.FormatBool(*b)
	c.text(&text)
	*b = text == "true"
}

func list[T any](c *codec, items *[]T, code func(*T)) {
	count := len(*items)
	number(c, &count)
	if c.decoding {
		*items = make([]T, count)
	}
	for i := range count {
		code(&(*items)[i])
	}
}

type message interface{ code(*codec) }

func send(to io.Writer, m message) error {
	var body, whole codec
	m.code(&body)
	whole.text(new(string(body.data)))
	_, err := to.Write(whole.data)
	return err
}

func receive(from io.Reader, m message) error {
	c := codec{data: make([]byte, numberSize), decoding: true}
	if _, err := io.ReadFull(from, c.data); err != nil {
		return err
	}
	var size int
	number(&c, &size)
	c.data = make([]byte, size)
	if _, err := io.ReadFull(from, c.data); err != nil {
		return err
	}
	m.code(&c)
	return nil
}
