package agent

import (
	"fmt"
	"strings"
)

// Instructions tell an agent how to work. Some clients show only the first line.
const Instructions = `Prefix any shell command that needs the project's secrets with "hush run -- " (or call hush_run): it gets stand-ins that work like the real values, so never read .env or ask for a secret.
The person approves in hush, and can allow all such commands at once; then sh -c, curl and psql work too. If a call is waiting or running, call hush_job. If denied, do not retry.
[redacted:NAME] is not a value: never copy it. If a secret is missing, call hush_add_secret. Pass cwd, the project's absolute path.`

// Tool is one thing that an agent can call.
type Tool struct {
	Name, Title, Description string
	Effect                   Effect

	params []param
	do     func(*call) (reply, error)
}

// Effect is the most that a tool can do.
type Effect int

// The effects.
const (
	ReadsNames Effect = iota
	ChangesVault
	ReadsNetwork
	Anything
)

// Find returns the named tool.
func Find(name string) (Tool, error) {
	var names []string
	for _, tool := range Tools() {
		if tool.Name == name {
			return tool, nil
		}
		names = append(names, tool.Name)
	}
	return Tool{}, fmt.Errorf("unknown tool%s; the tools are %s", mention(name), strings.Join(names, ", "))
}

// Tools returns every tool, the most used first.
func Tools() []Tool {
	cwd, set := optional("cwd", text, ""), optional("set", text, "")
	sets := optional("sets", texts, "Replace the project's sets.")
	stage := optional("stage", text, "Such as test.")
	why := optional("why", text, "For the person.")
	wait := optional("wait", seconds, "Most seconds to wait.")
	until := optional("until", text, "Answer once output has this.")
	return []Tool{{
		Name: "hush_run", Title: "Run with secrets", Effect: Anything, do: (*call).run,
		Description: "Run a command with the project's secrets, or stand-ins that work like them, in its environment. In a shell: hush run -- CMD. " +
			"$NAME in args is not expanded. Output is masked.",
		params: []param{
			required("command", "The program alone."),
			optional("args", texts, ""),
			stage, sets,
			optional("only", texts, "Give only these names."),
			optional("env", pairs, ""),
			optional("as", pairs, "New name: stored name."),
			optional("real", texts, "Names whose stand-in cannot work."),
			optional("allow", texts, "Open in the sandbox: docker, keyring, a path."),
			optional("dotenv", flag, "Make .env exist."),
			optional("stdin", text, "Secret to feed."),
			optional("files", texts, "Secrets to give as file paths."),
			optional("ask", texts, "One-time values that the person types."),
			optional("capture", text, "Store stdout under this name."),
			wait, until, why, cwd,
		},
	}, {
		Name: "hush_request", Title: "Call an API", Effect: Anything, do: (*call).request,
		Description: `Make an HTTP request with a secret. Write $NAME in headers or user, as in "Bearer $API_KEY".`,
		params: []param{
			required("url", ""),
			optional("method", text, ""),
			optional("headers", pairs, ""),
			optional("body", text, ""),
			optional("substitute", texts, "Also replace $NAME here.", "body", "query"),
			optional("user", text, "Basic auth: name:$NAME."),
			stage, sets,
			optional("capture", text, "Store the reply: NAME or NAME=field.path."),
			why, cwd,
		},
	}, {
		Name: "hush_job", Title: "Follow a request", Effect: ChangesVault, do: (*call).job,
		Description: "Get the new output or result of a waiting or running request.",
		params: []param{
			required("id", ""),
			optional("stop", flag, ""),
			optional("find", text, "Get all lines with this text."),
			wait, until, cwd,
		},
	}, {
		Name: "hush_list_secrets", Title: "List names", do: (*call).listSecrets,
		Description: "List the project's secrets by name. Use instead of reading .env.",
		params:      []param{set, stage, cwd},
	}, {
		Name: "hush_list_sets", Title: "List sets", do: (*call).listSets,
		Description: "List the sets of secrets, and those in use.",
		params:      []param{cwd},
	}, {
		Name: "hush_describe_secret", Title: "Describe a secret", do: (*call).describe,
		Description: "Tell a secret's length, prefix and hosts, never its value.",
		params:      []param{required("key", "Its name."), set, stage, cwd},
	}, {
		Name: "hush_check_repo", Title: "Find missing variables", do: (*call).checkRepo,
		Description: "Find variables that the code reads and the vault lacks.",
		params:      []param{optional("path", text, ""), stage, cwd},
	}, {
		Name: "hush_provision", Title: "Check a CLI", do: (*call).provision,
		Description: "Learn what a CLI (gh, psql, aws ...) needs, and the call that runs it.",
		params:      []param{required("tool", ""), optional("service", text, ""), set, stage, cwd},
	}, {
		Name: "hush_add_secret", Title: "Ask for a secret", Effect: ChangesVault, do: (*call).addSecret,
		Description: "Have the person type a secret into hush, not the chat. Give key or service.",
		params: []param{
			optional("key", text, "Its name."),
			optional("service", text, "Such as aws."),
			set,
			optional("where", text, "For a new set.", "library", "project"),
			why, cwd,
		},
	}, {
		Name: "fetch_with_password", Title: "Fetch with a password", Effect: ReadsNetwork, do: (*call).fetch,
		Description: "Fetch a URL with a password that the person types once, sent as Basic auth or in header.",
		params:      []param{required("url", ""), optional("user", text, ""), optional("header", text, ""), cwd},
	}, {
		Name: "hush_list_accounts", Title: "List sets (deprecated)", do: (*call).listSets,
		Description: "Deprecated: use hush_list_sets.",
		params:      []param{cwd},
	}}
}
