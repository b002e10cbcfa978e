package proxy_test

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/httpkey"
	"hush/runner/deliver/proxy/proxytest"
	"hush/runner/httpcall/outbound"
	"hush/vault/problem"
)

func TestSwapsInBasicAuth(t *testing.T) {
	w := newWorld(t, echo)
	for _, login := range []string{"%s:", "x-access-token:%s", "ab:%s"} {
		req := w.request(shop)
		req.Header.Set("Authorization", "basic "+outbound.BasicToken(fmt.Sprintf(login, w.standIn)))
		body := w.Open(req).Text()
		if got := w.Last().Header.Get("Authorization"); got != "basic "+outbound.BasicToken(fmt.Sprintf(login, value)) || !strings.Contains(body, marker) {
			t.Errorf("%s: sent %s, got back %s", login, got, body)
		}
	}
}

func TestWhereTheValueGoes(t *testing.T) {
	w := newWorld(t, echo, shopHost+":443", "localhost", "127.0.0.1")
	for url, swapped := range map[string]bool{
		shop:                       true,
		"https://API.shop.test.":   true,
		w.At("localhost"):          true,
		w.At("127.0.0.1"):          true,
		shop + ":8443":             false,
		shop + ".other.test":       false,
		"https://other.test/path/": false,
	} {
		reply := w.Open(w.request(url))
		sent, shown := "Bearer "+w.standIn, "Bearer "+w.standIn
		if swapped {
			sent, shown = "Bearer "+value, "Bearer "+marker
		}
		if got := reply.Text(); got != shown || w.Last().Header.Get("Authorization") != sent {
			t.Errorf("%s: got %q, sent %v", url, got, w.Last().Header)
		}
		if tunnelled := reply.TLS.PeerCertificates[0].CheckSignatureFrom(w.CA) == nil; tunnelled == swapped {
			t.Errorf("%s: tunnelled is %v", url, tunnelled)
		}
	}
}

func TestABadCertificateGetsNothing(t *testing.T) {
	w := newWorld(t, echo)
	for _, host := range []string{"untrusted.shop.test", "misnamed.shop.test"} {
		if reply := w.Open(w.request("https://" + host)); reply.StatusCode != http.StatusBadGateway || !strings.Contains(reply.Text(), "certificate") {
			t.Errorf("%s: got %s", host, reply.Status)
		}
	}
	if notes := w.Notes(); len(w.Received()) != 0 || strings.Count(notes, "the request to") != 2 {
		t.Errorf("requests %v, notes %q", w.Received(), notes)
	}
}

func TestAnotherHostHeaderIsRefused(t *testing.T) {
	w := newWorld(t, echo)
	for _, host := range []string{"other.test", "files.shop.test", shopHost + ":8443"} {
		req := w.request(shop)
		req.Host = host
		if reply := w.Open(req); reply.StatusCode != http.StatusMisdirectedRequest || len(w.Received()) != 0 {
			t.Errorf("%s: got %s", host, reply.Status)
		}
	}
}

// dial returns a raw connection to the proxy, and the header line of its login.
func (w *world) dial() (*outbound.Conn, string) {
	conn := must(net.Dial("tcp", w.Proxy().Host))
	w.t.Cleanup(func() { conn.Close() })
	return &outbound.Conn{Conn: conn, Reader: bufio.NewReader(conn)}, "Proxy-Authorization: Basic " + outbound.BasicToken(w.Proxy().User.String()) + "\r\n"
}

func ask(conn *outbound.Conn, method, target, headers string) proxytest.Reply {
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", method, target, shopHost, headers)
	return readReply(conn.Reader)
}

func TestLogin(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for _, wrong := range []string{"", "Proxy-Authorization: Basic " + outbound.BasicToken("hush:FAKE") + "\r\n"} {
		if reply := ask(conn, "CONNECT", shopHost+":443", wrong); reply.StatusCode != 407 || reply.Header.Get("Proxy-Authenticate") == "" || reply.Text() == "" {
			t.Errorf("got %s", reply.Status)
		}
	}
	if reply := ask(conn, "CONNECT", shopHost+":443", login); reply.StatusCode != 200 {
		t.Errorf("after the challenge, on the same connection: %s", reply.Status)
	}
}

