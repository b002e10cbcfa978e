package proxy

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"hush/runner/httpcall/outbound"
)

func TestSwapsInHeadersOnly(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) { _, _ = io.Copy(out, r.Body) })
	if got := w.Unswapped(); !slices.Equal(got, []string{"KEY"}) {
		t.Errorf("before: %v", got)
	}
	path := "/a%2Fb/" + w.standIn + "?key=" + w.standIn + ";x"
	req := must(http.NewRequest(http.MethodPost, shop+path, strings.NewReader(w.standIn)))
	req.Header.Set("X-Api-Key", w.standIn)
	req.Header.Set("X-Forwarded-For", "client")
	if body := w.open(req).text(); body != w.standIn {
		t.Errorf("the body arrived as %q", body)
	}
	got := w.last()
	if got.Header.Get("X-Api-Key") != value || got.RequestURI != path || got.Header["Proxy-Authorization"] != nil || got.Header.Get("X-Forwarded-For") != "client" {
		t.Errorf("got %s %v", got.RequestURI, got.Header)
	}
	if want := []Swap{{shopHost, "POST", "/a/b/" + marker, "KEY"}}; !slices.Equal(w.swaps, want) || w.Unswapped() != nil {
		t.Errorf("swaps %v, unswapped %v", w.swaps, w.Unswapped())
	}
}

func TestSwapsInBasicAuth(t *testing.T) {
	w := newWorld(t, echo)
	for _, login := range []string{"%s:", "x-access-token:%s", "ab:%s"} {
		req := w.request(shop)
		req.Header.Set("Authorization", "basic "+outbound.BasicToken(fmt.Sprintf(login, w.standIn)))
		body := w.open(req).text()
		if got := w.last().Header.Get("Authorization"); got != "basic "+outbound.BasicToken(fmt.Sprintf(login, value)) || !strings.Contains(body, marker) {
			t.Errorf("%s: sent %s, got back %s", login, got, body)
		}
	}
}

func TestWhereTheValueGoes(t *testing.T) {
	w := newWorld(t, echo, shopHost+":443", "localhost", "127.0.0.1")
	for url, swapped := range map[string]bool{
		shop:                       true,
		"https://API.shop.test.":   true,
		w.at("localhost"):          true,
		w.at("127.0.0.1"):          true,
		shop + ":8443":             false,
		shop + ".other.test":       false,
		"https://other.test/path/": false,
	} {
		reply := w.open(w.request(url))
		sent, shown := "Bearer "+w.standIn, "Bearer "+w.standIn
		if swapped {
			sent, shown = "Bearer "+value, "Bearer "+marker
		}
		if got := reply.text(); got != shown || w.last().Header.Get("Authorization") != sent {
			t.Errorf("%s: got %q, sent %v", url, got, w.last().Header)
		}
		if tunnelled := reply.TLS.PeerCertificates[0].CheckSignatureFrom(w.ca.root) == nil; tunnelled == swapped {
			t.Errorf("%s: tunnelled is %v", url, tunnelled)
		}
	}
}

func TestEachSecretHasItsOwnHosts(t *testing.T) {
	w := newWorld(t, echo)
	both := must(Start(Config{
		Secrets: []Secret{{"KEY", value, []string{"localhost"}}, {"OTHER", "FAKEother8Hq5Vb1Xz7Rm4", []string{"other.test"}}},
		Env:     []string{"SSL_CERT_FILE=" + writeFile(t, "ca.pem", string(w.ca.pem()))},
	}))
	w.Close()
	w.Proxy, w.standIn = both, both.StandIns()[1].Value
	w.client.Transport = &http.Transport{Proxy: http.ProxyURL(w.url()), TLSClientConfig: w.trust()}
	if got := w.open(w.request(w.at("localhost"))).text(); got != "Bearer "+w.standIn || len(both.Unswapped()) != 2 {
		t.Errorf("got %q, unswapped %v", got, both.Unswapped())
	}
}

