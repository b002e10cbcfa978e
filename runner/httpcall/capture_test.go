package httpcall

import (
	"encoding/json"
	"strings"
	"testing"
)

const issued = "FAKEn3wT0k/en8Hq5Vb1Xz7Rm4Lc9Wd2"

func TestCapture(t *testing.T) {
	document := `{"id": 7, "data": {"keys": [{"token": "` + strings.ReplaceAll(issued, "/", `\/`) + `"}]}}`
	shown := `{"id": 7, "data": {"keys": [{"token": "[redacted:NEW]"}]}}`
	for _, test := range []struct{ capture, body, captured, shown string }{
		{"NEW=data.keys.0.token", document, issued, shown},
		{"NEW=.data.keys[0].token", "\ufeff" + document, issued, "\ufeff" + shown},
		{"NEW", issued + "\r\n", issued, "[redacted:NEW]"},
		{"NEW=.", issued + "\nFAKE\n", issued + "\nFAKE\n", "[redacted:NEW]"},
	} {
		url := serveRaw(t, "HTTP/1.1 201 Created\r\nX-Token: "+issued+"\r\n\r\n"+test.body)
		result := mustSend(t, Call{URL: url, Capture: ParseCapture(test.capture), Include: true})
		if result.Captured != test.captured || string(result.Body) != test.shown {
			t.Errorf("%s: captured %q and showed %q", test.capture, result.Captured, result.Body)
		}
		assertHidden(t, issued, result, nil)
		if frame, _ := json.Marshal(result); strings.Contains(string(frame), "FAKE") {
			t.Errorf("the credential is in %s", frame)
		}
	}
}

func TestCaptureReadsPastTheCap(t *testing.T) {
	url := serveText(t, 200, `{"padding": "`+strings.Repeat(".", 1<<20)+`", "pin": 90417265}`)
	if result := mustSend(t, Call{URL: url, Capture: ParseCapture("NEW=pin"), MaxBytes: 10}); result.Captured != "90417265" || len(result.Body) != 10 {
		t.Errorf("captured %q and showed %q", result.Captured, result.Body)
	}
}

func TestAFailedCaptureShowsNothing(t *testing.T) {
	for body, want := range map[string]string{
		`{"key": "` + issued + `"}`:                   `no field "token"`,
		`token=` + issued:                             "not JSON",
		`{"token": {"value": "` + issued + `"}}`:      "not a string",
		`{"token": null, "key": "` + issued + `"}`:    "empty",
		`{"token": "Bearer ` + key + `"}`:             "holds KEY",
		issued + strings.Repeat(" ", maxCaptureReply): "larger than",
	} {
		url := serveRaw(t, "HTTP/1.1 200 OK\r\nX-Token: "+issued+"\r\n\r\n"+body)
		result, err := send(t, Call{URL: url, Headers: bearer("KEY"), Capture: ParseCapture("NEW=token"), Include: true})
		if err == nil || !strings.Contains(err.Error(), want) || result.Code != 200 || result.Captured != "" || result.Body != nil {
			t.Errorf("%.30s: got %v", body, err)
		}
		assertHidden(t, issued, result, err)
	}
}

func TestAnErrorReplyIsShownAndNotCaptured(t *testing.T) {
	result := mustSend(t, Call{URL: serveText(t, 403, `{"error": "no", "token": "`+issued+`"}`), Capture: ParseCapture("NEW=token")})
	if result.Captured != "" || string(result.Body) != `{"error": "no", "token": "[redacted:NEW]"}` || !strings.Contains(result.Notes[0], "nothing was captured") {
		t.Errorf("got %+v", result)
	}
}
