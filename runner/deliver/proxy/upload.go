package proxy

import (
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// uploadPause is how long a client that has its answer may pause before it counts as having stopped sending.
const uploadPause = time.Second

// discardBody reads an upload that will not be sent. Many clients read no answer
// until they have sent it all, and would see only a broken connection.
func discardBody(w http.ResponseWriter, req *http.Request) {
	if req.ProtoMajor != 1 || req.ContentLength == 0 || req.Header.Get("Expect") != "" {
		return
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(discardTimeout))
	_, _ = io.Copy(io.Discard, req.Body)
}

// An upload is a request's body, which knows whether it was read to its end.
type upload struct {
	io.ReadCloser
	ended, discarded atomic.Bool
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	if u.discarded.Load() { // the host must not get a body with a gap in it
		return 0, http.ErrBodyReadAfterClose
	}
	if err == io.EOF {
		u.ended.Store(true)
	}
	return n, err
}

// Close is left to the server, so that the rest can still be discarded.
func (*upload) Close() error { return nil }

// discardRest is [discardBody] for an upload that the host has answered early.
func (u *upload) discardRest(w http.ResponseWriter) {
	if u.ended.Load() {
		return
	}
	u.discarded.Store(true)
	client, began := http.NewResponseController(w), time.Now()
	for err := client.Flush(); err == nil && time.Since(began) < discardTimeout; {
		_ = client.SetReadDeadline(time.Now().Add(uploadPause))
		_, err = io.CopyN(io.Discard, u.ReadCloser, smallReply)
	}
}
