package agent

import (
	"fmt"
	"strings"
)

// Instructions tell an agent when to use the tools. Some clients cut them at 2 KB.
const Instructions = `hush lets you use this project's secrets (API keys, tokens, database URLs) without seeing them.
- To run a command that needs secrets, call hush_run instead of your shell. To call an HTTP API with one, call hush_request instead of curl.
- Never read .env files, and never ask the person to paste a secret into the chat. If one is missing, call hush_add_secret: they type it into hush.
- hush_list_secrets shows the names. hush_provision says what a CLI needs. hush_check_repo says what the code needs.
- Values come back as [redacted:NAME]. That marker is not the value: never copy it into a file or a command. No tool reveals a value, so do not try to print one.
- The person approves each use in hush. If a result says waiting or running, call hush_job with its id rather than doing the work another way. If they deny it, do not retry.
- Pass cwd, the project's absolute path, when you know it.`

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
	cwd := optional("cwd", text, "Absolute path of the folder to work in. Default: the project that you have open.")
	set := optional("set", text, "Look in this set instead of those that the project uses.")
	sets := optional("sets", texts, "Use these sets instead of the project's. Later ones win.")
	stage := optional("stage", text, "A stage, such as test or production.")
	why := optional("why", text, "One sentence for the person who approves.")
	wait := optional("wait", seconds, "Answer after at most this many seconds; 0 is at once. It keeps running.")
	until := optional("until", text, "Answer as soon as new output holds this text, such as a server's ready line.")
	return []Tool{{
		Name: "hush_run", Title: "Run a command with secrets", Effect: Anything, do: (*call).run,
		Description: "Run a command with the project's secrets in its environment, once the person approves. Use it instead of your shell for anything that needs " +
			"an API key, token or database URL. There is no shell: no pipes, and $NAME in args is not expanded. Returns the exit code and the output, " +
			"in which each secret is the marker [redacted:NAME], not its value.",
		params: []param{
			required("command", "The program alone, such as npm or ./deploy.sh."),
			optional("args", texts, "Its arguments, one per item."),
			sets,
			optional("only", texts, "Give the command only these secrets."),
			optional("env", pairs, "More variables, which win over stored ones. Not for secrets."),
			optional("stdin", text, "Name of a secret to feed on standard input."),
			optional("files", texts, "Names of secrets whose variable holds the path of a private temporary file instead of the value."),
			optional("ask", texts, "Variable names for one-time values, such as a TOTP code, that the person types. Never stored."),
			optional("capture", text, "Store stdout as a new secret with this name instead of showing it. For a command that issues a credential."),
			wait, until, why, cwd,
		},
	}, {
		Name: "hush_request", Title: "Call an HTTP API with a secret", Effect: Anything, do: (*call).request,
		Description: `Make an HTTP request with a stored secret, once the person approves. Use it instead of curl. Write $NAME where the value goes, ` +
			`as in headers {"Authorization": "Bearer $API_KEY"}; $$ is a dollar. Returns the status and the body, with secrets masked.`,
		params: []param{
			required("url", "An https URL; http only for localhost."),
			optional("method", text, "Default: GET, or POST with a body."),
			optional("headers", pairs, "Header names and values. $NAME is replaced in the values."),
			optional("body", text, "The body, as literal text."),
			optional("substitute", texts, "Also replace $NAME in these places.", "body", "query"),
			optional("user", text, "Basic auth, as name:$PASSWORD_NAME."),
			sets,
			optional("capture", text, "Store a credential from the reply as a new secret instead of showing it: NAME for the whole body, or NAME=field.path for a JSON field."),
			why, cwd,
		},
	}, {
		Name: "hush_job", Title: "Wait for or stop a request", Effect: ChangesVault, do: (*call).job,
		Description: "Wait for a hush request that was waiting or running, and get its new output or its result. Call it again until the request ends.",
		params: []param{
			required("id", "The id from the earlier result."),
			optional("stop", flag, "Stop the command, or withdraw the request."),
			optional("find", text, "Get the lines of its whole output that hold this text."),
			wait, until, cwd,
		},
	}, {
		Name: "hush_list_secrets", Title: "List secret names", do: (*call).listSecrets,
		Description: "List the names of the secrets that this project gets, and the set that each comes from. Never values. Use it instead of reading .env.",
		params:      []param{set, stage, cwd},
	}, {
		Name: "hush_list_sets", Title: "List sets", do: (*call).listSets,
		Description: "List the sets (named groups of secrets, such as staging or production), and which of them this project uses.",
		params:      []param{cwd},
	}, {
		Name: "hush_describe_secret", Title: "Describe a secret", do: (*call).describe,
		Description: "Tell whether a secret is set, its length, its public prefix (such as sk_test_), who set it and when, and the hosts it may go to. Never the value.",
		params:      []param{required("key", "The secret's name."), set, stage, cwd},
	}, {
		Name: "hush_check_repo", Title: "Find missing variables", do: (*call).checkRepo,
		Description: "Find the environment variables that the code reads and the vault lacks, required ones first, with file and line.",
		params:      []param{optional("path", text, "A folder or file inside the project. Default: cwd."), stage, cwd},
	}, {
		Name: "hush_provision", Title: "Check what a CLI needs", do: (*call).provision,
		Description: "Before you run a CLI that needs credentials (gh, stripe, aws, wrangler ...), learn which variables it needs and which sets have them. " +
			"Returns the hush_run call to make, or the hush_add_secret calls for what is missing.",
		params: []param{
			required("tool", "The CLI's name."),
			optional("service", text, "The service that it talks to, if hush does not know the CLI."),
			set, cwd,
		},
	}, {
		Name: "hush_add_secret", Title: "Ask the person for a secret", Effect: ChangesVault, do: (*call).addSecret,
		Description: "Ask the person to type a secret into hush, which stores it. You learn only that it was saved or declined. " +
			"Use it instead of asking for a value in the chat. Give key or service.",
		params: []param{
			optional("key", text, "The variable's name, such as STRIPE_SECRET_KEY."),
			optional("service", text, "Ask for all that this service still needs, such as aws."),
			optional("set", text, "The set to store it in, which may be new. Default: the project's own."),
			optional("where", text, "Where a new set goes: the person's library (default), or the project's repository, to be shared.", "library", "project"),
			why, cwd,
		},
	}, {
		Name: "fetch_with_password", Title: "Fetch a URL with a typed password", Effect: ReadsNetwork, do: (*call).fetch,
		Description: "Fetch a URL that needs a password, token or TOTP code which is not stored. The person types it into a masked panel; " +
			"hush sends it as Basic auth or in a header, keeps nothing, and returns the masked body.",
		params: []param{
			required("url", "An https URL; http only for localhost."),
			optional("user", text, "The Basic auth user name. Default: user."),
			optional("header", text, `Send the password in this header instead, such as "X-Token" or "Authorization: Bearer".`),
			cwd,
		},
	}, {
		Name: "hush_list_accounts", Title: "List sets (deprecated)", do: (*call).listSets,
		Description: "Deprecated: use hush_list_sets.",
		params:      []param{cwd},
	}}
}