func TestAClientThatLeavesTLSToTheProxy(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for url, want := range map[string]string{shop + "/": marker, "https://other.test/": w.standIn} {
		if got := ask(conn, "GET", url, login+"Authorization: "+w.standIn+"\r\n").Text(); got != want || "https://"+w.Last().Host+"/" != url {
			t.Errorf("%s: got %q from %s", url, got, w.Last().Host)
		}
	}
}

func TestBadRequestsAreAnswered(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for line, want := range map[string]int{"GET /": 400, "GET ftp://other.test/": 400, "CONNECT " + shopHost: 400, "CONNECT *.shop.test:443": 400, "CONNECT blocked.test:443": 502} {
		method, target, _ := strings.Cut(line, " ")
		if reply := ask(conn, method, target, login); reply.StatusCode != want || !strings.HasPrefix(reply.Text(), "hush: ") {
			t.Errorf("%s: got %s", line, reply.Status)
		}
	}
}

func TestAClientWithOnlyHTTP2(t *testing.T) {
	w := newWorld(t, echo)
	transport := w.Client.Transport.(*http.Transport)
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP2(true)
	if reply := w.Open(w.request(shop)); reply.ProtoMajor != 2 || reply.Text() != "Bearer "+marker {
		t.Errorf("got %s %s", reply.Proto, reply.Status)
	}
}

func TestAClientThatDistrustsTheCAIsDiagnosed(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	ask(conn, "CONNECT", shopHost+":443", login)
	if tls.Client(conn, &tls.Config{ServerName: "pinned.test", RootCAs: w.Trust().RootCAs}).Handshake() == nil {
		t.Fatal("got a certificate for a name other than the tunnel's")
	}
	_, _ = io.Copy(io.Discard, conn)
	if notes := w.Notes(); !strings.Contains(notes, "--real KEY") {
		t.Errorf("got %q", notes)
	}
}

