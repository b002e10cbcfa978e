package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hush/ui/hushtest"
)

const token = "FAKEtoken0123456789abcdef"

func withToken(t *testing.T) *hushtest.World {
	t.Helper()
	w := hushtest.New(t)
	w.Stdin(token).Must("add", "TOKEN")
	return w
}

func TestRequest(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/missing":
			w.WriteHeader(http.StatusNotFound)
		case "/slow":
			<-r.Context().Done()
		case "/issue":
			fmt.Fprint(w, `{"key": "FAKEissued0123456789"}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%s|%s|%s|%s", r.Method, r.Header.Get("X-Key"), password, body)
	}))
	defer server.Close()
	w := withToken(t).Stdin("piped")
	w.Write("body", "from a file")
	for _, c := range []struct {
		args           []string
		stdout, stderr string
		exit           int
	}{
		{args: []string{"/", "--header", "X-Key: $TOKEN, $$"}, stdout: "GET|[redacted:TOKEN], $||"},
		{args: []string{"/", "--user", "me:$TOKEN", "--data", "@body"}, stdout: "POST||[redacted:TOKEN]|from a file"},
		{args: []string{"PUT", "/", "--data", "@-"}, stdout: "PUT|||piped"},
		{args: []string{"/", "--data", "k=$TOKEN", "--substitute", "body"}, stdout: "|k=[redacted:TOKEN]"},
		{args: []string{"/", "-d", "amount=1,5", "-d", "@body"}, stdout: "POST|||amount=1,5&from a file"},
		{args: []string{"/", "--data", "\xff\\,"}, stdout: "POST|||\xff\\,"},
		{args: []string{"-X", "DELETE", "/"}, stdout: "DELETE|"},
		{args: []string{"/", "-H", "Authorization: Bearer "}, stderr: "single quotes"},
		{args: []string{"/", "--include"}, stdout: "200 OK"},
		{args: []string{"/", "--max-bytes", "2"}, stdout: "GE", stderr: "size cap"},
		{args: []string{"/issue", "--capture", "ISSUED=key"}, stdout: "[redacted:ISSUED]"},
		{args: []string{"/missing"}, stderr: "404"},
		{args: []string{"/missing", "--fail"}, stderr: "404", exit: exitHTTPError},
		{args: []string{"/slow", "--timeout", "0.1"}, stderr: "hint:", exit: exitFailure},
		{args: []string{"/", "--header", "X-Key: $NOPE"}, stderr: "NOPE", exit: exitFailure},
		{args: []string{"/", "--data", "@nowhere"}, stderr: "hint:", exit: exitFailure},
	} {
		args := []string{"request"}
		for _, arg := range c.args {
			args = append(args, pick(arg[0] == '/', server.URL, "")+arg)
		}
		got := w.Run(args...)
		if got.Exit != c.exit || !strings.Contains(got.Stdout, c.stdout) || !strings.Contains(got.Stderr, c.stderr) || strings.Contains(got.Stdout+got.Stderr, "FAKE") {
			t.Errorf("%q: %+v", c.args, got)
		}
	}
	if got := w.Must("request", server.URL, "--data", "\x1b[2J").Stdout; got != "POST|||\x1b[2J" {
		t.Errorf("a pipe got %q", got)
	}
	if got := w.Exec("sh", "-c", "hush request "+server.URL+"/missing 2>&1").Stdout; !strings.HasPrefix(got, "GET|||\nhush: ") {
		t.Errorf("one pipe got %q", got)
	}
	w.Start("request", server.URL, "--data", "\x1b[2J").See(`POST|||\x1b[2J`)
}
