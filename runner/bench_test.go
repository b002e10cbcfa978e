package runner_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"hush/runner"
	"hush/runner/gatetest"
	"hush/sets"
	"hush/vault/secret"
)

func BenchmarkRunWith1000Secrets(b *testing.B) {
	w := gatetest.New(b)
	values := make([]sets.New, 1000)
	for i := range values {
		values[i] = sets.New{Name: fmt.Sprint("SECRET_", i), Value: secret.New("sk_test_FAKE" + rand.Text())}
	}
	w.Add("", values...)
	request := w.Run("echo", "hello")
	request.Caller = runner.Caller{}
	b.ReportAllocs()
	for b.Loop() {
		gate := w.Another()
		plan, err := gate.Plan(request)
		must(b, err)
		approval, err := gate.Own(plan, nil)
		must(b, err)
		_, err = gate.Execute(b.Context(), approval, runner.Streams{}, nil)
		must(b, err)
	}
}
