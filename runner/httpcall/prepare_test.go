package httpcall

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var known = []Secret{
	{Name: "KEY", Hosts: []string{"api.shop.test"}},
	{Name: "PORTED", Hosts: []string{"api.shop.test:8443", "localhost"}},
	{Name: "FREE"},
	{Name: "REGION", Plain: true},
}

const shop = "https://api.shop.test"

func bearer(name string) []string { return []string{"Authorization: Bearer $" + name} }

func TestPrepareRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		call Call
		want string
	}{
		"no scheme":           {Call{URL: "api.shop.test/v1"}, "not a valid https URL"},
		"file":                {Call{URL: "file:///notes.txt"}, "not a valid https URL"},
		"login in URL":        {Call{URL: "https://me:FAKEpassword@api.shop.test/"}, "--user"},
		"placeholder as URL":  {Call{URL: "$BASE/v1"}, "never replaced"},
		"placeholder in host": {Call{URL: "https://$KEY.shop.test/"}, "not replaced"},
		"wildcard host":       {Call{URL: "https://*.shop.test/"}, "not valid"},
		"look-alike host":     {Call{URL: "https://\u0430pi.shop.test/"}, "xn--"},
		"port":                {Call{URL: shop + ":70000/"}, "not valid"},
		"dot segments":        {Call{URL: shop + "/v1/items/../refunds"}, `".."`},
		"encoded dots":        {Call{URL: shop + "/v1/items/%2e%2E%2frefunds"}, `".."`},
		"dots and parameter":  {Call{URL: shop + "/v1/items/..;/refunds"}, `".."`},
		"method":              {Call{URL: shop, Method: "GET /x"}, "method"},
		"tunnel":              {Call{URL: shop, Method: "connect"}, "method"},
		"unknown name":        {Call{URL: shop, Headers: bearer("NOPE")}, "no secret named NOPE"},
		"unknown in body":     {Call{URL: shop, Body: []byte("$NOPE"), Substitute: []string{"body"}}, "no secret named NOPE"},
		"open brace":          {Call{URL: shop, Headers: bearer("{KEY")}, "not a placeholder"},
		"other host":          {Call{URL: "https://other.test", Headers: bearer("KEY")}, "only to api.shop.test, not to other.test"},
		"longer host":         {Call{URL: shop + ".other.test", Headers: bearer("KEY")}, "only to"},
		"other host, Basic":   {Call{URL: "https://other.test", User: "$KEY:"}, "only to"},
		"other port":          {Call{URL: shop, Headers: bearer("PORTED")}, "only to"},
		"header name":         {Call{URL: shop, Headers: []string{"A\r\nB: c"}}, "header 1"},
		"name as header":      {Call{URL: shop, Headers: []string{"FAKEpassword"}}, "header 1"},
		"header value":        {Call{URL: shop, Headers: []string{"A: b\r\nC: d"}}, "line break"},
		"Host":                {Call{URL: shop, Headers: []string{"host: other.test"}}, "cannot be set"},
		"two logins":          {Call{URL: shop, Headers: bearer("KEY"), User: "a:b"}, "keep one"},
		"surface":             {Call{URL: shop, Substitute: []string{"path"}}, `"body" or "query"`},
		"cap":                 {Call{URL: shop, MaxBytes: -1}, "out of range"},
		"large cap":           {Call{URL: shop, MaxBytes: maxReply + 1}, "out of range"},
		"large body":          {Call{URL: shop, Body: make([]byte, MaxBody+1)}, "larger than 64 MiB"},
		"timeout":             {Call{URL: shop, Timeout: -1}, "negative"},
		"long URL":            {Call{URL: shop + "/" + strings.Repeat("a", maxHead)}, "larger than"},
		"placeholders":        {Call{URL: shop, Headers: []string{"A: " + strings.Repeat("$KEY", 1001)}}, "more than 1000"},
		"nameless capture":    {Call{URL: shop, Capture: ParseCapture("=token")}, "no name"},
	} {
		_, err := Prepare(test.call, known)
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), "\nhint: ") || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%s: got %v, want %q and a hint", name, err, test.want)
		}
	}
}

