// Package facts words a request for the person who answers it, as plain
// labelled rows. Every approval card is drawn from it, so all say the same.
package facts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/runner"
	"hush/runner/policy"
	"hush/ui/inert"
	"hush/ui/phrase"
	"hush/vault/varname"
)

// WordsHeading goes above the agent's words.
const WordsHeading = "WRITTEN BY THE AGENT · not verified"

// Tone is how much attention a row asks for.
type Tone int

const (
	Plain Tone = iota
	// Main is the thing asked for: the command, the call, the names to add.
	Main
	Quiet
	Warning
	Safe
)

// Row is one fact. Its text is inert and has no line break.
type Row struct {
	// Label is at most 8 characters, and empty if the row continues the one above.
	Label string
	Text  string
	Tone  Tone
	// Vital rows are never shortened, and are seen before the request is allowed.
	Vital bool
	// Bulk rows are never shortened either, but may lie out of sight below the
	// others. A small screen may cut a row that is neither to one line.
	Bulk bool
}

// Card is all that there is to say about a request.
type Card struct {
	Title string
	// Rows are what hush has established.
	Rows []Row
	// Words are the agent's own, inert, line by line. Keep them apart from Rows.
	Words []string
}

// Length is how much of a long list or a body a card spells out.
type Length int

const (
	// Brief sums the secrets up in three rows at most.
	Brief Length = iota
	// Usual has a row for each secret, up to a dozen.
	Usual
	// Whole leaves nothing out but the end of a body over 256 KiB.
	Whole
)

// Of words a plan. standIns holds the person's switches, and may be nil.
func Of(plan *runner.Plan, length Length, standIns map[string]bool) Card {
	w := &writer{plan: plan, length: length, standIns: standIns}
	w.requester()
	switch plan.Kind {
	case runner.Command:
		w.command()
	case runner.HTTP:
		w.call()
	case runner.AddValues:
		w.additions()
	case runner.Password:
		w.password()
	}
	w.words()
	return w.Card
}

// Covers completes "t and a cover …" for a grant of this scope.
func Covers(plan *runner.Plan, scope runner.Scope) string {
	what := inert.Line(plan.Covers(scope))
	switch {
	case scope != runner.Exact:
	case plan.Kind == runner.HTTP:
		what = "this method and path"
	default:
		what = "this exact command"
	}
	return what + ", here, with these sets"
}

type writer struct {
	Card
	plan     *runner.Plan
	length   Length
	standIns map[string]bool
}

func (w *writer) add(label string, tone Tone, text string) {
	w.Rows = append(w.Rows, Row{Label: label, Text: inert.Line(text), Tone: tone})
}

func (w *writer) vital(label string, tone Tone, text string) {
	w.add(label, tone, text)
	w.Rows[len(w.Rows)-1].Vital = true
}

// labelFrom labels the rows added since there were n, if any were.
func (w *writer) labelFrom(n int, label string) {
	if n < len(w.Rows) {
		w.Rows[n].Label = label
	}
}

func (w *writer) requester() {
	plan := w.plan
	w.add("Process", Plain, fmt.Sprintf("%s, pid %d", cmp.Or(plan.Process.Name, "unknown"), plan.Process.PID))
	project := phrase.Tilde(plan.Project.Folder)
	switch names := plan.Layers.SetNames(); len(names) {
	case 0:
	case 1:
		project += " → set " + names[0]
	default:
		project += " → sets " + strings.Join(names, ", ")
	}
	w.add("Project", Plain, project)
	if plan.Kind == runner.Command && plan.Project.Dir != plan.Project.Folder {
		w.add("Folder", Plain, phrase.Tilde(plan.Project.Dir))
	}
}

func (w *writer) command() {
	plan := w.plan
	w.Title = "Run this command with secrets?"
	w.vital("Command", Main, showPadding(policy.Quote(plan.Request.Run.Args)))
	w.add("Program", Plain, phrase.Tilde(plan.Command.Program))
	first := len(w.Rows)
	for _, variable := range plan.Environment {
		w.variable(variable)
	}
	w.labelFrom(first, "Env")
	w.warnings()
	w.gifts("Gives")
}

