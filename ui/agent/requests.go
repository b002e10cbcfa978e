package agent

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"hush/runner"
	"hush/runner/httpcall"
	"hush/runner/jobs"
	"hush/sets"
	"hush/vault/problem"
)

func (c *call) run() (reply, error) {
	return c.submit(len(c.Sets) > 0, runner.Request{Run: &runner.Run{
		Args: append([]string{c.Command}, c.Args...), Environ: os.Environ(), Env: c.Env, OneOutput: true,
		Only: c.Only, Stdin: c.Stdin, Files: c.Files, Ask: c.Ask, Capture: c.Capture,
		As: c.As, Dotenv: c.Dotenv, Real: c.Real, Allow: c.Allow,
	}})
}

func (c *call) request() (reply, error) {
	request := &httpcall.Call{
		Method: c.Method, URL: c.URL, Body: []byte(c.Body), Substitute: c.Substitute, User: c.User, Capture: httpcall.ParseCapture(c.Capture),
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		request.Headers = append(request.Headers, name+": "+c.Headers[name])
	}
	return c.submit(len(c.Sets) > 0, runner.Request{HTTP: request})
}

func (c *call) fetch() (reply, error) {
	return c.submit(true, runner.Request{Fetch: &runner.Fetch{URL: c.URL, User: c.User, Header: c.Header}})
}

func (c *call) addSecret() (reply, error) {
	add := &runner.Add{Set: c.Set, Shared: c.Where == "project"}
	anyFolder := c.Set != "" && !add.Shared
	switch {
	case add.Shared && c.Set == "":
		return reply{}, problem.New("a set in the project needs a name", `pass set as well, or leave out where`)
	case c.Key != "":
		add.Secrets = []sets.New{{Name: c.Key}}
		return c.submit(anyFolder, runner.Request{Add: add})
	case c.Service == "":
		return reply{}, problem.New("neither key nor service was given", "pass key, the name of the variable to add")
	}
	service, err := findService(c.Service)
	if err != nil {
		return reply{}, err
	}
	project, err := c.project(anyFolder)
	if err != nil {
		return reply{}, err
	}
	held, _ := c.sets.Select(project, c.choice()) // the set may be a new one
	for _, name := range sets.Lacking(service, held) {
		add.Secrets = append(add.Secrets, sets.New{Name: name})
	}
	if len(add.Secrets) == 0 {
		r := reply{status: fmt.Sprintf("nothing to add: all that %s needs is already saved", service.Name)}
		r.next("%s gives the call to make; to replace a value, pass its name as key", suggest("hush_provision", arguments{Tool: service.Name, Set: c.Set, Cwd: c.Cwd}))
		return r, nil
	}
	return c.submit(anyFolder, runner.Request{Add: add})
}

func (c *call) job() (reply, error) {
	report, err := c.jobs.Wait(c.ctx, c.ID, c.jobOptions())
	if err != nil {
		return reply{}, err
	}
	return reported(report), nil
}

func (c *call) jobOptions() jobs.Options {
	options := jobs.Options{Until: c.Until, Find: c.Find, Stop: c.Stop}
	if c.Wait != nil {
		options.Wait = new(time.Duration(min(*c.Wait, time.Hour.Seconds()) * float64(time.Second)))
	}
	return options
}

// submit sends a request to the gate, as this agent's.
func (c *call) submit(anyFolder bool, request runner.Request) (reply, error) {
	project, err := c.project(anyFolder)
	if err != nil {
		return reply{}, err
	}
	request.Caller = runner.Caller{Name: fmt.Sprintf("%.40s", c.caller.Name), Tool: true, Agent: true}
	request.Dir, request.Sets, request.Stage, request.Why = project.Dir, c.Sets, c.Stage, c.Why
	report, err := c.jobs.Call(c.ctx, request, c.jobOptions())
	if err != nil {
		return reply{}, err
	}
	return reported(report), nil
}
