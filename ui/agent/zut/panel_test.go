package zut

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hush/runner"
	"hush/runner/approval"
	"hush/runner/gatetest"
	"hush/runner/queue"
	"hush/runner/terms"
	"hush/ui/agent"
	"hush/ui/kit"
	"hush/vault/keystore"
)

// bench is a panel over a list of requests, with a clock that the test moves.
type bench struct {
	panel
	clock   time.Time
	items   []queue.Item
	refusal error
	answers []runner.Answer
	shown   *runner.Plan // at the last answer
	frames  []outgoing
}

func newBench(plans ...*runner.Plan) *bench {
	d := &bench{}
	for i, plan := range plans {
		d.items = append(d.items, queue.Item{ID: i + 1, Plan: plan})
	}
	d.queue, d.now, d.send = d, func() time.Time { return d.clock }, func(frame outgoing) { d.frames = append(d.frames, frame) }
	d.refresh()
	return d
}

func (d *bench) Items() []queue.Item { return slices.Clone(d.items) }

func (d *bench) Resolve(item queue.Item, answer runner.Answer) error {
	if !slices.ContainsFunc(d.items, func(listed queue.Item) bool { return listed.ID == item.ID }) {
		return queue.ErrGone
	}
	if d.refusal == nil {
		d.answers, d.shown = append(d.answers, answer), item.Plan
	}
	return d.refusal
}

func (d *bench) rest() *bench {
	d.clock = d.clock.Add(approval.QuietTime)
	return d
}

// keys presses characters and named keys, 100 ms apart.
func (d *bench) keys(keys ...string) *bench {
	id := d.id()
	for _, key := range keys {
		d.clock = d.clock.Add(100 * time.Millisecond)
		if len(key) > 1 {
			d.press(id, key, "")
		} else {
			d.press(id, "rune", key)
		}
	}
	return d
}

func (d *bench) screen() string {
	view := d.card.view()
	return strings.Join(view.Lines, "\n") + "\n" + view.Footer
}

func command(t *testing.T, args ...string) *runner.Plan {
	w := gatetest.New(t)
	plan, err := w.Gate.Plan(w.Run(append([]string{w.Script(args[0], "true")}, args[1:]...)...))
	gatetest.Must(t, err)
	return plan
}

func password() *runner.Plan {
	return &runner.Plan{Title: "Password required", Prompts: []runner.Prompt{{Name: "PASSWORD", Noun: "password"}}}
}

func TestTypingMeantForThePromptAnswersNothing(t *testing.T) {
	d := newBench(command(t, "make"), command(t, "make", "deploy"))
	d.keys(strings.Split("yes try that again", "")...)
	d.rest().keys("k", "k", "a", "y", "enter")
	if len(d.answers) > 0 {
		t.Fatalf("answers: %v", d.answers)
	}
	d.rest().keys("y", "y", "y", "y", "y", "y")
	d.keys("y")
	if len(d.answers) != 1 || !strings.Contains(d.screen(), "make deploy") {
		t.Fatalf("answers: %v\n%s", d.answers, d.screen())
	}
}

func TestLongCommandIsSeenBeforeItIsAllowed(t *testing.T) {
	d := newBench(command(t, "make", strings.Repeat("宽x\n", 200), "the-end")).rest()
	var seen strings.Builder
	for d.keys("y"); len(d.answers) == 0; d.keys("y") {
		view := d.card.view()
		if len(view.Lines) > height || slices.ContainsFunc(view.Lines, func(line string) bool { return kit.Width(line) > width || strings.Contains(line, "\n") }) {
			t.Fatalf("the card does not fit:\n%s", d.screen())
		}
		seen.WriteString(d.keys("pagedown").screen())
	}
	if !strings.Contains(seen.String(), "the-end") {
		t.Errorf("it was allowed after only:\n%s", &seen)
	}
}

