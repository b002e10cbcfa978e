package agent

import (
	"fmt"
	"io"
	"strings"

	"hush/runner"
	"hush/runner/jobs"
	"hush/ui/inert"
	"hush/vault/problem"
)

// The shares of a result's size; the body gets the rest.
const (
	maxStatus = 2500
	maxNotes  = 2500
)

// Result is a tool's answer: valid UTF-8 of at most [jobs.MaxText] bytes.
type Result struct {
	Text    string
	IsError bool
}

// reply is a result in parts. All but the body is made inert.
type reply struct {
	status  string
	body    jobs.Output
	notes   []string
	ifCut   string // a last note, if the body does not fit
	isError bool
}

// row adds a line to the body.
func (r *reply) row(format string, texts ...any) {
	_, _ = io.WriteString(&r.body, inert.Line(fmt.Sprintf(format, texts...))+"\n")
}

// tell passes on lines from the gate or the vault.
func (r *reply) tell(lines ...string) {
	for _, line := range lines {
		r.notes = append(r.notes, "hush: "+line)
	}
}

// tellProblem passes on an error that does not fail the call.
func (r *reply) tellProblem(err error) {
	why := problem.Of(err)
	r.tell(why.What)
	if why.Next.Text != "" {
		r.next("%s", wordStep(why.Next))
	}
}

// next says what the agent should do.
func (r *reply) next(format string, texts ...any) {
	r.notes = append(r.notes, "next: "+fmt.Sprintf(format, texts...))
}

func (r *reply) result() Result {
	var notes []string
	for _, note := range r.notes {
		notes = append(notes, inert.Line(note))
	}
	status, end := clip(inert.Line(r.status), maxStatus), clip(strings.Join(notes, "\n"), maxNotes)
	if r.ifCut != "" && !r.body.Fits(jobs.MaxText-len(status)-len(end)-2) {
		end = strings.TrimPrefix(end+"\n"+r.ifCut, "\n")
	}
	if !r.body.Empty() {
		status += "\n" + strings.TrimSuffix(r.body.Text(jobs.MaxText-len(status)-len(end)-2), "\n")
	}
	if end != "" {
		status += "\n" + end
	}
	return Result{status, r.isError}
}

func clip(text string, limit int) string {
	var output jobs.Output
	_, _ = io.WriteString(&output, text)
	return output.Text(limit)
}

// failed starts with the outcome, because some clients drop the error flag.
func failed(failure *runner.Failure) reply {
	r := reply{status: string(failure.Outcome) + ": " + failure.What, isError: true}
	if failure.Next.Text != "" {
		r.next("%s", wordStep(failure.Next))
	}
	return r
}
