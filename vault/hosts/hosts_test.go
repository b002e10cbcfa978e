package hosts

import (
	"strings"
	"testing"
)

func TestClean(t *testing.T) {
	for input, want := range map[string]string{
		"":                                     "",
		"API.Example.com., b.test b.test":      "api.example.com b.test",
		"https://user:FAKE@a.test:8443/v1?k=v": "a.test:8443",
		"*.example.com localhost:3000":         "*.example.com localhost:3000",
		"[0:0::1]:80 [::1] 127.0.0.1":          "127.0.0.1 ::1 [::1]:80",
	} {
		got, err := Clean([]string{input})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v", input, got, err)
		}
	}
	for _, input := range []string{"*", "*a.test", "a.*.test", "a..test", "a.test:0", "a.test:0443", "a.test:65536", "a.test:x", "a.test/FAKE",
		"FAKE=", "é.test", "\u212a.test", "fe80::1%eth0", strings.Repeat("a", 254)} {
		if got, err := Clean([]string{input}); err == nil || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%q: got %q, %v", input, got, err)
		}
	}
}

func TestAllow(t *testing.T) {
	patterns := []string{"api.stripe.com", "*.example.com", "localhost:3000", "[::1]:80"}
	for _, c := range []struct {
		host, port string
		want       bool
	}{
		{"API.Stripe.com.", "8443", true}, {"a.b.example.com", "443", true}, {"localhost", "3000", true}, {"0:0::1", "80", true},
		{"example.com", "443", false}, {"badexample.com", "443", false}, {".example.com", "443", false},
		{"api.stripe.com.other.test", "443", false}, {"x.api.stripe.com", "443", false}, {"localhost", "3001", false},
		{"ap\u0130.stripe.com", "443", false}, {"::1%.example.com", "443", false}, {"other.test/.example.com", "443", false},
	} {
		if got := Allow(patterns, c.host, c.port); got != c.want || !Allow(nil, c.host, c.port) {
			t.Errorf("%q, port %s: got %v", c.host, c.port, got)
		}
	}
}

func TestWidens(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"", "", false}, {"", "a.test", false}, {"a.test b.test", "a.test", false}, {"a.test", "a.test:443", false},
		{"*.a.test", "b.a.test *.c.a.test *.a.test", false},
		{"a.test", "", true}, {"a.test", "a.test b.test", true}, {"a.test:443", "a.test", true}, {"b.a.test", "*.a.test", true},
		{"*.a.test", "*.test", true}, {"*.a.test", "*a.test", true}, {"a.test", "*", true},
	} {
		if got := Widens(strings.Fields(c.before), strings.Fields(c.after)); got != c.want {
			t.Errorf("%q to %q: got %v", c.before, c.after, got)
		}
	}
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{"LOCALHOST.": true, "127.0.0.2": true, "::1": true, "localhost.test": false, "127.0.0.1.test": false, "0.0.0.0": false} {
		if Loopback(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestServer(t *testing.T) {
	for input, want := range map[[2]string]string{
		{"API.Example.com.", "0443"}: "api.example.com 443", {"[0:0::1]", "80"}: "::1 80",
		{"*.a.test", "443"}: "", {"a.test,", "443"}: "", {"a.test:1", "443"}: "", {"", "443"}: "", {"fe80::1%eth0", "443"}: "",
		{"a.test", ""}: "", {"a.test", "0"}: "", {"a.test", "65536"}: "",
	} {
		if host, port, ok := Server(input[0], input[1]); ok != (want != "") || ok && host+" "+port != want {
			t.Errorf("%q: got %s %s, %v", input, host, port, ok)
		}
	}
}

func TestAddress(t *testing.T) {
	for pattern, want := range map[string]string{"a.test": "a.test", "a.test:443": "a.test", "*.a.test:8443": "*.a.test:8443", "::1": "[::1]", "2001:db8::443": "[2001:db8::443]", "[::1]:443": "[::1]"} {
		if got := Address(pattern); got != want {
			t.Errorf("%s: got %s", pattern, got)
		}
	}
}
