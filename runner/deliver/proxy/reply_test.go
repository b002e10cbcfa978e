package proxy_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestEveryPartOfAReplyIsMasked(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Link", value)
		out.WriteHeader(http.StatusEarlyHints)
		out.Header().Set("X-"+value, "1")
		out.Header().Set("Trailer", "X-Announced, Y-"+value)
		out.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(out, "bad key ", value)
		out.Header().Set("X-Announced", value)
		out.Header().Set("Y-"+value, "1")
	})
	var early string
	req := w.request(shop)
	reply := w.Open(req.WithContext(httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
			early = header.Get("Link")
			return nil
		},
	})))
	body := reply.Text()
	if all := fmt.Sprint(reply.Header, reply.Trailer); body != "bad key "+marker || early != marker || reply.Header.Get("Link") != marker ||
		reply.Trailer.Get("X-Announced") != marker || strings.Contains(strings.ToLower(all), "fake") || reply.StatusCode != 401 {
		t.Errorf("got %q, early %q, %s", body, early, all)
	}
}

// shownAtPause is the start of a word, which the masker passes on if the host stalls just there.
var shownAtPause = regexp.MustCompile(` [a-z_]{1,7}\[`)

func TestBodiesOfAnySizeAndEncoding(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		body := strings.Repeat("\x00\xff "+value+"\n", must(strconv.Atoi(r.FormValue("lines"))))
		if r.FormValue("gzip") == "" {
			out.Header().Set("Content-Length", strconv.Itoa(len(body)))
			fmt.Fprint(out, body)
			return
		}
		out.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(out)
		fmt.Fprint(compressed, body)
		compressed.Close()
	})
	for _, lines := range []int{0, 1, 50_000} {
		for _, compressed := range []string{"", "yes"} {
			req := w.request(fmt.Sprintf("%s?lines=%d&gzip=%s", shop, lines, compressed))
			req.Header.Set("Accept-Encoding", "br, gzip, zstd")
			reply := w.Open(req)
			if got := shownAtPause.ReplaceAllString(reply.Text(), " ["); got != strings.Repeat("\x00\xff "+marker+"\n", lines) || reply.Header["Content-Encoding"] != nil {
				t.Errorf("%s: got %d bytes, %v", req.URL, len(got), reply.Header)
			}
		}
	}
	if asked := w.Last().Header.Get("Accept-Encoding"); asked != "gzip" {
		t.Errorf("asked for %q", asked)
	}
	head := w.request(shop + "?lines=50000")
	head.Method = http.MethodHead
	if got := w.Open(head).ContentLength; got != 50_000*int64(len(value)+4) {
		t.Errorf("HEAD gave length %d", got)
	}
}

func TestWhatCannotBeMaskedIsWithheld(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Encoding", "br")
		fmt.Fprint(out, "opaque")
	})
	if reply := w.Open(w.request(shop)); reply.StatusCode != http.StatusBadGateway || strings.Contains(reply.Text(), "opaque") {
		t.Errorf("got %s", reply.Status)
	}
	req := w.request(shop)
	req.Header.Set("Connection", "Upgrade")
	req.Header.Set("Upgrade", "SPDY/3.1")
	if reply := w.Open(req); reply.StatusCode != http.StatusNotImplemented || len(w.Received()) != 1 {
		t.Errorf("got %s", reply.Status)
	}
}

func TestEventsPassLive(t *testing.T) {
	for _, encoding := range []string{"identity", "gzip"} {
		pieces := make(chan string)
		w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Type", "text/event-stream")
			out.Header().Set("Content-Encoding", encoding)
			body, flush := io.Writer(out), func() error { return nil }
			if encoding == "gzip" {
				compressed := gzip.NewWriter(out)
				body, flush = compressed, compressed.Flush
			}
			for piece, open := "", true; open; piece, open = <-pieces {
				fmt.Fprint(body, piece)
				_ = flush()
				out.(http.Flusher).Flush()
			}
		})
		events := bufio.NewReader(w.Open(w.request(shop)).Body)
		pieces <- "data: {}\n"
		first, _ := events.ReadString('\n')
		pieces <- "data: {" + value[:20]
		time.Sleep(50 * time.Millisecond) // long enough for the masker to show what it can
		pieces <- value[20:] + "}\n"
		second, _ := events.ReadString('\n')
		close(pieces)
		if first != "data: {}\n" || !strings.HasSuffix(second, marker+"}\n") || strings.Contains(second, "q7Zr") {
			t.Errorf("%s: got %q and %q", encoding, first, second)
		}
	}
}

func TestABrokenReplyLeavesNoFragment(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(out, "key: ", value[8:22])
		out.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	if body, err := io.ReadAll(w.Open(w.request(shop)).Body); err == nil || strings.Contains(string(body), value[8:16]) {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestWebSocketMessagesAreMasked(t *testing.T) {
	medium, large := strings.Repeat(".", 300-len(marker)), strings.Repeat(".", 70_000-len(marker))
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		conn, buffered, _ := http.NewResponseController(out).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 "+value+"\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nX-Echo: "+value+"\r\n\r\n")
		if line, _ := buffered.ReadString('\n'); line != "go\n" {
			return
		}
		fmt.Fprint(conn, "\x01\x0a"+value[:10], "\x89\x28"+value, "\x80\x1e"+value[10:]) // a ping between two fragments
		fmt.Fprint(conn, "\x82\x7e\x01\x46"+medium+value, "\x81\x7f\x00\x00\x00\x00\x00\x01\x11\x8a"+large+value)
		fmt.Fprint(conn, "\xc1\x0acompressed")
	})
	req := w.request(shop)
	req.Header.Set("Connection", "Upgrade")
	req.Header.Set("Upgrade", "websocket")
	req.Header.Set("Sec-WebSocket-Extensions", "permessage-deflate")
	reply := w.Open(req)
	if sent := w.Last().Header; reply.Status != "101 Switching Protocols" || reply.Header.Get("X-Echo") != marker ||
		sent.Get("Authorization") != "Bearer "+value || sent.Get("Sec-WebSocket-Extensions") != "" {
		t.Fatalf("got %s %v; sent %v", reply.Status, reply.Header, sent)
	}
	fmt.Fprint(reply.Body.(io.Writer), "go\n")
	want := "\x89\x0e" + marker + "\x81\x0e" + marker + "\x82\x7e\x01\x2c" + medium + marker + "\x81\x7f\x00\x00\x00\x00\x00\x01\x11\x70" + large + marker
	if got := reply.Text(); got != want {
		t.Errorf("got %d bytes, want %d: %.80q", len(got), len(want), got)
	}
}
