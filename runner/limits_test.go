package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hush/runner"
	"hush/runner/gatetest"
	"hush/runner/httpcall"
	"hush/sets"
	"hush/vault/setfile"
)

func TestARequestPastALimitIsRefusedBeforeItIsShown(t *testing.T) {
	w := gatetest.New(t)
	long := strings.Repeat("x", runner.MaxArguments)
	var names []string
	var secrets []sets.New
	for i := range 17 {
		names = append(names, fmt.Sprint("NAME", i))
		secrets = append(secrets, sets.New{Name: names[i]})
	}
	add := func(secrets ...sets.New) func(*runner.Request) {
		return func(r *runner.Request) { r.Run, r.Add = nil, &runner.Add{Secrets: secrets} }
	}
	for name, c := range map[string]struct {
		change func(*runner.Request)
		want   string
	}{
		"a reason":        {func(r *runner.Request) { r.Why = long[:runner.MaxWhy+1] }, "4096 bytes"},
		"sets":            {func(r *runner.Request) { r.Sets = slices.Repeat([]string{"shop"}, 257) }, "256 sets"},
		"a set's name":    {func(r *runner.Request) { r.Sets = []string{long} }, "256 KiB"},
		"a caller's name": {func(r *runner.Request) { r.Caller.Name = long }, "does not understand"},
		"a folder":        {func(r *runner.Request) { r.Dir = long }, "256 KiB"},
		"an argument":     {func(r *runner.Request) { r.Run.Args = append(r.Run.Args, long) }, "256 KiB"},
		"env":             {func(r *runner.Request) { r.Run.Env = map[string]string{"A": long} }, "256 KiB"},
		"inherited code":  {func(r *runner.Request) { r.Run.Environ = []string{"NODE_OPTIONS=" + long} }, "256 KiB"},
		"only":            {func(r *runner.Request) { r.Run.Only = slices.Repeat([]string{"PORT"}, len(long)/4) }, "256 KiB"},
		"files":           {func(r *runner.Request) { r.Run.Files = []string{long} }, "256 KiB"},
		"one-time values": {func(r *runner.Request) { r.Run.Ask = names }, "at most 16"},
		"values to add":   {add(secrets...), "1 to 16"},
		"a note":          {add(sets.New{Name: "A", Note: long[:setfile.MaxNote+1]}), "4096 bytes"},
		"hosts":           {add(sets.New{Name: "A", Hosts: slices.Repeat([]string{"a.test"}, len(long)/4)}), "256 KiB"},
		"a capture": {func(r *runner.Request) {
			r.Run, r.HTTP = nil, &httpcall.Call{URL: "https://a.test", Capture: httpcall.Capture{Name: long}}
		}, "256 KiB"},
	} {
		request := w.Run("true")
		c.change(&request)
		if _, err := w.Gate.Plan(request); err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 500 {
			t.Errorf("%s: want %q, got %.300v", name, c.want, err)
		}
	}
	request := w.Run("true")
	request.Run.Environ = append(request.Run.Environ, "NOT_ON_THE_CARD="+long)
	plan(t, w, request)
	request.Caller, request.Run.Args = runner.Caller{}, []string{"true", long}
	plan(t, w, request)
}

func TestACaptureTooLargeIsNeitherStoredNorShown(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run(w.Script("issue", `echo FAKE >&2; exec yes FAKE`))
	request.Run.Capture = "NEW"
	o := execute(t, w, answer(t, w, request, runner.Answer{Verdict: runner.Once}))
	if _, stored := w.Sets.Vault.LibrarySet("shop").Secret("NEW"); stored || o.output != "" || !strings.Contains(fmt.Sprint(o.err), "more than 1 MiB") {
		t.Errorf("got %+v", o)
	}
}
