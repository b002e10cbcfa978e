package hook

import "encoding/json"

// reply is the fields that the clients read from a hook. Each is sent only those that it knows.
type reply struct {
	Continue      *bool     `json:"continue,omitempty"`
	StopReason    string    `json:"stopReason,omitempty"`
	Decision      string    `json:"decision,omitempty"`
	Reason        string    `json:"reason,omitempty"`
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      *specific `json:"hookSpecificOutput,omitempty"`

	// Copilot's own.
	permission
	ModifiedResult json.RawMessage `json:"modifiedResult,omitempty"`
	ModifiedPrompt string          `json:"modifiedPrompt,omitempty"`
	Context        string          `json:"additionalContext,omitempty"`
}

type specific struct {
	Event string `json:"hookEventName"`
	permission
	Output json.RawMessage `json:"updatedToolOutput,omitempty"`
}

type permission struct {
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
}

// protocol is how one client is told each thing.
type protocol struct {
	replaceResult func(masked json.RawMessage) reply
	refuseTool    func(why string) reply
	stopPrompt    func(why string) reply
}

// The clients that have a hook. opencode's plugin speaks as Claude Code does.
const (
	claude   = "claude-code"
	codex    = "codex"
	gemini   = "gemini"
	opencode = "opencode"
	copilot  = "copilot"
	qwen     = "qwen"
)

// Clients returns the names of the clients that have a hook.
func Clients() []string { return []string{claude, codex, gemini, opencode, copilot, qwen} }

// leadIn starts a result that a client will present as an error, since it lets a hook replace one in no other way.
const leadIn = "hush masked a secret in this result. The tool ran, and this says nothing of whether it failed.\n"

func protocolOf(client string) protocol {
	block := func(why string) reply { return reply{Decision: "block", Reason: why} }
	p := protocol{
		replaceResult: func(masked json.RawMessage) reply {
			return reply{Specific: &specific{Event: "PostToolUse", Output: masked}}
		},
		refuseTool: func(why string) reply { return decide("deny", why) },
		stopPrompt: block,
	}
	switch client {
	case codex:
		p.replaceResult = func(masked json.RawMessage) reply { return block(leadIn + textOf(masked)) }
	case gemini:
		p.replaceResult, p.refuseTool = func(masked json.RawMessage) reply { return block(leadIn + textOf(masked)) }, block
	case qwen:
		p.replaceResult = func(masked json.RawMessage) reply { return stop(leadIn + textOf(masked)) }
	case copilot:
		p.replaceResult = func(masked json.RawMessage) reply { return reply{ModifiedResult: masked} }
		p.refuseTool = func(why string) reply { return reply{permission: permission{"deny", why}} }
		p.stopPrompt = func(why string) reply {
			return reply{ModifiedPrompt: "Tell the person this, and do nothing else: " + why}
		}
	}
	return p
}

func decide(decision, why string) reply {
	return reply{Specific: &specific{Event: "PreToolUse", permission: permission{decision, why}}}
}

func stop(why string) reply { return reply{Continue: new(false), StopReason: why} }
