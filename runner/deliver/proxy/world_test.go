package proxy_test

import (
	"io"
	"net/http"
	"testing"

	"hush/runner/deliver"
	"hush/runner/deliver/httpkey"
	"hush/runner/deliver/proxy/proxytest"
	"hush/vault/secret"
)

const (
	value    = "sk_test_FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJ"
	marker   = "[redacted:KEY]"
	shopHost = "api.shop.test"
	shop     = "https://" + shopHost
)

// A world has KEY bound to the shop and localhost, unless it is told other hosts.
type world struct {
	*proxytest.World
	t       testing.TB
	standIn string
}

func newWorld(t testing.TB, handler http.HandlerFunc, bound ...string) *world {
	t.Helper()
	return newWorldFor(t, "", handler, bound...)
}

func newWorldFor(t testing.TB, runtime string, handler http.HandlerFunc, bound ...string) *world {
	t.Helper()
	if bound == nil {
		bound = []string{"*.shop.test", "localhost"}
	}
	w := &world{World: proxytest.New(t, handler), t: t}
	w.Runtime = runtime
	w.standIn = w.Start(httpkey.Plan, key("KEY", value, bound...), nil)
	return w
}

func key(name, text string, hosts ...string) deliver.Value {
	return deliver.Value{Name: name, Stored: name, Hosts: hosts, Text: secret.New(text)}
}

func (w *world) request(url string) *http.Request {
	req := must(http.NewRequest(http.MethodGet, url, nil))
	req.Header.Set("Authorization", "Bearer "+w.standIn)
	return req
}

func echo(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, r.Header.Get("Authorization"))
}

func must[T any](result T, err error) T { return proxytest.Must(result, err) }
