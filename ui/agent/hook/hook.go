// Package hook speaks the agent clients' hook protocols. The checks are in runner/hook.
package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"hush/runner/hook"
	"hush/ui/agent"
	"hush/vault"
	"hush/vault/crash"
	"hush/vault/problem"
)

// Hook answers one event of a client.
type Hook struct {
	hook.Checker
	// Deny also refuses to let file tools into hush's home, or read plaintext files of secrets.
	Deny bool
}

// Answer reads an event and writes the reply. It never fails, since some clients
// would then stop: what it could not check passes, and the person is told once.
func (h Hook) Answer(stdin io.Reader, stdout, stderr io.Writer) {
	var answer reply
	e, err := readEvent(stdin)
	if err == nil {
		answer, err = h.check(e)
	}
	out := json.NewEncoder(stdout)
	out.SetEscapeHTML(false)
	if err != nil {
		warning := "hush could not check this for secrets: " + problem.Line(err)
		if h.firstTime(e.Session, warning) {
			fmt.Fprintln(stderr, warning)
			answer.SystemMessage = warning
		}
	}
	if h.Client == copilot && answer.SystemMessage != "" {
		_ = out.Encode(map[string]string{"type": "progress", "message": answer.SystemMessage})
		answer.SystemMessage = ""
	}
	_ = out.Encode(answer) // there is no one left to tell
}

// check tells the events apart by what they carry, since the clients name them differently.
func (h Hook) check(e event) (_ reply, err error) {
	defer crash.Catch(&err)
	p := protocolOf(h.Client)
	switch {
	case e.Result != nil:
		return h.afterTool(e.Result, p)
	case len(e.Batch) > 0 && h.Client == qwen: // it can replace an error, but only the last call's
		return h.afterTool(e.Batch[len(e.Batch)-1].Result, p)
	case len(e.Batch) > 0:
		return h.afterBatch(e)
	case e.Input != nil:
		return h.beforeTool(e, p), nil
	case e.Prompt != nil:
		refusal, err := h.Prompt(*e.Prompt, e.Dir)
		if refusal == nil {
			return reply{}, err
		}
		return p.stopPrompt(problem.Line(refusal)), err
	case h.Client == claude && e.Name == "SessionStart":
		return reply{}, h.trapFailures(os.Getenv("CLAUDE_ENV_FILE"))
	case h.Client == copilot && e.CopilotSource != "": // it does not pass on a server's instructions
		return reply{Context: agent.Instructions}, nil
	}
	return reply{}, nil
}

func (h Hook) afterTool(raw json.RawMessage, p protocol) (reply, error) {
	result, err := parseResult(raw)
	if err != nil {
		return reply{}, err
	}
	masked, err := h.Mask(result.texts...)
	if len(masked.Texts) != len(result.texts) || len(masked.Names) == 0 {
		return reply{}, err
	}
	return p.replaceResult(result.with(masked.Texts)), nil
}

// afterBatch sees the results as the model is about to. It can only stop the turn,
// and is for the errors that Claude Code let no hook replace.
func (h Hook) afterBatch(e event) (reply, error) {
	var texts []string
	for _, call := range e.Batch {
		texts = append(texts, textOf(call.Result))
	}
	masked, err := h.Mask(texts...)
	if len(masked.Names) == 0 {
		return reply{}, err
	}
	return stop("hush stopped this turn, because a tool's error holds the value of " + vault.Some(masked.Names) +
		". Use /rewind to go back before that call, or the model will read it."), nil
}

func (h Hook) beforeTool(e event, p protocol) reply {
	in := e.input()
	refusal := cmp.Or(hook.Command(in.command, e.Dir), hook.Patch(in.patch, e.Dir))
	for _, text := range in.written {
		refusal = cmp.Or(refusal, hook.Write(text, in.path, e.Dir))
	}
	if h.Deny && in.path != "" {
		refusal = cmp.Or(refusal, h.Open(in.path, e.Dir, len(in.written) > 0))
	}
	switch {
	case refusal != nil:
		return p.refuseTool(problem.Line(refusal))
	// Only Claude Code still applies the person's own deny and ask rules after a hook's allow.
	case h.Client == claude && e.Tool == "Bash" && e.Mode != "plan" && h.LeftToHush(in.command):
		return decide("allow", "hush asks for itself")
	}
	return reply{}
}

// firstTime reports whether a session has not had this warning yet. With no session, a day counts as one.
func (h Hook) firstTime(session, warning string) bool {
	session = cmp.Or(session, time.Now().Format(time.DateOnly))
	id := sha256.Sum256(fmt.Appendln(nil, os.Getuid(), h.Home, h.Client, session, warning))
	mark, err := os.OpenFile(filepath.Join(os.TempDir(), fmt.Sprintf("hush-warned-%.8x", id)), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = mark.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}
