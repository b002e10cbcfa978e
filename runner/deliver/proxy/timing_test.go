package proxy_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/proxy/proxytest"
	"hush/runner/httpcall/outbound"
	"hush/vault/problem"
)

func readReply(from *bufio.Reader) proxytest.Reply {
	return proxytest.Reply{Response: must(http.ReadResponse(from, nil))} //nolint:bodyclose // the connection is closed
}

// secure returns a connection to the shop, through the proxy.
func (w *world) secure() *outbound.Conn {
	conn, login := w.dial()
	ask(conn, "CONNECT", shopHost+":443", login)
	config := w.Trust()
	config.ServerName = shopHost
	secured := tls.Client(conn, config)
	return &outbound.Conn{Conn: secured, Reader: bufio.NewReader(secured)}
}

// The CONNECT, any TLS and two requests are sent without waiting for the proxy, as preload.cjs does.
func TestATunnelInPieces(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(echo))
	defer plain.Close()
	w := newWorld(t, echo, "127.0.0.1")
	_, login := w.dial()
	for seed := range uint64(6) {
		server, front := plain, w.Proxy().Host
		if seed%2 == 1 {
			server = w.Server
		}
		if seed >= 2 {
			front = delivertest.InPieces(t, seed, front)
		}
		host := delivertest.InPieces(t, seed, server.Listener.Addr().String())
		conn := must(net.Dial("tcp", front))
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%sHush-No-Reply: 1\r\n\r\n", host, login)
		if server != plain {
			config := w.Trust()
			config.ServerName = "127.0.0.1"
			conn = tls.Client(conn, config)
		}
		fmt.Fprint(conn, strings.Repeat("POST / HTTP/1.1\r\nHost: "+host+"\r\nAuthorization: "+w.standIn+"\r\nContent-Length: 0\r\n\r\n", 2))
		replies := bufio.NewReader(conn)
		for range 2 {
			if got := readReply(replies).Text(); got != marker {
				t.Errorf("seed %d: got %q", seed, got)
			}
		}
		conn.Close()
	}
}

func TestAHostThatStallsWithinAValueShowsNoneOfIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(out, "key: ", value[:len(value)-1])
		out.(http.Flusher).Flush()
		time.Sleep(2300 * time.Millisecond) // longer than the masker waits for a terminal
		fmt.Fprint(out, value[len(value)-1:])
	})
	if got := w.Open(w.request(shop)).Text(); strings.Contains(got, "FAKE") || !strings.HasSuffix(got, marker) {
		t.Errorf("got %q", got)
	}
}

func TestABodyOfStatedLengthIsMaskedTheSameWhereverItStalls(t *testing.T) {
	padding := strings.Repeat("\xff", 40_000)
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		cut := must(strconv.Atoi(r.FormValue("cut")))
		out.Header().Set("Content-Length", strconv.Itoa(len(padding+value)))
		fmt.Fprint(out, padding, value[:cut])
		out.(http.Flusher).Flush()
		time.Sleep(50 * time.Millisecond)
		fmt.Fprint(out, value[cut:])
	})
	for _, cut := range []string{"4", "30"} {
		if got := w.Open(w.request(shop + "?cut=" + cut)).Text(); got != padding+marker {
			t.Errorf("got %q", strings.TrimPrefix(got, padding))
		}
	}
}