// variable adds one that steers the command. Agents' PATHs are long and differ
// all the time, so only the new folders are shown.
func (w *writer) variable(variable string) {
	name, value, _ := strings.Cut(variable, "=")
	_, asked := w.plan.Request.Run.Env[name]
	switch {
	case name == "PATH" && !asked && w.length != Whole:
		own := filepath.SplitList(os.Getenv(name))
		added := slices.DeleteFunc(filepath.SplitList(value), func(folder string) bool { return slices.Contains(own, folder) })
		if len(added) == 0 {
			w.add("", Quiet, "PATH differs, with no new folder")
		} else {
			w.add("", Plain, "PATH adds "+strings.Join(added, ":"))
		}
	case varname.Steers(name):
		w.vital("", Warning, showPadding(variable))
	default:
		w.vital("", Plain, showPadding(variable))
	}
}

func (w *writer) warnings() {
	first := len(w.Rows)
	for _, warning := range w.plan.Warnings {
		w.vital("", Warning, "! "+warning)
	}
	if w.plan.NoProxy != "" && slices.ContainsFunc(w.plan.Gives, w.hasStandIn) {
		w.add("", Warning, "! stand-ins may not work: "+w.plan.NoProxy)
	}
	w.labelFrom(first, "Warning")
}

func (w *writer) call() {
	call := w.plan.Call
	w.Title = "Send this request with secrets?"
	w.vital("Request", Main, call.Method+" "+call.URL)
	first := len(w.Rows)
	for _, header := range call.Headers {
		w.vital("", Plain, showPadding(header))
	}
	w.labelFrom(first, "Headers")
	w.warnings()
	w.gifts("Sends")
	w.body(w.plan.Request.HTTP.Body)
}

func (w *writer) body(body []byte) {
	if len(body) == 0 {
		return
	}
	shown := min(len(body), [...]int{Brief: 2 << 10, Usual: 2 << 10, Whole: 256 << 10}[w.length])
	w.add("Body", Plain, showPadding(string(body[:shown])))
	w.Rows[len(w.Rows)-1].Bulk = true
	if shown < len(body) {
		w.add("", Warning, fmt.Sprintf("… and %d more bytes", len(body)-shown))
	}
}

func (w *writer) additions() {
	w.Title = "Add a secret?"
	var names []string
	for _, prompt := range w.plan.Prompts {
		names = append(names, prompt.Name)
	}
	if len(names) > 1 {
		w.Title = fmt.Sprintf("Add %d secrets?", len(names))
	}
	w.vital("Adds", Main, strings.Join(names, ", "))
	w.vital("To set", Plain, w.plan.SavesTo)
	w.warnings()
}

func (w *writer) password() {
	fetch := w.plan.Request.Fetch
	w.Title = "Password required"
	w.vital("URL", Main, w.plan.Call.URL)
	if fetch.Header != "" {
		w.vital("Sent in", Plain, "header "+showPadding(fetch.Header))
	} else {
		w.vital("Sent as", Plain, "Basic auth, for "+showPadding(fetch.Login()))
	}
	w.warnings()
}

func (w *writer) words() {
	request := w.plan.Request
	var words []string
	if why := strings.TrimSpace(request.Why); why != "" {
		words = strings.Split(why, "\n")
	}
	if request.Add != nil {
		for _, secret := range request.Add.Secrets {
			if secret.Note != "" {
				words = append(words, "Note for "+secret.Name+": "+secret.Note)
			}
		}
	}
	if name := request.Caller.Name; name != "" && name != w.plan.Process.Name && (w.length != Brief || len(words) > 0) {
		words = append(words, "(calls itself "+name+")")
	}
	for _, line := range words {
		w.Words = append(w.Words, inert.Line(line))
	}
}

// showPadding makes a run of spaces visible, since a long one could push text
// to where it passes for a row of its own.
func showPadding(text string) string { return strings.ReplaceAll(text, "    ", "····") }