func TestPlainHTTPIsRefusedBeforeAnyDial(t *testing.T) {
	original := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = original })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("dialled %s", address)
		return nil, errors.New("never connects")
	}}
	for _, host := range []string{"api.shop.test", "localhost.shop.test", "127.0.0.1.shop.test", "shop.localhost.test"} {
		prepared, err := Prepare(Call{URL: "http://" + host, Headers: bearer("FREE")}, known)
		if prepared != nil || err == nil || !strings.Contains(err.Error(), "https is required") {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestPrepareHasOneSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"HTTPS://API.Shop.Test.:0443":   shop + "/",
		shop + ":8443/a b?q=x y&é#part": shop + ":8443/a%20b?q=x%20y&%C3%A9",
		shop + "/group%2Fproject?a=%2F": shop + "/group%2Fproject?a=%2F",
		"http://[::1]:80/x":             "http://[::1]/x",
		"http://localhost:8080":         "http://localhost:8080/",
	} {
		p, err := Prepare(Call{URL: written}, nil)
		if err != nil || p.URL != want || !strings.HasPrefix(want, p.Origin+p.Path) || p.Method != "GET" {
			t.Errorf("%s: got %+v, %v; want %s", written, p, err, want)
		}
	}
}

func TestCard(t *testing.T) {
	both := []string{"body", "query"}
	for name, test := range map[string]struct {
		call    Call
		use     string
		warning string
		once    bool
	}{
		"bound":           {Call{URL: shop, Headers: []string{"x-api-key: ${KEY}$KEY"}}, "KEY in header X-Api-Key", "", false},
		"Basic":           {Call{URL: shop, User: "me:$KEY"}, "KEY in Basic auth", "", false},
		"no hosts":        {Call{URL: shop, Headers: bearer("FREE")}, "FREE in header Authorization", "may go anywhere", false},
		"body":            {Call{URL: shop, Body: []byte("k=$KEY"), Substitute: both}, "KEY in body", "in the body", true},
		"query":           {Call{URL: shop + "?k=$KEY", Substitute: both}, "KEY in query", "in the query", true},
		"plain":           {Call{URL: shop + "?k=$REGION", Substitute: both}, "REGION in query", "", false},
		"loopback":        {Call{URL: "http://127.0.0.1:9", Headers: bearer("KEY")}, "KEY in header Authorization", "outside its hosts", true},
		"bound loopback":  {Call{URL: "http://localhost:9", Headers: bearer("PORTED")}, "PORTED in header Authorization", "", false},
		"method override": {Call{URL: shop, User: "$KEY", Headers: []string{"X-HTTP-Method-Override: DELETE"}}, "KEY in Basic auth", "change the method", true},
	} {
		p, err := Prepare(test.call, known)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		warnings := strings.Join(p.Warnings, "\n")
		if len(p.Uses) != 1 || p.Uses[0].String() != test.use || p.OnceOnly != test.once ||
			!strings.Contains(warnings, test.warning) || (warnings == "") != (test.warning == "") {
			t.Errorf("%s: got %v, %q, once %v", name, p.Uses, warnings, p.OnceOnly)
		}
	}
}

func TestNamesAreListedOnce(t *testing.T) {
	p, err := Prepare(Call{URL: shop, User: "$KEY:$FREE", Headers: []string{"A: $KEY", "B: $FREE"}}, known)
	if err != nil || !slices.Equal(p.Names(), []string{"FREE", "KEY"}) {
		t.Fatalf("got %+v, %v", p, err)
	}
}

func TestCallSurvivesJSON(t *testing.T) {
	call := Call{"PUT", shop, bearer("KEY"), []byte{0, 0xff}, []string{"body"}, "a:$B", true, 5, time.Second, ParseCapture("NEW=a.b")}
	data, _ := json.Marshal(call)
	var back Call
	if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(call, back) {
		t.Fatalf("got %+v, %v", back, err)
	}
}

// Whatever is written, the request goes where the card says.
func FuzzPrepare(f *testing.F) {
	f.Add(shop+"/v1?k=$KEY", "Authorization: Bearer ${KEY}", `{"a": "$KEY\\"}`)
	f.Add("http://[::1]:8/a%2f?$$", "a:$", "$")
	f.Fuzz(func(t *testing.T, url, header, body string) {
		p, err := Prepare(Call{URL: url, Headers: []string{header}, Body: []byte(body), Substitute: []string{"body", "query"}}, known)
		if err != nil {
			return
		}
		req, err := p.request(t.Context(), map[string]string{"KEY": key, "PORTED": key, "FREE": key, "REGION": "eu"})
		if err != nil || req.URL.Scheme+"://"+req.URL.Host != p.Origin || req.URL.EscapedPath() != p.Path || req.Method != p.Method {
			t.Fatalf("card %+v, request %+v, %v", p, req, err)
		}
	})
}
