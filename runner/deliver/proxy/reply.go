package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"hush/runner/httpcall/outbound"
	"hush/scan/mask"
)

// A reply up to this size is masked whole, and so keeps a Content-Length.
const smallReply = 32 << 10

// A maskedReply is the [http.ResponseWriter] through which everything from a
// site passes: early hints, headers, body and trailers.
type maskedReply struct {
	site   *site
	client http.ResponseWriter
	from   *http.Response
	upload *upload      // nil unless an HTTP/1 request has a body
	stream *mask.Writer // nil unless the body is masked as it passes
	live   liveWriter
	masked []string // the names of the secrets in the body
}

// prepare makes the host's reply one that can be masked, or fails. See [Request.Download].
func (r *maskedReply) prepare(reply *http.Response, download bool) error {
	r.from = reply
	if reply.StatusCode == http.StatusSwitchingProtocols {
		conn, ok := reply.Body.(io.ReadWriteCloser)
		if !ok || !strings.EqualFold(reply.Header.Get("Upgrade"), "websocket") {
			return errors.New("the host switched to a protocol that cannot be masked")
		}
		r.maskHeader(reply.Header)
		reply.Status, reply.Body = "101 Switching Protocols", newMaskedSocket(conn, r.site.matcher())
		return nil
	}
	if !outbound.HasBody(reply) {
		return nil
	}
	live := reply.ContentLength < 0 // a body of stated length was whole before it was sent
	download = download && reply.StatusCode/100 == 2
	if !download {
		if err := outbound.Decode(reply); err != nil {
			return err
		}
	}
	if reply.ContentLength < 0 || reply.ContentLength > smallReply || len(reply.Trailer) > 0 {
		r.maskHeader(reply.Trailer) // their names are announced in a header
		if download {
			r.live.owed = reply.ContentLength
		} else {
			reply.ContentLength = -1
			reply.Header.Del("Content-Length")
		}
		r.live.client = r.client
		r.stream = r.site.matcher().NewWriter(&r.live)
		r.stream.Pauses = live
		if !isFramed(reply.Header.Get("Content-Type")) {
			r.stream.Patience = math.MaxInt64 // a host may stall in the middle of a value for any time
		}
		return nil
	}
	body, err := io.ReadAll(reply.Body)
	reply.Body.Close()
	body, r.masked = r.site.matcher().Mask(body)
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	reply.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return err
}

// isFramed knows the binary streams, whose messages end in no line break and may each await an answer.
func isFramed(contentType string) bool {
	return strings.HasPrefix(contentType, "application/grpc") || strings.HasPrefix(contentType, "application/connect+") ||
		strings.HasPrefix(contentType, "application/vnd.amazon.eventstream")
}

func (r *maskedReply) maskHeader(header http.Header) {
	outbound.MaskHeader(header, r.site.secrets(), r.site.mask)
}

func (r *maskedReply) Header() http.Header { return r.client.Header() }

func (r *maskedReply) WriteHeader(status int) {
	header := r.Header()
	r.maskHeader(header)
	for name, values := range header {
		// S3 sends these in lower case, and boto3 makes keys of them as they come.
		if strings.HasPrefix(name, "X-Amz-Meta-") {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
	if header["Content-Type"] == nil && status >= http.StatusOK {
		header["Content-Type"] = nil // keeps net/http from guessing one
	}
	if r.upload != nil && !r.upload.ended.Load() && status >= http.StatusOK {
		header.Set("Connection", "close") // net/http cannot reuse a full-duplex connection with a body left on it
	}
	r.client.WriteHeader(status)
	if r.stream != nil {
		_, _ = r.live.Write(nil) // a stream's first event may be long in coming
	}
}

func (r *maskedReply) Write(data []byte) (int, error) {
	if r.stream != nil {
		return r.stream.Write(data)
	}
	return r.client.Write(data)
}

func (r *maskedReply) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, err := hijack(r.client)
	if err != nil {
		return nil, nil, err
	}
	return conn, bufio.NewReadWriter(conn.Reader, bufio.NewWriter(conn)), nil
}

// finish sends the held tail of a whole reply, and masks its trailers.
func (r *maskedReply) finish() {
	if r.stream != nil {
		r.stream.Close()
		r.masked, r.stream = r.stream.Names(), nil
		r.live.pad()
	}
	if r.from != nil && len(r.from.Trailer) > 0 {
		r.maskHeader(r.Header())
	}
}

// abandon drops the held tail of a reply that broke off: it may be the start of a value.
func (r *maskedReply) abandon() {
	if r.stream != nil {
		r.live.detach()
		r.stream.Close()
	}
}

// A liveWriter sends each write at once. The masker's idle timer writes to it too.
type liveWriter struct {
	mu     sync.Mutex
	client http.ResponseWriter
	owed   int64 // what is left of a stated length
}

func (l *liveWriter) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil {
		return 0, net.ErrClosed
	}
	n, err := l.client.Write(data)
	l.owed -= int64(n)
	if err == nil {
		err = http.NewResponseController(l.client).Flush()
	}
	return n, err
}

// pad fills a stated length with spaces, where markers were shorter than their values.
func (l *liveWriter) pad() {
	for l.owed > 0 {
		if _, err := l.Write(bytes.Repeat([]byte(" "), int(min(l.owed, smallReply)))); err != nil {
			return
		}
	}
}

func (l *liveWriter) detach() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.client = nil
}