func TestABadCertificateGetsNothing(t *testing.T) {
	w := newWorld(t, echo)
	for _, host := range []string{"untrusted.shop.test", "misnamed.shop.test"} {
		if reply := w.open(w.request("https://" + host)); reply.StatusCode != http.StatusBadGateway || !strings.Contains(reply.text(), "certificate") {
			t.Errorf("%s: got %s", host, reply.Status)
		}
	}
	if len(w.received()) != 0 || w.swaps != nil || len(w.Unswapped()) != 1 || len(w.Problems()) != 2 {
		t.Errorf("requests %v, swaps %v, problems %q", w.received(), w.swaps, w.Problems())
	}
}

func TestAnotherHostHeaderIsRefused(t *testing.T) {
	w := newWorld(t, echo)
	for _, host := range []string{"other.test", "files.shop.test", shopHost + ":8443"} {
		req := w.request(shop)
		req.Host = host
		if reply := w.open(req); reply.StatusCode != http.StatusMisdirectedRequest || len(w.received()) != 0 {
			t.Errorf("%s: got %s", host, reply.Status)
		}
	}
}

// dial returns a raw connection to the proxy, and the header line of its login.
func (w *world) dial() (*outbound.Conn, string) {
	conn := must(net.Dial("tcp", w.url().Host))
	w.t.Cleanup(func() { conn.Close() })
	return &outbound.Conn{Conn: conn, Reader: bufio.NewReader(conn)}, "Proxy-Authorization: Basic " + outbound.BasicToken(w.url().User.String()) + "\r\n"
}

func ask(conn *outbound.Conn, method, target, headers string) reply {
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", method, target, shopHost, headers)
	return reply{must(http.ReadResponse(conn.Reader, nil))} //nolint:bodyclose // the connection is closed
}

func TestLogin(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for _, wrong := range []string{"", "Proxy-Authorization: Basic " + outbound.BasicToken("hush:FAKE") + "\r\n"} {
		if reply := ask(conn, "CONNECT", shopHost+":443", wrong); reply.StatusCode != 407 || reply.Header.Get("Proxy-Authenticate") == "" || reply.text() == "" {
			t.Errorf("got %s", reply.Status)
		}
	}
	if reply := ask(conn, "CONNECT", shopHost+":443", login); reply.StatusCode != 200 {
		t.Errorf("after the challenge, on the same connection: %s", reply.Status)
	}
}

func TestNothingIsSwappedWithoutTLS(t *testing.T) {
	w := newWorld(t, echo, "127.0.0.1")
	plain := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, r.Header.Get("Authorization"), r.Header.Get("Proxy-Authorization"))
	}))
	defer plain.Close()
	if got := w.open(w.request(plain.URL)).text(); got != "Bearer "+w.standIn {
		t.Errorf("got %q", got)
	}
	conn, login := w.dial()
	ask(conn, "CONNECT", plain.Listener.Addr().String(), login)
	if got := ask(conn, "GET", "/", "Authorization: "+w.standIn+"\r\n").text(); got != w.standIn || len(w.Unswapped()) != 1 {
		t.Errorf("in a tunnel: got %q", got)
	}
}

func TestAClientThatLeavesTLSToTheProxy(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for url, want := range map[string]string{shop + "/": marker, "https://other.test/": w.standIn} {
		if got := ask(conn, "GET", url, login+"Authorization: "+w.standIn+"\r\n").text(); got != want || "https://"+w.last().Host+"/" != url {
			t.Errorf("%s: got %q from %s", url, got, w.last().Host)
		}
	}
}

func TestBadRequestsAreAnswered(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	for line, want := range map[string]int{"GET /": 400, "GET ftp://other.test/": 400, "CONNECT " + shopHost: 400, "CONNECT *.shop.test:443": 400, "CONNECT blocked.test:443": 502} {
		method, target, _ := strings.Cut(line, " ")
		if reply := ask(conn, method, target, login); reply.StatusCode != want || !strings.HasPrefix(reply.text(), "hush: ") {
			t.Errorf("%s: got %s", line, reply.Status)
		}
	}
}

func TestAClientWithOnlyHTTP2(t *testing.T) {
	w := newWorld(t, echo)
	transport := w.client.Transport.(*http.Transport)
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP2(true)
	if reply := w.open(w.request(shop)); reply.ProtoMajor != 2 || reply.text() != "Bearer "+marker {
		t.Errorf("got %s %s", reply.Proto, reply.Status)
	}
}

