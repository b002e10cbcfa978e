package agent

import (
	"strings"

	"hush/vault/problem"
)

// wordStep words a next step for an agent. What no tool does is left to the person.
func wordStep(step problem.Step) string {
	addressed := strings.Contains(step.Text, "the person")
	return step.In(func(op problem.Op) string {
		switch tool := toolFor(op); {
		case tool != "":
			return tool
		case op.IsFlag():
			return "the command line's " + op.Command()
		case addressed:
			return op.Command()
		case op.Name == problem.Window:
			return "the person, in the hush window,"
		}
		return "the person's " + op.Command()
	})
}

// toolFor returns the tool or argument that does an operation, if any does.
func toolFor(op problem.Op) string {
	switch op.Name {
	case "run":
		return "hush_run"
	case "request":
		return "hush_request"
	case "list":
		return "hush_list_secrets"
	case "describe":
		return "hush_describe_secret"
	case "add":
		return "hush_add_secret"
	case "sets":
		return "hush_list_sets"
	case "scan", "leaks":
		return "hush_check_repo"
	case "--file":
		return argumentFor("files", op)
	case "--set":
		return argumentFor("sets", op)
	case "--only", "--substitute", "--user", "--stdin", "--ask", "--capture", "--stage", "--real", "--as", "--dotenv", "--allow":
		return argumentFor(op.Name[2:], op)
	}
	return ""
}

func argumentFor(name string, op problem.Op) string {
	argument := `the argument "` + name + `"`
	if op.Args != "" {
		argument += " (" + strings.Trim(op.Args, "'") + ")"
	}
	return argument
}
