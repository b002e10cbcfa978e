package zut

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hush/runner"
	run "hush/runner/action/command"
	"hush/runner/approval"
	"hush/runner/deliver"
	"hush/runner/gatetest"
	"hush/runner/policy"
	"hush/runner/queue"
	"hush/runner/terms"
	"hush/ui"
	"hush/ui/scenario"
)

// pigeon is a whole delivery.
type pigeon struct{ loft string }

func (p pigeon) Terms() []terms.Term {
	return []terms.Term{{Label: "Pigeon", Text: "flies to " + p.loft}}
}

func (p pigeon) Start(r *deliver.Run) error {
	r.Setenv("LOFT", p.loft)
	return nil
}

func TestANewDeliveryNeedsNoOtherEdit(t *testing.T) {
	var loft atomic.Pointer[string]
	loft.Store(new("Paris"))
	usual := run.Deliveries
	run.Deliveries = append(slices.Clone(usual), func(run.Setting) deliver.Delivery { return pigeon{*loft.Load()} })
	t.Cleanup(func() { run.Deliveries = usual })
	for _, marker := range policy.Markers() {
		t.Setenv(marker.Variable, "")
	}
	w := gatetest.New(t)
	request := w.Run(w.Script("fly", `echo "landed in $LOFT"`))
	plan, err := w.Gate.Plan(request)
	gatetest.Must(t, err)

	if screen := newBench(plan).screen(); !strings.Contains(screen, "Pigeon   flies to Paris") {
		t.Errorf("zut's card lacks the term:\n%s", screen)
	}

	clock := time.Now()
	window, err := ui.New(ui.Options{Home: w.Gate.Home(), Dir: w.Dir, Now: func() time.Time { return clock }}, io.Discard)
	gatetest.Must(t, err)
	s := scenario.Start(t, window)
	var output bytes.Buffer
	done := make(chan error, 1)
	go func() {
		_, err := queue.Submit(t.Context(), w.Another(), request, queue.Client{Streams: runner.Streams{Stdout: &output}})
		done <- err
	}()
	s.See("1 request waiting").Press("4", "enter").See("Pigeon flies to Paris")

	loft.Store(new("Rome"))
	if _, err := w.Gate.Approve(plan, runner.Answer{Verdict: runner.Once}); !errors.As(err, new(*runner.ChangedError)) {
		t.Errorf("a changed term was approved: %v", err)
	}
	clock = clock.Add(approval.QuietTime)
	s.Press("a").See("has changed", "Pigeon flies to Rome")
	clock = clock.Add(approval.QuietTime)
	s.Press("a").See("allowed always")
	if err := <-done; err != nil || output.String() != "landed in Rome\n" {
		t.Errorf("got %q, %v", &output, err)
	}

	for place, want := range map[string]bool{"Rome": true, "Paris": false} {
		loft.Store(&place)
		plan, err := w.Gate.Plan(request)
		gatetest.Must(t, err)
		if (w.Gate.Granted(plan) != nil) != want {
			t.Errorf("the grant for Rome covers %s: %v", place, !want)
		}
	}
}