// Python's clients read nothing until they have sent the whole body.
func TestARefusalOutlastsALargeUpload(t *testing.T) {
	w := newWorld(t, echo)
	w.Refuse(problem.New("the person said no", "ask them"))
	body := make([]byte, 32<<20)
	for host, want := range map[string]string{shopHost: "the person said no", "other.test": "Host header"} {
		conn := w.secure()
		fmt.Fprintf(conn, "PUT / HTTP/1.1\r\nHost: %s\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n", host, w.standIn, len(body))
		if _, err := conn.Write(body); err != nil {
			t.Fatal(err)
		}
		if got := readReply(conn.Reader).Text(); !strings.Contains(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestAnEarlyAnswerOutlastsALargeUpload(t *testing.T) {
	answered := make(chan struct{})
	defer close(answered)
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(out).EnableFullDuplex()
		out.Header().Set("Content-Length", "0")
		out.WriteHeader(http.StatusPreconditionFailed)
		out.(http.Flusher).Flush()
		<-answered
	})
	body, conn := make([]byte, 32<<20), w.secure()
	fmt.Fprintf(conn, "PUT / HTTP/1.1\r\nHost: %s\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n", shopHost, w.standIn, len(body))
	if _, err := conn.Write(body); err != nil {
		t.Fatal(err)
	}
	if reply := readReply(conn.Reader); reply.StatusCode != http.StatusPreconditionFailed {
		t.Errorf("got %s", reply.Status)
	}
}

func TestALostReplyIsNotTakenForARequestThatWasNotSent(t *testing.T) {
	w := newWorld(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	conn := w.secure()
	fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: %s\r\nAuthorization: %s\r\n\r\n", shopHost, w.standIn)
	if reply, _ := conn.Reader.ReadString('\n'); reply != "" {
		t.Errorf("got %q", reply)
	}
	if notes := w.Notes(); !strings.Contains(notes, "was sent to") {
		t.Errorf("got %q", notes)
	}
}

func TestS3MetadataKeepsItsLowerCase(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) { out.Header()["x-amz-meta-colour"] = []string{"red"} })
	conn := w.secure()
	fmt.Fprintf(conn, "HEAD / HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", shopHost)
	if reply, _ := io.ReadAll(conn.Reader); !strings.Contains(string(reply), "x-amz-meta-colour: red") {
		t.Errorf("got %q", reply)
	}
}

// Its retry would otherwise be done twice.
func TestARequestThatIsGivenUpWhileItWaitsIsNotSent(t *testing.T) {
	for _, rest := range []string{"Content-Length: 2\r\n\r\n{}", "Content-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"} {
		w := newWorld(t, echo)
		waiting, ended := make(chan struct{}), make(chan error, 1)
		w.Use = func(ctx context.Context, _ deliver.Use) error {
			close(waiting)
			select {
			case <-ctx.Done():
			case <-time.After(time.Minute):
			}
			ended <- ctx.Err()
			return ctx.Err()
		}
		conn := w.secure()
		fmt.Fprint(conn, "POST /refunds HTTP/1.1\r\nHost: "+shopHost+"\r\nAuthorization: "+w.standIn+"\r\n"+rest)
		<-waiting
		conn.Close()
		if <-ended == nil {
			t.Errorf("%q still waited", rest)
		}
	}
}

func TestAClientIsToldToContinueOnce(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) { _, _ = out.Write(must(io.ReadAll(r.Body))) })
	conn := w.secure()
	first := ask(conn, "PUT", "/", "Content-Length: 4\r\nExpect: 100-continue\r\n")
	fmt.Fprint(conn, "body")
	if second := readReply(conn.Reader); first.StatusCode != http.StatusContinue || second.Text() != "body" || w.Last().Header["Expect"] != nil {
		t.Errorf("got %s, then %s", first.Status, second.Status)
	}
}

func TestAWebSocketKeepsEarlyDataAndSurvivesAHalfClose(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, _ *http.Request) {
		conn, buffered, _ := http.NewResponseController(out).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		sent, _ := io.ReadAll(buffered)
		_, _ = conn.Write(append([]byte{0x81, byte(len(sent))}, sent...))
	})
	conn := w.secure()
	fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: "+shopHost+"\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nearly")
	readReply(conn.Reader)
	_ = conn.Conn.(*tls.Conn).CloseWrite()
	if got, _ := io.ReadAll(conn); string(got) != "\x81\x05early" {
		t.Errorf("got %q", got)
	}
}

func TestMailToASecretsHostIsTunnelled(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	ask(conn, "CONNECT", shopHost+":465", login)
	hostsCA := x509.NewCertPool()
	hostsCA.AddCert(w.CA)
	if err := tls.Client(conn, &tls.Config{ServerName: shopHost, RootCAs: hostsCA}).Handshake(); err != nil {
		t.Error(err)
	}
}
