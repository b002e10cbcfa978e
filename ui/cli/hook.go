package cli

import (
	"os"
	"slices"
	"strings"

	"hush/ui/agent/hook"
	"hush/vault"
	"hush/vault/problem"
)

type hookCmd struct {
	Client  string `arg:"" predictor:"agent" help:"claude-code, codex, gemini, opencode, copilot or qwen."`
	Deny    bool   `help:"Also keep its file tools from reading .env files and hush's home."`
	IsClean bool   `hidden:"" help:"Exit 0 if stdin holds no stored secret."`
}

func (*hookCmd) Help() string {
	return example("An agent runs this itself, with an event as JSON on stdin; `hush setup` installs it. "+
		"It masks stored secrets in the results of the agent's own tools, refuses to write a marker to a file, and stops a prompt that holds a key.",
		"hush hook claude-code < event.json")
}

func (c *hookCmd) Run(s *session) error {
	if !slices.Contains(hook.Clients(), c.Client) {
		return problem.New("hush has no hook for that agent", "choose one of "+strings.Join(hook.Clients(), ", "))
	}
	home, err := vault.Home()
	if err != nil {
		return err
	}
	h := hook.Hook{Deny: c.Deny}
	h.Client, h.Home, h.Hidden = c.Client, home, s.homeHidden
	if !c.IsClean {
		h.Answer(os.Stdin, os.Stdout, os.Stderr)
	} else if !h.IsClean(os.Stdin) {
		return exitCode(exitFailure)
	}
	return nil
}
