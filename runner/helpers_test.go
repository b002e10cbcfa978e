package runner_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"hush/runner"
	"hush/runner/gatetest"
	"hush/vault/audit"
	"hush/vault/secret"
)

var must = gatetest.Must

type outcome struct {
	runner.Result
	output, notices string
	err             error
}

func plan(t *testing.T, w *gatetest.World, request runner.Request) *runner.Plan {
	t.Helper()
	p, err := w.Gate.Plan(request)
	must(t, err)
	return p
}

// answer gives a request the person's answer, without executing it.
func answer(t *testing.T, w *gatetest.World, request runner.Request, a runner.Answer) *runner.Approval {
	t.Helper()
	approval, err := w.Gate.Approve(plan(t, w, request), a)
	must(t, err)
	must(t, w.Gate.Remember(approval, a))
	return approval
}

func execute(t *testing.T, w *gatetest.World, approval *runner.Approval) (o outcome) {
	t.Helper()
	var output bytes.Buffer
	o.Result, o.err = w.Gate.Execute(t.Context(), approval, runner.Streams{
		Stdout: &output, OnNotice: func(line string) { o.notices += line + "\n" },
	}, nil)
	o.output = output.String()
	return o
}

func once(t *testing.T, w *gatetest.World, request runner.Request) outcome {
	t.Helper()
	o := execute(t, w, answer(t, w, request, runner.Answer{Verdict: runner.Once}))
	must(t, o.err)
	return o
}

func typed(texts map[string]string) map[string]secret.Value {
	values := map[string]secret.Value{}
	for name, text := range texts {
		values[name] = secret.New(text)
	}
	return values
}

// card returns the text of a plan's terms.
func card(p *runner.Plan) (text string) {
	for _, term := range p.Terms {
		text += strings.Join(strings.Fields(strings.Join([]string{term.Label, term.Name, string(term.Form), term.Text}, " ")), " ") + "\n"
	}
	return text
}

func refusal(t *testing.T, w *gatetest.World, request runner.Request) *runner.Failure {
	t.Helper()
	_, err := w.Gate.Plan(request)
	if err == nil {
		t.Fatal("the request was not refused")
	}
	return runner.FailureOf(err)
}

func auditLog(t *testing.T, w *gatetest.World) string {
	t.Helper()
	events, _, err := w.Sets.Vault.Log.Tail(audit.All)
	must(t, err)
	text, err := json.Marshal(events)
	must(t, err)
	return string(text)
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			t.Errorf("found %q in:\n%s", bad, text)
		}
	}
}
