package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hush/runner/action"
	"hush/runner/deliver"
	"hush/runner/deliver/database"
	"hush/runner/deliver/httpkey"
	"hush/runner/terms"
	"hush/scan/mask"
	"hush/vault"
	"hush/vault/problem"
)

// maxWithheldLogins leaves room in a result for its other notes.
const maxWithheldLogins = 4

// tellOfValues gives the notices for values that are not what the requester may expect.
func (r *run) tellOfValues(e *action.Execution) {
	var differing []string
	for _, name := range r.kept {
		stored, _ := r.offers.values.Get(name)
		// Telling an agent whether its value is the stored secret would let it guess.
		if r.environ[name] != stored.Text.Reveal() || e.Plan.Caller.Agent && !stored.Plain {
			differing = append(differing, name)
		}
		if !stored.Plain {
			e.Hide(mask.Secret{Name: name, Value: r.environ[name]})
		}
	}
	if len(differing) > 0 && !e.Plan.Caller.Tool {
		e.Notice(fmt.Sprintf("already set, and kept in place of the stored value: %s (--override reverses that)", vault.Some(differing)))
	}
	// A server's job may never get to its notes. They replace these when it does.
	if e.Plan.Caller.Tool {
		for _, note := range r.withheldLogins() {
			e.Notice(note.What)
		}
		if line := r.formsLine(false); line != "" {
			e.Notice(line)
		}
	}
	if !r.StandIns {
		return
	}
	byReason := map[string][]string{}
	var reasons []string
	for _, g := range r.forms {
		line := "the command gets the real value of %s: " + cmp.Or(g.unfit, "that was asked for")
		if g.form == terms.StandIn && g.unfit != "" {
			line = "the stand-in for %s may not work: " + g.unfit
		} else if g.form != terms.Real {
			continue
		}
		byReason[line] = append(byReason[line], g.Name)
		if len(byReason[line]) == 1 {
			reasons = append(reasons, line)
		}
	}
	for _, line := range reasons {
		e.Notice(strings.Replace(line, "%s", vault.Some(byReason[line]), 1))
	}
}

// formsLine names the secrets that the command does not have as they are.
func (r *run) formsLine(withStandIns bool) string {
	var parts []string
	for _, kind := range []struct {
		form  terms.Form
		label string
	}{{terms.StandIn, "stand-ins"}, {terms.MadeUp, "made-up"}, {terms.Nothing, "withheld"}} {
		if names := r.forms.names(kind.form); len(names) > 0 && (kind.form != terms.StandIn || withStandIns) {
			parts = append(parts, kind.label+": "+vault.Some(names))
		}
	}
	return strings.Join(parts, "; ")
}

// withheldLogins says why the command has no login for a database. It may use another without a word, and succeed.
func (r *run) withheldLogins() (notes []problem.Problem) {
	for _, g := range r.forms {
		if !r.forAgent || g.form != terms.Nothing || g.unfit == database.NoHost || !r.isLogin(g.Value) {
			continue
		}
		note := problem.Problem{What: g.Name + ", a database login, is withheld; no stand-in: " + g.unfit}
		if g.standIn != nil {
			note.What = g.Name + ", a database login, is withheld; the person can give its stand-in with A in the window's Secrets pane"
		} else if g.unfit == database.NeedsEncoding {
			note.Next = g.StoreAnew("store it percent-encoded")
		}
		if notes = append(notes, note); len(notes) == maxWithheldLogins {
			break
		}
	}
	return notes
}

func (r *run) isLogin(value deliver.Value) bool {
	return slices.ContainsFunc(databases, func(protocol deliver.Protocol) bool {
		standIn, unfit := protocol(value, deliver.Offer{Beside: r.offers.beside(value)})
		return standIn != nil || unfit != ""
	})
}

// hasFailed leaves out a command that was ended from outside.
func hasFailed(result action.Result) bool {
	return result.Exit != 0 && result.Signal == 0 && !result.Stopped
}

// explain returns the notes that tell the requester what its command had, and had not.
func (r *run) explain(e *action.Execution, result action.Result, delivered []problem.Problem) (notes []problem.Problem) {
	for _, note := range delivered {
		notes = append(notes, note.Map(e.Mask))
	}
	failed := hasFailed(result)
	notes = append(notes, r.withheldLogins()...)
	var hostless []string
	for _, g := range r.forms {
		if failed && r.forAgent && g.form == terms.Nothing && g.unfit == httpkey.NoHosts {
			hostless = append(hostless, g.Name+" of set "+g.Set)
		}
	}
	if len(hostless) > 0 {
		notes = append(notes, problem.Problem{What: "a key that is sent over HTTP gets a stand-in once the person gives it its hosts; these secrets have none: " + vault.Some(hostless)})
	}
	if line := r.formsLine(failed); line != "" && r.forAgent {
		note := problem.Problem{What: line}
		askReal := problem.Next("only if the command needs a real value, ask the person with {}", problem.Do("--real", "NAME"))
		switch withheld := r.forms.include(terms.Nothing); {
		case failed && withheld:
			note.Next = problem.Next("if any value would do, the person can give a made-up one with A in the window's Secrets pane").Then(askReal)
		case failed || withheld:
			note.Next = askReal
		}
		notes = append(notes, note)
	}
	if failed && r.sandboxed && r.PrivateDotenv && !r.Dotenv {
		notes = append(notes, problem.Problem{What: "the .env here belongs to another run, so it was hidden from the command"})
	}
	if failed && r.sandboxed && !r.inCaller {
		notes = append(notes, problem.Problem{
			What: "it ran in hush's sandbox",
			Next: problem.Next("if it needs docker, the keyring or a hidden path, ask with {}", problem.Do("--allow", "docker")),
		})
	}
	return notes
}
