package database

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"hush/vault/crash"
)

// relay copies for all of a stand-in's connections on one thread, with one
// buffer. A message costs a wait, a read and a write. Under Go's own poller it
// also costs a failed read and the waking of other threads.
type relay struct {
	mu sync.Mutex
	// ends is nil while there are none, and the loop is then not running.
	ends  map[int32]*end
	epoll int
}

// end is one side of a relayed connection. It is the stream under that side's
// socket, and never blocks.
type end struct {
	conn net.Conn // with TLS, if it has any
	fd   int
	peer *end
	done chan struct{}

	watched  uint32
	readable bool
	unsent   []byte
	// drained is true when nothing more will be read, and shut when nothing more will be sent.
	drained, shut bool
}

func (r *relay) join(ctx context.Context, client, server net.Conn) {
	done := make(chan struct{})
	a, b := &end{conn: client, done: done}, &end{conn: server, done: done}
	a.peer, b.peer = b, a
	err := errors.Join(a.detach(), b.detach())
	defer a.close()
	defer b.close()
	if err != nil || r.add(a, b) != nil {
		return
	}
	select {
	case <-done:
	case <-ctx.Done():
		_ = unix.Shutdown(a.fd, unix.SHUT_RDWR)
		_ = unix.Shutdown(b.fd, unix.SHUT_RDWR)
		<-done
	}
}

// detach takes the descriptor away from Go's poller, which each message would otherwise wake.
func (e *end) detach() error {
	s := socketOf(e.conn)
	defer s.Conn.Close()
	e.fd, s.stream = -1, e
	raw, err := s.Conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { e.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	return errors.Join(err, dupErr)
}

func (e *end) close() {
	_ = unix.Close(e.fd)
	e.fd = -1
}

func (r *relay) add(a, b *end) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ends := r.ends
	if ends == nil {
		if r.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
			return err
		}
		ends = map[int32]*end{}
	}
	// Being writable, each gets a first turn, for what its TLS has already read.
	if err := errors.Join(r.watch(a, unix.EPOLLOUT), r.watch(b, unix.EPOLLOUT)); err != nil {
		_, _ = r.watch(a, 0), r.watch(b, 0)
		if r.ends == nil {
			_ = unix.Close(r.epoll)
		}
		return err
	}
	if r.ends == nil {
		crash.Go(r.loop)
	}
	ends[int32(a.fd)], ends[int32(b.fd)] = a, b
	r.ends = ends
	return nil
}

// watch removes an end that waits for nothing, since epoll always reports a hang-up.
func (r *relay) watch(e *end, events uint32) error {
	op := unix.EPOLL_CTL_MOD
	switch {
	case events == e.watched:
		return nil
	case events == 0:
		op = unix.EPOLL_CTL_DEL
	case e.watched == 0:
		op = unix.EPOLL_CTL_ADD
	}
	e.watched = events
	return unix.EpollCtl(r.epoll, op, e.fd, &unix.EpollEvent{Events: events, Fd: int32(e.fd)})
}

func (r *relay) loop() {
	events, buffer := make([]unix.EpollEvent, 64), make([]byte, 64<<10)
	for running := true; running; {
		ready := r.wait(events)
		r.mu.Lock()
		for _, event := range ready {
			if e := r.ends[event.Fd]; e != nil {
				r.turn(e, event.Events, buffer)
			}
		}
		running = len(r.ends) > 0
		if !running {
			_ = unix.Close(r.epoll)
			r.ends = nil
		}
		r.mu.Unlock()
	}
}

// wait does not tell the scheduler of a short wait, and can be preempted in it.
// Told of each, the runtime's monitor thread wakes so often that it takes a sixth of the time.
func (r *relay) wait(events []unix.EpollEvent) []unix.EpollEvent {
	const shortMillis = 10
	count, _, _ := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(r.epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), shortMillis, 0, 0)
	n := int(count)
	if n == 0 {
		n, _ = unix.EpollWait(r.epoll, events, -1)
	}
	return events[:max(n, 0)] // either fails only when interrupted
}

func (r *relay) turn(e *end, events uint32, buffer []byte) {
	if len(e.unsent) > 0 {
		e.unsent = e.send(e.unsent)
	}
	e.readable = events != unix.EPOLLOUT && e.wanted()&unix.EPOLLIN != 0
	for !e.drained {
		n, err := e.conn.Read(buffer)
		if n > 0 {
			_, _ = e.peer.conn.Write(buffer[:n])
		}
		if errors.Is(err, unix.EAGAIN) {
			break
		}
		e.drained = e.drained || err != nil
	}
	e.passEOF()
	e.peer.passEOF()
	err := errors.Join(r.watch(e, e.wanted()), r.watch(e.peer, e.peer.wanted()))
	if err != nil || e.watched|e.peer.watched == 0 {
		_, _ = r.watch(e, 0), r.watch(e.peer, 0)
		delete(r.ends, int32(e.fd))
		delete(r.ends, int32(e.peer.fd))
		close(e.done)
	}
}

// wanted leaves an end unread while its peer is behind, so that little is ever held.
func (e *end) wanted() (events uint32) {
	if !e.drained && len(e.peer.unsent) == 0 {
		events |= unix.EPOLLIN
	}
	if len(e.unsent) > 0 {
		events |= unix.EPOLLOUT
	}
	return events
}

// passEOF tells this end, once it has been sent everything, that its peer has no more.
func (e *end) passEOF() {
	if !e.peer.drained || e.shut {
		return
	}
	if secured, ok := e.conn.(*tls.Conn); ok {
		_ = secured.CloseWrite() // only the first call sends anything
	}
	if len(e.unsent) == 0 {
		e.shut = true
		_ = unix.Shutdown(e.fd, unix.SHUT_WR)
	}
}

// Read asks the kernel once in a turn. TLS takes EAGAIN as temporary, and keeps its place.
func (e *end) Read(buffer []byte) (int, error) {
	if !e.readable {
		return 0, unix.EAGAIN
	}
	e.readable = false
	n, errno := transfer(unix.SYS_RECVFROM, e.fd, buffer, 0)
	switch {
	case errno != 0:
		return 0, errno
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

// Write keeps what the kernel has no room for, since TLS cannot resume a write.
func (e *end) Write(data []byte) (int, error) {
	rest := data
	if len(e.unsent) == 0 {
		rest = e.send(data)
	}
	e.unsent = append(e.unsent, rest...)
	return len(data), nil
}

// send returns what is left to send.
func (e *end) send(data []byte) []byte {
	n, errno := transfer(unix.SYS_SENDTO, e.fd, data, unix.MSG_NOSIGNAL)
	switch {
	case errno == unix.EAGAIN:
		return data
	case errno != 0: // what this end has sent can still be read
		e.peer.drained = true
	case n < len(data):
		return data[n:]
	}
	return nil
}

// transfer does not tell the scheduler, since the call cannot block.
func transfer(call uintptr, fd int, data []byte, flags uintptr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), flags, 0, 0)
	return int(n), errno
}
