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
	"hush/runner/httpcall"
	"hush/runner/policy"
	"hush/runner/queue"
	"hush/ui/agent"
	"hush/ui/facts"
	"hush/ui/kit"
	"hush/vault/keystore"
)

// desk is a panel over a list of requests, with a clock that the test moves.
type desk struct {
	panel
	clock   time.Time
	items   []queue.Item
	refusal error
	answers []runner.Answer
	frames  []outgoing
}

func newDesk(plans ...*runner.Plan) *desk {
	d := &desk{}
	for i, plan := range plans {
		d.items = append(d.items, queue.Item{ID: i + 1, Plan: plan})
	}
	d.queue, d.now, d.send = d, func() time.Time { return d.clock }, func(frame outgoing) { d.frames = append(d.frames, frame) }
	d.refresh()
	return d
}

func (d *desk) Items() []queue.Item { return slices.Clone(d.items) }

func (d *desk) Resolve(item queue.Item, answer runner.Answer) error {
	if !slices.ContainsFunc(d.items, func(listed queue.Item) bool { return listed.ID == item.ID }) {
		return queue.ErrGone
	}
	if d.refusal == nil {
		d.answers = append(d.answers, answer)
	}
	return d.refusal
}

func (d *desk) rest() *desk {
	d.clock = d.clock.Add(facts.QuietTime)
	return d
}

// keys presses characters and named keys, 100 ms apart.
func (d *desk) keys(keys ...string) *desk {
	id := d.id()
	for _, key := range keys {
		if d.clock = d.clock.Add(100 * time.Millisecond); len(key) > 1 {
			d.press(id, key, "")
		} else {
			d.press(id, "rune", key)
		}
	}
	return d
}

func (d *desk) screen() string {
	view := d.card.view()
	return strings.Join(view.Lines, "\n") + "\n" + view.Footer
}

func command(args ...string) *runner.Plan {
	return &runner.Plan{
		Kind: runner.Command, Request: runner.Request{Run: &runner.Run{Args: args}}, Command: policy.Command{Prefix: args[:1]},
		Gives: []runner.Gift{{Name: "API_KEY", Hosts: []string{"api.example.com"}}},
	}
}

func password() *runner.Plan {
	return &runner.Plan{
		Kind: runner.Password, Request: runner.Request{Fetch: &runner.Fetch{}}, Call: &httpcall.Prepared{URL: "http://localhost/"},
		Prompts: []runner.Prompt{{Name: runner.PasswordName}},
	}
}

func TestTypingMeantForThePromptAnswersNothing(t *testing.T) {
	d := newDesk(command("make"), command("make", "deploy"))
	d.keys(strings.Split("yes try that again", "")...)
	d.rest().keys("o", "k", "a", "y", "enter")
	if len(d.answers) > 0 {
		t.Fatalf("answers: %v", d.answers)
	}
	d.rest().keys("y", "y", "y", "y", "y", "y")
	if d.keys("y"); len(d.answers) != 1 || !strings.Contains(d.screen(), "make deploy") {
		t.Fatalf("answers: %v\n%s", d.answers, d.screen())
	}
}

func TestLongCommandIsSeenBeforeItIsAllowed(t *testing.T) {
	d := newDesk(command("make", strings.Repeat("宽x\n", 200), "the-end")).rest()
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
	d := newDesk(command("gh", "pr")).rest().keys("w", "s")
	if screen := d.screen(); !strings.Contains(screen, "cover gh *") || !strings.Contains(screen, "stand-in; the real value") {
		t.Fatal(screen)
	}
	if d.keys("a"); d.answers[0].Verdict != runner.Always || d.answers[0].Scope != runner.Prefix || !d.answers[0].StandIns["API_KEY"] {
		t.Fatalf("%#v", d.answers)
	}
}

func TestSeveralValuesAndALockedVault(t *testing.T) {
	d := newDesk(&runner.Plan{Kind: runner.AddValues, Prompts: []runner.Prompt{{Name: "ID", Stored: true}, {Name: "KEY", Stored: true}}}).rest()
	d.refusal = fmt.Errorf("the key: %w", keystore.ErrLocked)
	if d.keys("enter", "a", "enter", "b", "enter"); !strings.Contains(d.screen(), "Run hush in a terminal") {
		t.Fatal(d.screen())
	}
	d.refusal = nil
	if d.rest().keys("c", "enter", "d", "enter"); len(d.answers) != 1 || d.answers[0].Values["ID"] != "c" || d.answers[0].Values["KEY"] != "d" {
		t.Fatalf("%#v", d.answers)
	}
}

func TestPasswordPanelOutlivesItsRequest(t *testing.T) {
	d := newDesk(password(), command("make")).rest().keys("p", "a")
	d.items = d.items[1:]
	d.refresh()
	if d.keys("s", "y"); slices.ContainsFunc(d.frames, func(frame outgoing) bool { return frame.Type == "panel_close" }) {
		t.Fatal("the rest of the password would have gone to zut's prompt")
	}
	if d.keys("enter"); len(d.answers) > 0 || !strings.Contains(d.screen(), "make") {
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
		d := newDesk(password(), password())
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
	plan := command("make")
	plan.Prompts = []runner.Prompt{{Name: "OTP"}}
	d := newDesk(plan).rest().keys("1", "tab", "2", "enter")
	if len(d.answers) != 1 || d.answers[0].Values["OTP"] != "12" || !d.answers[0].StandIns["API_KEY"] {
		t.Fatalf("%#v", d.answers)
	}
}
