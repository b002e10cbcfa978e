package menu

import (
	"slices"
	"strings"

	"hush/ui/agent/setup"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
)

// agent is a coding agent, and how it stands with hush.
type agent struct {
	setup.Client
	status setup.Status
}

func (a agent) wantsSetUp() bool {
	return a.Installed && (a.status == setup.Absent || a.status == setup.Outdated)
}

// offerAgents ends the first run, by offering the agents that are installed.
func (m *Menu) offerAgents() {
	m.readAgents(func(agents []agent) {
		agents = slices.DeleteFunc(agents, func(a agent) bool { return !a.wantsSetUp() })
		if len(agents) > 0 {
			m.pickAgent(agents, m.offerAgents)
		}
	})
}

func (m *Menu) connectAgents() {
	m.readAgents(func(agents []agent) { m.pickAgent(agents, nil) })
}

func (m *Menu) readAgents(then func([]agent)) {
	var installed, others []agent
	m.shell.Work("Looking for agents", func() error {
		machine, err := setup.Local(m.app.Sets.Vault.Home)
		if err != nil {
			return err
		}
		for _, client := range machine.Clients() {
			status, err := client.Status()
			if err != nil {
				status = "its configuration is broken"
			}
			if client.Installed {
				installed = append(installed, agent{client, status})
			} else {
				others = append(others, agent{client, "not found here"})
			}
		}
		return nil
	}, func() { then(append(installed, others...)) })
}

func (m *Menu) pickAgent(agents []agent, next func()) {
	var choices []kit.Choice
	for _, a := range agents {
		choices = append(choices, kit.Choice{Label: a.Title, Note: string(a.status), Do: func() {
			if a.status.Complete() {
				m.previewSetup(a, "disconnect", a.Remove, next)
			} else {
				m.previewSetup(a, "connect", func() (setup.Plan, error) { return a.Add(true) }, next)
			}
		}})
	}
	m.shell.Pick("Connect your agents", "A connected agent can ask to use your secrets. You see each change to its configuration first.", choices)
}

func (m *Menu) previewSetup(a agent, verb string, makePlan func() (setup.Plan, error), next func()) {
	var plan setup.Plan
	apply := kit.Binding{Key: "y", Label: verb, Do: func() {
		m.app.Change(func() (app.Outcome, error) {
			return app.Outcome{Text: "Updated " + a.Title + ". Restart it, and keep this window open for its requests.", Then: next}, plan.Apply()
		})
	}}
	keys := []kit.Binding{apply}
	if verb == "connect" && a.Guards() {
		keys = append(keys, kit.Binding{Key: "d", Label: "without deny rules", Do: func() {
			m.previewSetup(a, "connect without deny rules", func() (setup.Plan, error) { return a.Add(false) }, next)
		}})
	}
	if verb == "connect" && a.Installed && a.status != setup.Absent {
		keys = append(keys, kit.Binding{Key: "x", Label: "disconnect", Do: func() { m.previewSetup(a, "disconnect", a.Remove, next) }})
	}
	m.shell.Work("Reading "+phrase.Tilde(a.Config), func() (err error) {
		plan, err = makePlan()
		return err
	}, func() {
		m.shell.Show(&kit.Page{
			Title: a.Title, Escape: "cancel", Closed: next, Keys: keys,
			Body: func(sheet *kit.Sheet) {
				for _, gap := range plan.Gaps {
					sheet.Text(kit.Waiting, "! "+gap)
				}
				sheet.Verbatim(kit.Plain, strings.TrimRight(plan.Preview, "\n"))
			},
		})
	})
}