func TestWidenAndStandIn(t *testing.T) {
	d := newBench(command(t, "gh", "pr")).rest().keys("w", "s")
	if screen := d.screen(); !strings.Contains(screen, "cover ./gh pr *") || !strings.Contains(screen, "API_KEY      REAL VALUE") {
		t.Fatal(screen)
	}
	d.rest().keys("pagedown", "a")
	if d.answers[0].Verdict != runner.Always || d.answers[0].Scope != terms.Prefix || d.shown.Choices.Forms["API_KEY"] != terms.Real {
		t.Fatalf("%#v", d.answers)
	}
}

func TestSeveralValuesAndALockedVault(t *testing.T) {
	d := newBench(&runner.Plan{Prompts: []runner.Prompt{{Name: "ID"}, {Name: "KEY"}}}).rest()
	d.refusal = fmt.Errorf("the key: %w", keystore.ErrLocked)
	d.keys("enter", "a", "enter", "b", "enter")
	if !strings.Contains(d.screen(), "Run hush in a terminal") {
		t.Fatal(d.screen())
	}
	d.refusal = nil
	d.rest().keys("c", "enter", "d", "enter")
	if len(d.answers) != 1 || d.answers[0].Values["ID"].Reveal() != "c" || d.answers[0].Values["KEY"].Reveal() != "d" {
		t.Fatalf("%#v", d.answers)
	}
}

func TestPasswordPanelOutlivesItsRequest(t *testing.T) {
	d := newBench(password(), command(t, "make")).rest().keys("p", "a")
	d.items = d.items[1:]
	d.refresh()
	d.keys("s", "y")
	if slices.ContainsFunc(d.frames, func(frame outgoing) bool { return frame.Type == "panel_close" }) {
		t.Fatal("the rest of the password would have gone to zut's prompt")
	}
	d.keys("enter")
	if len(d.answers) > 0 || !strings.Contains(d.screen(), "make") {
		t.Fatalf("answers: %v\n%s", d.answers, d.screen())
	}
}

// FuzzFrames checks that any input gets well-formed frames that hold nothing that was typed.
func FuzzFrames(f *testing.F) {
	const typed = "☃"
	key := func(name, text string) string {
		return fmt.Sprintf(`{"type":"panel_key","panel_id":"hush-1","key":%q,"text":%q}`+"\n", name, text)
	}
	f.Add(key("rune", typed) + key("unknown", "") + key("pagedown", "") + key("backspace", "") + key("rune", typed) + key("enter", ""))
	f.Add(key("rune", typed) + `{"type":"command_invoked","id":"1"}` + "\n" + `{"type":"panel_close","panel_id":"hush-1"}`)
	f.Add(`{"type":"hello_ack","cwd":"/"}` + "\r\n" + `{"type":"tool_call","id":"1","name":"hush_run","args":{}}` + "\n{\n[]\nnull\n" + `{"type":"shutdown"}`)
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		d := newBench(password(), password())
		s := &session{wire: agent.NewWire(strings.NewReader(input), &out), panel: &d.panel}
		s.call = func(context.Context, agent.Caller, string, json.RawMessage) agent.Result {
			return agent.Result{Text: "done"}
		}
		d.send, d.now = s.send, func() time.Time { return d.rest().clock }
		s.listen(t.Context())
		s.calls.Wait()
		for line := range bytes.Lines(out.Bytes()) {
			var frame outgoing
			err := json.Unmarshal(line, &frame)
			frame.ID = "" // it is the host's own
			if rest, _ := json.Marshal(frame); err != nil || frame.Type == "" || bytes.Contains(rest, []byte(typed)) {
				t.Fatalf("wrote %s", line)
			}
		}
		if len(d.answers) > len(d.items) {
			t.Fatalf("%d answers", len(d.answers))
		}
	})
}

func TestStandInsWhileAValueIsTyped(t *testing.T) {
	w := gatetest.New(t)
	request := w.Run("true")
	request.Run.Ask = []string{"OTP"}
	plan, err := w.Gate.Plan(request)
	gatetest.Must(t, err)
	d := newBench(plan).rest().keys("1", "tab", "2", "pagedown", "enter")
	if len(d.answers) != 1 || d.answers[0].Values["OTP"].Reveal() != "12" || d.shown.Choices.Forms["API_KEY"] != terms.Real {
		t.Fatalf("%#v", d.answers)
	}
}
