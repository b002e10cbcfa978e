package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/clients"
	"hush/runner/policy"
	"hush/runner/terms"
	"hush/sets"
	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/problem"
)

// maxWays is how many choices of set get a call each.
const maxWays = 5

func (c *call) provision() (r reply, err error) {
	project, err := c.project(c.Set != "")
	if err != nil {
		return r, err
	}
	words := strings.Fields(c.Tool) // agents also write "npx wrangler" or "gh pr list"
	if len(words) == 0 {
		return r, problem.New("no tool was named", "pass tool, the name of a CLI such as gh")
	}
	service, known := serviceOf(words)
	if c.Service != "" {
		if service, err = findService(c.Service); err != nil {
			return r, err
		}
	} else if !known {
		r.status = "not in the catalogue: hush does not know what that tool needs"
		r.row("known services: %s", serviceNames())
		r.next("pass service if it talks to one of those; or see hush_list_secrets, and call hush_run, which gives a command all of them")
		return r, nil
	}
	provision, err := c.sets.Provision(project, service, c.choice())
	if err != nil {
		return r, err
	}
	var used []string // the names that the call depends on, among other words
	for _, need := range provision.Needs {
		r.row("%s", describeNeed(need))
		if !need.Optional {
			used = append(used, need.StoredAs)
		}
	}
	words[0] = installedCLI(words[0], service, project.Dir)
	command, notFound := policy.Inspect(words, project.Dir, os.Getenv("PATH"))
	missing, ways := strings.Join(provision.Missing, ", "), provision.Ways
	if notFound != nil && command.Runtime == "" {
		return r, notFound
	}
	needs := clients.Needs(command.Runtime)
	canOpen := needs != "" && c.sets.Vault.Keys.Unprompted()
	if canOpen {
		told, err := clients.Ready(c.ctx, c.sets.Vault, provision.Layers, deliver.Command{Runtime: command.Runtime, Args: words, Dir: project.Dir})
		switch {
		case err != nil:
			return r, err
		case missing != "" && c.Service != "" && command.Runtime == "git": // a token for some other host is of no use
		case len(told) > 0:
			if missing != "" {
				service.Name = command.Runtime
			}
			missing, r, used = "", reply{}, nil
			for _, line := range told {
				r.row("%s", line)
				used = append(used, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,;:", r) })...)
			}
		case missing == "":
			r.status = fmt.Sprintf("missing: %s needs %s, and no stored value is one", command.Runtime, needs)
			r.next("hush_describe_secret shows a value's kind and hosts; hush_add_secret asks the person for another")
			return r, nil
		}
	}
	switch {
	case missing == "":
		ways = []sets.Choice{c.choice()}
	case len(ways) == 0:
		r.status = fmt.Sprintf("missing: %s needs %s", service.Name, missing)
		for _, name := range provision.Missing {
			r.next("%s", suggest("hush_add_secret", arguments{Key: name, Set: c.Set, Cwd: c.Cwd}))
		}
		return r, nil
	}

	obstacle := ""
	denied := c.gate.Rules().Lists.Check(command, true)
	switch {
	case denied != nil && (command.Runtime == "curl" || command.Runtime == "wget"): // hush_request is the call to make
	case denied != nil:
		obstacle = "the policy does not let agents run " + command.Runtime
	case notFound != nil:
		obstacle = words[0] + " is not on PATH: install it first, or call the service's API with hush_request"
	case command.Runtime == service.Name && service.Caveat != "":
		obstacle = service.Caveat
	case needs != "" && !canOpen:
		obstacle = "the key is locked, so hush cannot tell whether the values suit " + command.Runtime
	}
	var withheld []string
	if missing == "" && obstacle == "" && denied == nil {
		if withheld, obstacle = c.withheld(project, provision.Layers, used); withheld != nil {
			r.next("the person can change that with A in the window's Secrets pane; the call below asks them for the real value")
		}
	}
	switch {
	case missing != "":
		r.status = fmt.Sprintf("in another set: %s needs %s, which this project's sets lack; ask the person if you are unsure which to use", service.Name, missing)
	case obstacle != "":
		r.status = fmt.Sprintf("all that %s needs is set, but %s", service.Name, obstacle)
	default:
		r.status = fmt.Sprintf("ready: all that %s needs is set", service.Name)
	}
	if denied != nil {
		r.tellProblem(denied)
		return r, nil
	}
	for _, way := range ways[:min(len(ways), maxWays)] {
		r.next("%s", suggest("hush_run", arguments{Command: words[0], Args: words[1:], Sets: way.Sets, Stage: way.Stage, Real: withheld, Cwd: c.Cwd}))
	}
	return r, nil
}

// withheld returns those of names for which agents get nothing that works, and says so with any reasons.
func (c *call) withheld(project sets.Project, layers sets.Layers, names []string) (withheld []string, obstacle string) {
	if !c.sets.Vault.Keys.Unprompted() {
		return nil, ""
	}
	var parts []string
	switches, _ := c.gate.AgentsGet(project, layers) // a set that does not open is told of where it is used
	for _, s := range switches {
		if slices.Contains(names, s.Name) && (s.Form == terms.Nothing || s.Form == terms.MadeUp) {
			withheld = append(withheld, s.Name)
			if s.NoStandIn != "" {
				s.Name += " (no stand-in: " + s.NoStandIn + ")"
			}
			parts = append(parts, s.Name)
		}
	}
	if withheld == nil {
		return nil, ""
	}
	return withheld, "agents do not get " + strings.Join(parts, ", ")
}

// installedCLI returns the program to run for a service's name, as gh is for github.
func installedCLI(tool string, service catalog.Service, dir string) string {
	if !strings.EqualFold(tool, service.Name) {
		return tool
	}
	for _, program := range append([]string{service.Name}, service.CLIs...) {
		if _, err := policy.Inspect([]string{program}, dir, os.Getenv("PATH")); err == nil {
			return program
		}
	}
	return tool
}

func describeNeed(need sets.Need) string {
	line := need.Name
	if need.Optional {
		line += " (optional)"
	}
	switch need.StoredAs {
	case "":
		line += ": not set"
	case need.Name:
		line += ": set, in " + need.From
	default:
		line += ": set as " + need.StoredAs + ", in " + need.From
	}
	if len(need.Elsewhere) > 0 {
		line += "; other sets that have it: " + vault.Some(need.Elsewhere)
	}
	return line
}

func serviceOf(words []string) (catalog.Service, bool) {
	for _, word := range words {
		if service, known := catalog.ForCLI(word); known {
			return service, true
		}
	}
	return catalog.Service{}, false
}

func findService(name string) (catalog.Service, error) {
	service, known := catalog.Find(name)
	if !known {
		return service, problem.New("hush does not know that service", "give hush_add_secret a variable's name as key, or pick from "+serviceNames())
	}
	return service, nil
}

func serviceNames() string {
	var names []string
	for _, service := range catalog.Services() {
		names = append(names, service.Name)
	}
	return strings.Join(names, ", ")
}
