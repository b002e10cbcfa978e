package outbound

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const greeting = "the host speaks first"

// listen serves one connection.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			serve(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTunnelChains(t *testing.T) {
	connect := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		if r.Host == "shop.test:443" && r.Header.Get("Proxy-Authorization") == "Basic "+BasicToken("me:FAKE@1") {
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n"+greeting)
		}
	})
	plain, secure := httptest.NewServer(connect), httptest.NewTLSServer(connect)
	defer plain.Close()
	defer secure.Close()
	trust := "SSL_CERT_FILE=" + write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	socks := listen(t, func(conn net.Conn) {
		for _, step := range [][2]string{{"\x05\x01\x00", "\x05\x00"}, {"\x05\x01\x00\x03\x09shop.test\x01\xbb", "\x05\x00\x00\x01\x7f\x00\x00\x01\x00\x00" + greeting}} {
			got := make([]byte, len(step[0]))
			if _, _ = io.ReadFull(conn, got); string(got) == step[0] {
				fmt.Fprint(conn, step[1])
			}
		}
	})
	for _, setting := range []string{
		"HTTPS_PROXY=me:FAKE%401@" + plain.Listener.Addr().String(),
		"https_proxy=https://me:FAKE%401@" + secure.Listener.Addr().String(),
		"ALL_PROXY=socks5h://" + socks,
	} {
		conn, err := New([]string{setting, trust}).Tunnel(t.Context(), "shop.test:443")
		if err != nil {
			t.Fatalf("%s: %v", setting, err)
		}
		if got, _ := io.ReadAll(conn); string(got) != greeting {
			t.Errorf("%s: got %q", setting, got)
		}
		conn.Close()
	}
}

func TestAProxysPasswordIsInNoError(t *testing.T) {
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	for _, scheme := range []string{"http", "gopher"} {
		_, err := New([]string{"HTTPS_PROXY=" + scheme + "://me:FAKE@" + refusing.Listener.Addr().String()}).Tunnel(t.Context(), "shop.test:443")
		if err == nil || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%s: got %v", scheme, err)
		}
	}
}

func TestCertificatesLeaveOutKeysAndRepeats(t *testing.T) {
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("public")})
	saved := append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("FAKE")}), certificate...)
	for _, data := range [][]byte{saved, append([]byte("\ufeff"), bytes.ReplaceAll(bytes.TrimSpace(certificate), []byte("\n"), []byte("\r\n"))...)} {
		path := write(t, data)
		_, extra := Certificates([]string{"SSL_CERT_FILE=" + path, "PIP_CERT=" + filepath.Dir(path)}, []string{"CURL_CA_BUNDLE=" + path})
		if !bytes.Equal(extra, certificate) {
			t.Errorf("from %q got %q", data, extra)
		}
	}
}

func TestACAFileTooLargeIsNotTrusted(t *testing.T) {
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("public")})
	if _, extra := Certificates([]string{"SSL_CERT_FILE=" + write(t, append(certificate, make([]byte, maxBundleBytes)...))}); extra != nil {
		t.Errorf("got %q", extra)
	}
}
