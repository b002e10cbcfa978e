package requests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"hush/runner"
	"hush/runner/queue"
	"hush/ui/cardtext"
	"hush/ui/inert"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/problem"
)

// requestID stays the same from waiting to ended, so the cursor follows a request.
func requestID(id int) string { return strconv.Itoa(id) }

// summary is a request in a few words. A row is drawn at every frame, and a command can be huge.
func summary(plan *runner.Plan) string { return fmt.Sprintf("%.300s", plan.Summary) }

func requestLine(glyph string, plan *runner.Plan, state string, width int) string {
	return kit.Spread(glyph+" "+kit.Cut(kit.Dim.Of(plan.Who()), 12)+"  "+kit.Plain.Of(summary(plan)), state, width)
}

// detail remembers the facts last laid out, which are the same from frame to frame.
type detail struct {
	plan  *runner.Plan
	width int
	lines []string
}

type waitingRow struct{ queue.Item }

func (r waitingRow) id() string   { return requestID(r.ID) }
func (r waitingRow) text() string { return "waiting " + r.Plan.Who() + " " + summary(r.Plan) }

func (r waitingRow) line(width int) string {
	return requestLine(kit.Waiting.Of("●"), r.Plan, kit.Dim.Of(phrase.Age(r.Since)), width)
}

func (r waitingRow) describe(p *Pane, sheet *kit.Sheet) (title, badge string) {
	if p.card != nil {
		return "Request", "" // the card says it all, and nothing should compete with it
	}
	if p.detail.plan != r.Plan || p.detail.width != sheet.Width {
		laid := kit.Sheet{Width: sheet.Width}
		describe(&laid, cardtext.Of(r.Plan, cardtext.Usual))
		p.detail = detail{r.Plan, sheet.Width, laid.Lines}
	}
	sheet.Hints(kit.Binding{Key: "enter", Label: "review and answer"})
	sheet.Gap()
	sheet.Lines = append(sheet.Lines, p.detail.lines...)
	return "Request", kit.Waiting.Of("● waiting " + phrase.Age(r.Since))
}

func (r waitingRow) keys(p *Pane) []kit.Binding {
	return []kit.Binding{{Key: "enter", Label: "review", Help: "review and answer the request", Footer: true, Do: func() { p.review(r.Item) }}}
}

type runningRow struct{ queue.Item }

func (r runningRow) id() string   { return requestID(r.ID) }
func (r runningRow) text() string { return "running " + r.Plan.Who() + " " + summary(r.Plan) }

func (r runningRow) line(width int) string {
	state := kit.Dim.Of("running " + phrase.Age(r.Since))
	if len(r.Stale) > 0 {
		state = kit.Waiting.Of("! stale")
	}
	return requestLine(kit.Accent.Of("▶"), r.Plan, state, width)
}

func (r runningRow) describe(p *Pane, sheet *kit.Sheet) (title, badge string) {
	describeBriefly(sheet, r.Plan)
	if len(r.Stale) > 0 {
		sheet.Item(kit.Waiting.Of("! "), kit.Waiting, vault.Some(r.Stale)+" changed after this command started.")
	}
	if r.InCaller {
		sheet.Gap()
		sheet.Text(kit.Dim, "It holds no secret, so it runs in the agent's own shell.")
	} else {
		sheet.Heading("OUTPUT, as the agent gets it")
		writeOutput(sheet, p.queue.Output(r.ID), max(sheet.Height-len(sheet.Lines), 1))
	}
	return "Request", kit.Accent.Of("▶ running " + phrase.Age(r.Since))
}

func (r runningRow) keys(p *Pane) []kit.Binding {
	return []kit.Binding{{Key: "x", Label: "stop", Help: "stop the command", Footer: true, Do: func() {
		p.shell.Confirm("Stop this command?", summary(r.Plan)+"\n\nIt gets SIGTERM, and SIGKILL 3 seconds later. What it has done stays done.", "stop it", func() {
			p.queue.Stop(r.ID)
		})
	}}}
}

type endedRow struct{ queue.Ended }

func (r endedRow) id() string               { return requestID(r.ID) }
func (r endedRow) text() string             { return "ended " + r.Plan.Who() + " " + summary(r.Plan) }
func (r endedRow) keys(*Pane) []kit.Binding { return nil }

func (r endedRow) outcome() (tone kit.Tone, glyph, text string) {
	text, well := r.Result.Ending()
	if r.Failure != nil {
		text, well = string(r.Failure.Outcome), false
	}
	if well {
		return kit.Good, "✓", text
	}
	return kit.Bad, "✗", text
}

func (r endedRow) line(width int) string {
	tone, glyph, text := r.outcome()
	return requestLine(tone.Of(glyph), r.Plan, kit.Dim.Of(text), width)
}

func (r endedRow) describe(_ *Pane, sheet *kit.Sheet) (title, badge string) {
	describeBriefly(sheet, r.Plan)
	if len(r.Result.Masked) > 0 {
		sheet.Item(kit.Fit(kit.Dim.Of("Masked"), labelWidth), kit.Good, vault.Some(r.Result.Masked))
	}
	if len(r.Result.Saved) > 0 {
		sheet.Item(kit.Fit(kit.Dim.Of("Saved"), labelWidth), kit.Good, vault.Some(r.Result.Saved)+" in "+r.Result.SavedIn)
	}
	for _, note := range r.Result.Notes {
		sheet.Item(kit.Waiting.Of("! "), kit.Waiting, problem.Line(&note))
	}
	if r.Failure != nil {
		sheet.Gap()
		sheet.Error(r.Failure)
	}
	if len(r.Output) > 0 {
		sheet.Heading("OUTPUT, as the agent got it")
		writeOutput(sheet, r.Output, 200)
	}
	tone, glyph, text := r.outcome()
	return "Request", tone.Of(glyph + " " + text)
}

func describeBriefly(sheet *kit.Sheet, plan *runner.Plan) {
	for _, fact := range [][2]string{{"From", plan.Who()}, {"Project", phrase.Tilde(plan.Project.Folder)}, {"Asked", summary(plan)}} {
		sheet.Row(kit.Fit(kit.Dim.Of(fact[0]), labelWidth)+kit.Plain.Of(fact[1]), "")
	}
}

// writeOutput adds the last lines of masked output, without its colours and
// with only the last state of a line that redraws itself.
func writeOutput(sheet *kit.Sheet, output []byte, most int) {
	text := strings.TrimRight(ansi.Strip(string(output)), "\r\n")
	if text == "" {
		sheet.Text(kit.Dim, "Nothing yet.")
		return
	}
	var shown []string
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		line = strings.TrimRight(line, "\r")
		line = strings.ReplaceAll(line[strings.LastIndexByte(line, '\r')+1:], "\t", "  ")
		shown = append(Output(line, sheet.Width), shown...)
		if len(shown) >= most {
			break
		}
	}
	sheet.Lines = append(sheet.Lines, shown[max(len(shown)-most, 0):]...)
}

// Output draws one line of what an agent got, and lights up what was masked in it.
func Output(line string, width int) (lines []string) {
	for _, part := range kit.Fold(inert.Line(line), width-2) {
		drawn := kit.Dim.Of("┆ ")
		for {
			before, rest, found := strings.Cut(part, "[redacted:")
			name, after, closed := strings.Cut(rest, "]")
			if !found || !closed {
				break
			}
			drawn, part = drawn+before+kit.Good.Of("[redacted:"+name+"]"), after
		}
		lines = append(lines, drawn+part)
	}
	return lines
}