func TestManyRequestsAtOnce(t *testing.T) {
	w := newWorld(t, echo)
	var group sync.WaitGroup
	for i := range 200 {
		group.Go(func() {
			if got := w.Open(w.request(fmt.Sprintf("https://%d.shop.test", i%3))).Text(); got != "Bearer "+marker {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
	if len(w.Uses()) != 200 {
		t.Errorf("got %d uses", len(w.Uses()))
	}
}

func TestAnUploadPassesLive(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(out).EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			fmt.Fprintln(out, len(lines.Text()))
			out.(http.Flusher).Flush()
		}
	})
	body, upload := io.Pipe()
	defer upload.Close()
	go fmt.Fprintln(upload, "first")
	answers := bufio.NewScanner(w.Open(must(http.NewRequest(http.MethodPut, shop, body))).Body)
	answers.Scan()
	fmt.Fprintln(upload, strings.Repeat(".", 60_000))
	if first := answers.Text(); first != "5" || !answers.Scan() || answers.Text() != "60000" {
		t.Errorf("got %q and %q", first, answers.Text())
	}
}

func TestAConnectionIsKeptOnlyAfterAWholeUpload(t *testing.T) {
	w := newWorld(t, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	for url, want := range map[string]int{shop: http.StatusOK, "https://untrusted.shop.test": http.StatusBadGateway} {
		for _, expect := range []string{"", "100-continue", ""} {
			req := must(http.NewRequest(http.MethodPost, url, strings.NewReader("body")))
			req.Header.Set("Expect", expect)
			reply := w.Open(req)
			if body := reply.Text(); reply.StatusCode != want || reply.Close != (want != http.StatusOK && expect != "") {
				t.Errorf("%s, Expect %q: got %s %s, close %v", url, expect, reply.Status, body, reply.Close)
			}
		}
	}
}

func TestEachSecretHasItsOwnHosts(t *testing.T) {
	w := newWorld(t, echo)
	w.standIn = w.Start(httpkey.Plan, key("OTHER", "FAKEother8Hq5Vb1Xz7Rm4", "other.test"), nil)
	if got := w.Open(w.request(shop)).Text(); got != "Bearer "+w.standIn || w.Uses() != nil {
		t.Errorf("got %q, uses %v", got, w.Uses())
	}
	if got := w.Open(w.request("https://other.test")).Text(); got != "Bearer [redacted:OTHER]" {
		t.Errorf("got %q", got)
	}
}

func TestPlainHTTPIsSwappedOnlyOnLoopback(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, r.Header.Get("Authorization"), r.Header.Get("Proxy-Authorization"))
	}))
	defer plain.Close()
	address := plain.Listener.Addr().String()
	w := &world{World: proxytest.New(t, echo), t: t}
	w.Own = append(w.Own, "HTTP_PROXY="+plain.URL) // it answers for the shop
	w.standIn = w.Start(httpkey.Plan, key("KEY", value, address, shopHost), nil)
	if got := w.Open(w.request("http://" + shopHost)).Text(); got != "Bearer "+w.standIn || w.Uses() != nil {
		t.Errorf("elsewhere: got %q", got)
	}
	if got := w.Open(w.request(plain.URL)).Text(); got != "Bearer "+marker || w.Uses()[0].Place.Address != address {
		t.Errorf("got %q, uses %v", got, w.Uses())
	}
	conn, login := w.dial()
	ask(conn, "CONNECT", address, login)
	if got := ask(conn, "GET", plain.URL+"/", ""); got.StatusCode != http.StatusOK || len(w.Uses()) != 1 {
		t.Errorf("what is not an ordinary request was not tunnelled: %s", got.Status)
	}
}

func TestARequestInATunnelMayArriveInPieces(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(echo))
	defer plain.Close()
	address := plain.Listener.Addr().String()
	w := newWorld(t, echo, address)
	request := "DELETE / HTTP/1.1\r\nHost: " + address + "\r\nAuthorization: " + w.standIn + "\r\n\r\n"
	for cut := 1; cut <= len("DELETE /"); cut++ {
		conn, login := w.dial()
		ask(conn, "CONNECT", address, login)
		fmt.Fprint(conn, request[:cut])
		time.Sleep(10 * time.Millisecond) // so that the proxy reads this piece alone
		fmt.Fprint(conn, request[cut:])
		if got := readReply(conn.Reader).Text(); got != marker {
			t.Errorf("cut after %q: the server got %q", request[:cut], got)
		}
	}
}

func TestARefusalReachesTheClientAndNothingIsSent(t *testing.T) {
	w := newWorld(t, echo)
	w.Refuse(problem.New("the person said no", "ask for {}", problem.Do("--real", "KEY")))
	for accept, want := range map[string]string{"*/*": "hush: the person said no", "application/json": `"error":{"message":"hush: the person said no`} {
		req := w.request(shop)
		req.Header.Set("Accept", accept)
		reply := w.Open(req)
		if body := reply.Text(); reply.StatusCode != http.StatusForbidden || !strings.Contains(body, want) || !strings.Contains(body, "--real KEY") {
			t.Errorf("got %s %s", reply.Status, body)
		}
	}
	if len(w.Received()) != 0 {
		t.Error("the server got a request")
	}
}

