package httpcall

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"encoding/pem"
	"encoding/xml"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"hush/scan/mask"
)

const (
	key     = "FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJ"
	awkward = "FAKE a&b+c#d=\"e\"\\<f>/é%"
	lines   = "FAKEfirstline\r\nX-Injected: yes"
)

var values = map[string]string{"KEY": key, "AWKWARD": awkward, "LINES": lines, "PIN": "493817"}

func send(t testing.TB, call Call, env ...string) (Result, error) {
	t.Helper()
	var names []Secret
	var secrets []mask.Secret
	for name, value := range values {
		names, secrets = append(names, Secret{Name: name}), append(secrets, mask.Secret{Name: name, Value: value})
	}
	prepared, err := Prepare(call, names)
	if err != nil {
		t.Fatal(err)
	}
	return prepared.Do(t.Context(), values, mask.New(secrets), env)
}

func mustSend(t testing.TB, call Call, env ...string) Result {
	t.Helper()
	result, err := send(t, call, env...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveText(t testing.TB, status int, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func serveRaw(t *testing.T, reply string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, reply)
	})
}

// received returns the request that a server gets for call, whose URL is a path.
func received(t *testing.T, call Call) (*http.Request, string) {
	t.Helper()
	requests, bodies := make(chan *http.Request, 1), make(chan []byte, 1)
	call.URL = serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r
		bodies <- body
	}) + call.URL
	mustSend(t, call)
	return <-requests, string(<-bodies)
}

// assertHidden fails if a requester could read eight characters of value, in any case.
func assertHidden(t *testing.T, value string, result Result, err error) {
	t.Helper()
	shown := strings.ToLower(fmt.Sprint(result.Head(), string(result.Body), result.Notes, err))
	for i := range len(value) - 7 {
		if strings.Contains(shown, strings.ToLower(value[i:i+8])) {
			t.Fatalf("%q is in %.600q", value[i:i+8], shown)
		}
	}
}

func TestOnlyHeadersAreSubstitutedByDefault(t *testing.T) {
	call := Call{URL: "/$KEY?k=$KEY", Body: []byte(`{"k": "$KEY $$"}`), Headers: []string{"A: x${KEY}y", "A: $$KEY costs $5 $", "Content-Length: 1"}}
	req, body := received(t, call)
	if !slices.Equal(req.Header["A"], []string{"x" + key + "y", "$KEY costs $5 $"}) || req.RequestURI != call.URL || body != string(call.Body) {
		t.Errorf("got %v %s %s", req.Header, req.RequestURI, body)
	}
	if req.Method != "POST" || req.Header.Get("Content-Type") != "application/json" {
		t.Errorf("got %s %v", req.Method, req.Header)
	}
	call.URL = serveText(t, 200, "") + call.URL
	if notes := mustSend(t, call).Notes; len(notes) != 3 || !strings.Contains(notes[2], `substitute the word "body"`) {
		t.Errorf("got notes %q", notes)
	}
}