func TestAClientThatDistrustsTheCAIsDiagnosed(t *testing.T) {
	w := newWorld(t, echo)
	conn, login := w.dial()
	ask(conn, "CONNECT", shopHost+":443", login)
	if tls.Client(conn, &tls.Config{ServerName: "pinned.test", RootCAs: w.trust().RootCAs}).Handshake() == nil {
		t.Fatal("got a certificate for a name other than the tunnel's")
	}
	_, _ = io.Copy(io.Discard, conn)
	if problems := w.Problems(); len(problems) != 1 || !strings.Contains(problems[0], "CA variables") {
		t.Errorf("got %q", problems)
	}
}

func TestManyRequestsAtOnce(t *testing.T) {
	w := newWorld(t, echo)
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if got := w.open(w.request(fmt.Sprintf("https://%d.shop.test", i%3))).text(); got != "Bearer "+marker || w.Unswapped() != nil {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
	if len(w.swaps) != 20 {
		t.Errorf("got %d swaps", len(w.swaps))
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		out.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if bundle := string(must(os.ReadFile(w.variable("SSL_CERT_FILE")))); strings.Contains(bundle, "PRIVATE") ||
		!strings.Contains(bundle, string(w.ca.pem())) || strings.Contains(strings.Join(w.Env(), ""), value) {
		t.Error("the bundle or the environment is wrong")
	}
	streams := []reply{w.open(w.request(shop)), w.open(w.request("https://other.test"))}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	for _, stream := range streams {
		if _, err := io.ReadAll(stream.Body); err == nil {
			t.Errorf("%s ended as if it were whole", stream.Request.URL)
		}
	}
	if _, err := w.listener.Accept(); err == nil {
		t.Error("the port is open")
	}
	if _, err := os.Stat(w.dir); !os.IsNotExist(err) {
		t.Errorf("the CA files: %v", err)
	}
}

func TestLoopbackGoesDirectUnlessItIsBound(t *testing.T) {
	for host, proxied := range map[string]bool{shopHost: false, "localhost": true, "localhost:8443": true, "::1": true, "[::1]:8443": true, "*.localhost": true} {
		w := &world{Proxy: must(Start(Config{Secrets: []Secret{{"KEY", value, []string{host}}}}))}
		if got := w.variable("no_proxy"); (got == "") != proxied {
			t.Errorf("%s: no_proxy is %q", host, got)
		}
		w.Close()
	}
}

func TestAnUploadPassesLive(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r *http.Request) {
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			fmt.Fprintln(out, len(lines.Text()))
			out.(http.Flusher).Flush()
		}
	})
	body, upload := io.Pipe()
	defer upload.Close()
	go fmt.Fprintln(upload, "first")
	answers := bufio.NewScanner(w.open(must(http.NewRequest(http.MethodPut, shop, body))).Body)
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
			reply := w.open(req)
			if body := reply.text(); reply.StatusCode != want || reply.Close == (want == http.StatusOK) {
				t.Errorf("%s, Expect %q: got %s %s, close %v", url, expect, reply.Status, body, reply.Close)
			}
		}
	}
}

func TestCertificatesSuitStrictClientsAndKeepTheirRoots(t *testing.T) {
	w, other := newWorld(t, echo), newWorld(t, echo)
	root, leaf := w.authority.root, w.open(w.request(shop)).TLS.PeerCertificates[0]
	if len(root.SubjectKeyId) == 0 || !bytes.Equal(leaf.AuthorityKeyId, root.SubjectKeyId) || root.KeyUsage&x509.KeyUsageCertSign == 0 {
		t.Error("a certificate lacks what a strict verifier needs")
	}
	system, _ := outbound.Certificates()
	if bundle := must(os.ReadFile(w.variable("SSL_CERT_FILE"))); !bytes.Contains(bundle, system) || bytes.Contains(bundle, other.authority.pem()) {
		t.Error("the bundle lacks the system's roots, or has another run's CA")
	}
	if w.Dir() == other.Dir() || w.login == other.login || w.url().Scheme != "http" || w.variable("NODE_USE_ENV_PROXY") != "1" {
		t.Errorf("two runs share their files or login, or a variable is wrong: %v", w.Env())
	}
}