func TestOnlyAPlainGetOrHeadIsReading(t *testing.T) {
	w := newWorld(t, echo)
	for _, test := range []struct {
		method, query, header, body string
		reading                     bool
	}{
		{method: "GET", query: "payment_method=card", reading: true},
		{method: "HEAD", reading: true},
		{method: "POST"},
		{method: "get"},
		{method: "GET", body: "a=1"},
		{method: "GET", header: "Upgrade"},
		{method: "GET", header: "X-HTTP-Method-Override"},
		{method: "GET", header: "X_Method_Override"},
		{method: "GET", query: "a=1&%5Fmethod=DELETE"},
		{method: "GET", query: "$httpMethod=POST"},
	} {
		req := must(http.NewRequest(test.method, shop+"/v1/items?"+test.query, strings.NewReader(test.body)))
		req.Header = http.Header{"Authorization": {w.standIn}, cmp.Or(test.header, "Accept"): {"websocket"}, "Connection": {"Upgrade"}}
		w.Open(req)
		use := w.Uses()[len(w.Uses())-1]
		if use.Place != (deliver.Place{Address: shopHost, Reading: test.reading}) || use.Request != test.method+" /v1/items" {
			t.Errorf("%+v: got %+v", test, use)
		}
	}
}

func TestNothingOutlivesTheRun(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		out.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	streams := []proxytest.Reply{w.Open(w.request(shop)), w.Open(w.request("https://other.test"))}
	if notes := w.Notes(); notes != "" {
		t.Error(notes)
	}
	for _, stream := range streams {
		if _, err := io.ReadAll(stream.Body); err == nil {
			t.Errorf("%s ended as if it were whole", stream.Request.URL)
		}
	}
}

func TestLoopbackGoesDirectUnlessItIsBound(t *testing.T) {
	for host, proxied := range map[string]bool{shopHost: false, "localhost": true, "localhost:8443": true, "::1": true, "[::1]:8443": true, "*.localhost": true} {
		if got := newWorld(t, echo, host).Getenv("no_proxy"); (got == "") != proxied {
			t.Errorf("%s: no_proxy is %q", host, got)
		}
	}
}

func TestALoopbackHostThatWasBypassedIsHintedAt(t *testing.T) {
	bypassed, used, remote := newWorldFor(t, "ruby", echo), newWorldFor(t, "ruby", echo), newWorldFor(t, "ruby", echo, shopHost)
	used.Open(used.request(used.At("localhost")))
	for w, want := range map[*world]bool{bypassed: true, used: false, remote: false} {
		if w.Notes() != "" || strings.Contains(fmt.Sprint(w.Hints()), "skip the proxy") != want {
			t.Errorf("got %v, want a hint: %v", w.Hints(), want)
		}
	}
}

func TestCertificatesSuitStrictClientsAndKeepTheirRoots(t *testing.T) {
	w := newWorld(t, echo)
	chain := w.Open(w.request(shop)).TLS.VerifiedChains[0]
	leaf, root := chain[0], chain[1]
	if len(root.SubjectKeyId) == 0 || !bytes.Equal(leaf.AuthorityKeyId, root.SubjectKeyId) || root.KeyUsage&x509.KeyUsageCertSign == 0 {
		t.Error("a certificate lacks what a strict verifier needs")
	}
	system, own := outbound.Certificates(w.Own)
	bundle := must(os.ReadFile(w.Getenv("SSL_CERT_FILE")))
	if !bytes.Contains(bundle, system) || !bytes.Contains(bundle, own) || bytes.Contains(bundle, []byte("PRIVATE")) || strings.Contains(fmt.Sprint(w.Env()), value) {
		t.Error("the bundle or the environment is wrong")
	}
}

func TestNodeIsToldOfAnIPv6HostWhole(t *testing.T) {
	w := newWorld(t, echo, "2001:db8::1")
	preload := must(os.ReadFile(filepath.Join(must(w.Dir()), "preload.cjs")))
	if !bytes.Contains(preload, []byte(`routes.push(["2001:db8::1", ""])`)) {
		t.Errorf("the routes end in %s", preload[len(preload)-60:])
	}
}

func TestAClosedPortIsNotAnsweredFor(t *testing.T) {
	w := newWorld(t, echo)
	if reply, err := w.Client.Get("http://127.0.0.1:" + delivertest.FreePort(t)); err == nil {
		reply.Body.Close()
		t.Errorf("got %s", reply.Status)
	}
}
