package agent

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"hush/runner/jobs"
	"hush/runner/queue"
)

// reported words a job's report.
func reported(report jobs.Report) reply {
	r := reply{body: report.Output}
	r.ifCut = "next: " + suggest("hush_job", arguments{ID: report.ID, Find: "TEXT"}) + " gives the lines that hold a text"
	if found := report.Found; found != nil {
		r.ifCut = "next: find a longer text"
		r.tell(fmt.Sprintf("%d line(s) hold that text", found.Lines))
		if found.Dropped > 0 {
			r.tell(fmt.Sprintf("the first %d lines are no longer kept, and were not searched", found.Dropped))
		}
	}
	if report.Joined {
		r.tell(fmt.Sprintf("joined request %s, the same call from %s ago; it was not started twice", report.ID, time.Since(report.Since).Round(time.Second)))
	}
	r.tell(report.Notices...)
	for _, note := range report.Result.Notes {
		r.tellProblem(&note)
	}
	switch {
	case !report.Done:
		r.unfinished(report)
	case report.Failure != nil:
		failure := failed(report.Failure)
		r.status, r.notes = failure.status, append(r.notes, failure.notes...)
		r.isError = !report.Stopping
		if report.Stopping {
			r.status = "stopped · " + r.status
		}
	default:
		r.finished(report)
	}
	return r
}

// unfinished is no error: some clients drop a server after a few in a row.
func (r *reply) unfinished(report jobs.Report) {
	wait := suggest("hush_job", arguments{ID: report.ID})
	switch report.State {
	case queue.NoWindow:
		r.status = "waiting · id " + report.ID + " · no hush window is open, so nobody can approve this yet"
		r.next("ask the person to run `hush` in a terminal; the request is held for 10 minutes and will appear there. Then call %s", wait)
	case queue.Running:
		r.status = fmt.Sprintf("running · id %s · asked %s ago", report.ID, time.Since(report.Since).Round(time.Second))
		r.next("%s waits for more; %s stops it", wait, suggest("hush_job", arguments{ID: report.ID, Stop: true}))
	default:
		r.status = "waiting · id " + report.ID + " · the person has not answered in hush yet"
		r.next("%s waits for their answer; if they do not see the request, ask them to run `hush` and press 4", wait)
	}
}

func (r *reply) finished(report jobs.Report) {
	request, result := report.Request, report.Result
	switch {
	case request.Run != nil:
		exit := fmt.Sprint("exit ", result.Exit)
		if result.Signal != 0 {
			exit += fmt.Sprintf(" (signal %s)", cmp.Or(unix.SignalName(result.Signal), strconv.Itoa(int(result.Signal))))
		}
		r.status = fmt.Sprintf("%s · injected %d secret(s) · %d value(s) masked in output", exit, result.Injected, len(result.Masked))
		switch {
		case !result.Stopped:
			r.isError = result.Exit != 0
		case report.Stopping:
			r.status = "stopped · " + r.status
		default:
			r.status, r.isError = "stopped by the person · "+r.status, true
			r.next("ask them before you run it again")
		}
	case request.Add != nil:
		r.status = fmt.Sprintf("saved %s in set %q (not shown)", strings.Join(result.Saved, ", "), result.SavedIn)
		r.next("use it with hush_run or hush_request")
	case result.HTTP == nil:
		r.status, r.isError = "failed: the window gave no reply; use the same version of hush for it and the agent", true
	case request.HTTP != nil:
		r.status = "HTTP " + result.HTTP.Status
		if len(result.Masked) > 0 {
			r.status += fmt.Sprintf(" · %d value(s) masked (a marker is not the value)", len(result.Masked))
		}
	default:
		outcome := "fetched " + request.Fetch.URL + " successfully"
		if result.HTTP.Code >= 300 {
			outcome = request.Fetch.URL + " answered HTTP " + result.HTTP.Status
		}
		r.status = fmt.Sprintf("%s (password was %d characters, not shown)", outcome, result.PasswordLength)
	}
}