func TestValuesAreEncodedForTheirPlace(t *testing.T) {
	both := []string{"body", "query"}
	req, body := received(t, Call{URL: "?a=$AWKWARD&$$top=1", Body: []byte("b=${LINES}&c=2"), Substitute: both})
	if query := req.URL.Query(); query.Get("a") != awkward || query.Get("$top") != "1" || body != "b=FAKEfirstline%0D%0AX-Injected%3A%20yes&c=2" {
		t.Errorf("got %v and %s", query, body)
	}

	type fields struct {
		A, B string
		C    int
	}
	var got fields
	_, body = received(t, Call{Body: []byte(`{"A": "\"$AWKWARD\\", "B": $LINES, "C": $PIN}`), Substitute: both})
	if err := json.Unmarshal([]byte(body), &got); err != nil || got != (fields{`"` + awkward + `\`, lines, 493817}) {
		t.Errorf("got %s: %v", body, err)
	}
	_, body = received(t, Call{Body: []byte(`<r><A>$AWKWARD</A></r>`), Headers: []string{"Content-Type: text/xml; charset=utf-8"}, Substitute: both})
	if err := xml.Unmarshal([]byte(body), &got); err != nil || got.A != awkward {
		t.Errorf("got %s: %v", body, err)
	}
	if _, body = received(t, Call{Body: []byte("$LINES"), Headers: []string{"Content-Type: text/plain"}, Substitute: both}); body != lines {
		t.Errorf("got %q", body)
	}
}

func TestBasicAuthAndPasswords(t *testing.T) {
	for want, call := range map[string]Call{
		key + ":":       {User: "$KEY"},
		"me:" + awkward: {User: "me:$AWKWARD"},
		"user:493817":   PasswordCall("", "", "", "PIN"),
		"a$KEY:493817":  PasswordCall("", "a$KEY", "", "PIN"),
	} {
		req, _ := received(t, call)
		if user, password, _ := req.BasicAuth(); user+":"+password != want {
			t.Errorf("got %s:%s, want %s", user, password, want)
		}
	}
	for header, want := range map[string]string{"X-Code": "493817", "X-Code: Bearer": "Bearer 493817", "X-Code: $KEY": "$KEY 493817"} {
		if req, _ := received(t, PasswordCall("", "", header, "PIN")); req.Header.Get("X-Code") != want || req.Header["Authorization"] != nil {
			t.Errorf("%s: got %v", header, req.Header)
		}
	}
}

func TestAValueCannotAddAHeader(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was sent") })
	result, err := send(t, Call{URL: url, Headers: bearer("LINES")})
	if err == nil || !strings.Contains(err.Error(), "LINES holds a line break") {
		t.Errorf("got %v", err)
	}
	assertHidden(t, lines, result, err)
}

func TestAnEchoedRequestIsMasked(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		_, _ = w.Write(dump)
	})
	result := mustSend(t, Call{URL: url + "?q=$AWKWARD", User: "me:$PIN", Body: []byte(`["$AWKWARD", "$KEY"]`), Substitute: []string{"body", "query"}})
	for _, want := range []string{"?q=[redacted:AWKWARD] ", "Basic [redacted:PIN]", `["[redacted:AWKWARD]", "[redacted:KEY]"]`} {
		if !bytes.Contains(result.Body, []byte(want)) {
			t.Errorf("no %s in %s", want, result.Body)
		}
	}
	if !slices.Equal(result.Masked, []string{"AWKWARD", "KEY", "PIN"}) || result.Headers != nil {
		t.Errorf("got %v, %v", result.Masked, result.Headers)
	}
}

func TestEveryFieldIsMasked(t *testing.T) {
	url := serveRaw(t, "HTTP/1.1 401 Bad "+key+"\r\nX-Echo: "+key+"\r\nX-"+key+": 1\r\n\r\nbad key "+key)
	result, err := send(t, Call{URL: url, Headers: bearer("KEY"), Include: true})
	want := "HTTP/1.1 401 Bad [redacted:KEY]\nX-Echo: [redacted:KEY]\n\nbad key [redacted:KEY]"
	if got := result.Head() + string(result.Body); err != nil || got != want || result.Code != 401 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsAreMasked(t *testing.T) {
	for name, reply := range map[string]string{
		"no reply":     "",
		"status line":  key + "\r\n\r\n",
		"header":       "HTTP/1.1 200 OK\r\n" + key + "\r\n\r\n",
		"length":       "HTTP/1.1 200 OK\r\nContent-Length: " + key + "\r\n\r\n",
		"cannot mask":  "HTTP/1.1 200 OK\r\nContent-Encoding: " + key + "\r\n\r\nx",
		"brotli":       "HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\n" + key,
		"false gzip":   "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + key,
		"bad location": "HTTP/1.1 302 Found\r\nLocation: http://[" + key + "\r\n\r\n",
		"redirect":     "HTTP/1.1 302 Found\r\nLocation: ftp://" + key + ".test/" + key + "\r\n\r\n",
		"broken body":  "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" + key[:12],
	} {
		t.Run(name, func(t *testing.T) {
			result, err := send(t, Call{URL: serveRaw(t, reply) + "?k=$KEY", Substitute: []string{"query"}, Include: true})
			if err == nil || !strings.Contains(err.Error(), "hint: ") {
				t.Errorf("got %v", err)
			}
			assertHidden(t, key, result, err)
		})
	}
}

func TestTheCapLeavesNoFragment(t *testing.T) {
	const size = 100
	for before := size - len(key); before <= size; before++ {
		result := mustSend(t, Call{URL: serveText(t, 200, strings.Repeat(".", before)+key+strings.Repeat(".", 50)), MaxBytes: size})
		if len(result.Body) != size || bytes.Contains(result.Body, []byte("F")) || !strings.Contains(result.Notes[0], "cut at 100 bytes") {
			t.Fatalf("got %s, %q", result.Body, result.Notes)
		}
	}
	// Masking shrinks this body, so the place where reading stops falls within the cap.
	for before := range len(key) + 1 {
		result := mustSend(t, Call{URL: serveText(t, 200, strings.Repeat(".", before)+strings.Repeat(key+" ", 2000)), MaxBytes: 32 << 10})
		if bytes.Contains(result.Body, []byte("F")) || len(result.Notes) != 1 {
			t.Fatalf("got ...%s, %q", result.Body[len(result.Body)-50:], result.Notes)
		}
	}
	if result := mustSend(t, Call{URL: serveText(t, 200, "ab€"), MaxBytes: 4}); !utf8.Valid(result.Body) {
		t.Errorf("got %q", result.Body)
	}
	if result := mustSend(t, Call{URL: serveText(t, 200, "abcd"), MaxBytes: 4}); string(result.Body) != "abcd" || result.Notes != nil {
		t.Errorf("got %q, %q", result.Body, result.Notes)
	}
}

func TestEndlessAndCompressedBodiesAreBounded(t *testing.T) {
	for encoding, compress := range map[string]func(io.Writer) io.Writer{
		"identity":      func(w io.Writer) io.Writer { return w },
		"gzip":          func(w io.Writer) io.Writer { return gzip.NewWriter(w) },
		"deflate":       func(w io.Writer) io.Writer { return zlib.NewWriter(w) },
		"deflate, GZIP": func(w io.Writer) io.Writer { return flushed{zlib.NewWriter(flushed{gzip.NewWriter(w)})} },
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			for out, i := compress(w), 0; r.Context().Err() == nil; i++ {
				fmt.Fprintln(out, key, i, strings.Repeat("-", 500))
			}
		})
		result := mustSend(t, Call{URL: url, Headers: []string{"Accept-Encoding: br"}})
		if len(result.Body) != DefaultMaxBytes || !bytes.HasPrefix(result.Body, []byte("[redacted:KEY] 0 ---")) || len(result.Notes) != 1 {
			t.Errorf("%s: got %d bytes, %.40q", encoding, len(result.Body), result.Body)
		}
	}
}

type flushed struct {
	to interface {
		io.Writer
		Flush() error
	}
}

func (f flushed) Write(data []byte) (int, error) {
	defer func() { _ = f.to.Flush() }()
	return f.to.Write(data)
}

func TestOneDeadlineCoversTheBody(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, key[:12])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	result, err := send(t, Call{URL: url, Timeout: 200 * time.Millisecond})
	if err == nil || !strings.Contains(err.Error(), "timed out after 200ms") {
		t.Errorf("got %v", err)
	}
	assertHidden(t, key, result, err)
}

func TestRedirects(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other server got a request") })
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/end":
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s referer=%s", r.Header.Get("Authorization"), body, r.Referer())
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		default:
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
		}
	})
	call := Call{URL: url + "?to=/end", Headers: bearer("KEY"), Body: []byte("sent")}
	if got := string(mustSend(t, call).Body); got != "Bearer [redacted:KEY] sent referer=" {
		t.Errorf("got %q", got)
	}
	for to, want := range map[string]string{
		other: "refused a redirect (307) to " + other,
		strings.Replace(url, "127.0.0.1", "localhost", 1) + "/end": "refused a redirect",
		strings.Replace(url, "http:", "https:", 1) + "/end":        "refused a redirect",
		"http://other.test/": "refused a redirect",
		"/loop":              "after 10 redirects",
	} {
		call.URL = url + "?to=" + to
		if _, err := send(t, call, "HTTP_PROXY="+other); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", to, err)
		}
	}
}

func TestTrustComesFromTheGivenEnvironmentAlone(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/down" {
			http.Redirect(w, r, "http://"+r.Host, http.StatusFound)
		}
	}))
	server.Config.ErrorLog, server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	server.StartTLS()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", file)
	call := Call{URL: server.URL, Headers: bearer("KEY")}
	if _, err := send(t, call); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") || requests.Load() != 0 {
		t.Fatalf("got %v after %d requests", err, requests.Load())
	}
	for _, setting := range []string{"SSL_CERT_FILE=" + file, "NODE_EXTRA_CA_CERTS=" + file, "SSL_CERT_DIR=" + filepath.Dir(file)} {
		if result := mustSend(t, call, setting, "CURL_CA_BUNDLE=/missing"); result.Code != 200 {
			t.Errorf("%s: got %d", setting, result.Code)
		}
	}
	call.URL += "/down"
	if _, err := send(t, call, "SSL_CERT_FILE="+file); err == nil || !strings.Contains(err.Error(), "refused a redirect") {
		t.Errorf("got %v", err)
	}
}

func TestTheProxyComesFromTheGivenEnvironmentAlone(t *testing.T) {
	t.Setenv("HTTPS_PROXY", serve(t, func(http.ResponseWriter, *http.Request) { t.Error("this process's proxy was used") }))
	asked := make(chan *http.Request, 1)
	persons := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r
		w.WriteHeader(http.StatusForbidden)
	})
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "ALL_PROXY"} {
		if _, err := send(t, Call{URL: shop, Headers: bearer("KEY")}, name+"="+persons); err == nil || len(asked) == 0 {
			t.Fatalf("%s: got %v", name, err)
		}
		if r := <-asked; r.Method != "CONNECT" || r.Host != "api.shop.test:443" || r.Header["Authorization"] != nil {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	call := Call{URL: serveText(b, 200, `{"ok": true}`), Headers: bearer("KEY")}
	for b.Loop() {
		mustSend(b, call)
	}
}

func TestAReplyPastALimitIsAnError(t *testing.T) {
	for want, header := range map[string]string{
		"headers exceeded": "X-Echo: " + strings.Repeat(key, 1<<20/len(key)+1),
		"cannot mask":      "Content-Encoding: gzip, gzip, gzip, gzip",
	} {
		result, err := send(t, Call{URL: serveRaw(t, "HTTP/1.1 200 OK\r\n"+header+"\r\nContent-Length: 1\r\n\r\nx")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.200v", want, err)
		}
		assertHidden(t, key, result, err)
	}
}

func TestDeflateIsDecodedWithOrWithoutItsHeader(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "deflate")
		var body io.WriteCloser = zlib.NewWriter(w)
		if r.URL.Path == "/raw" {
			body, _ = flate.NewWriter(w, flate.DefaultCompression)
		}
		fmt.Fprint(body, "key ", key)
		body.Close()
	})
	for _, path := range []string{"/zlib", "/raw"} {
		if result := mustSend(t, Call{URL: url + path}); string(result.Body) != "key [redacted:KEY]" {
			t.Errorf("%s: got %q", path, result.Body)
		}
	}
}

func TestValuesThatSwellTheHeadAreRefused(t *testing.T) {
	many, url := strings.Repeat("$BIG", maxPlaceholders), serve(t, func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	for _, call := range []Call{{URL: url, Headers: []string{"X-Key: " + many}}, {URL: url, User: many}, {URL: url + "?a=" + many, Substitute: []string{"query"}}} {
		prepared, err := Prepare(call, []Secret{{Name: "BIG"}})
		if err == nil {
			_, err = prepared.Do(t.Context(), map[string]string{"BIG": strings.Repeat("x", 1<<20)}, mask.New(nil), nil)
		}
		if err == nil || !strings.Contains(err.Error(), "larger than 64 KiB") {
			t.Errorf("got %v", err)
		}
	}
}
