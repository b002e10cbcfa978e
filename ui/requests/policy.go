package requests

import (
	"strings"

	"hush/runner/rules"
	"hush/ui/kit"
)

type policyRow struct{ rules.Rules }

func (policyRow) id() string   { return "policy" }
func (policyRow) text() string { return "policy" }

func (r policyRow) asks() string {
	if r.AskEveryone {
		return "asks everyone"
	}
	return "asks agents"
}

func (r policyRow) line(width int) string {
	if r.Problem != "" {
		return kit.Spread(kit.Bad.Of("! ")+"Policy", kit.Bad.Of("file ignored"), width)
	}
	return kit.Spread(kit.Dim.Of("§ ")+"Policy", kit.Dim.Of(r.asks()), width)
}

func (r policyRow) describe(p *Pane, sheet *kit.Sheet) (title, badge string) {
	if r.Problem != "" {
		sheet.Item(kit.Bad.Of("! "), kit.Bad, r.Problem)
		sheet.Gap()
	}
	if p.hosting && len(p.waiting) == 0 {
		sheet.Text(kit.Plain, "Nothing is waiting. When an agent asks to use a secret, its request appears here.")
	}
	sheet.Heading("WHO NEEDS YOUR APPROVAL")
	if r.AskEveryone {
		sheet.Item("  ", kit.Plain, "Everyone: agents, scripts and you.")
	} else {
		sheet.Item("  ", kit.Plain, "Agents. Your own commands just run.")
	}
	everyone, agents := r.Lists.Denied()
	for _, list := range []struct {
		heading  string
		programs []string
	}{{"DENIED TO EVERYONE", everyone}, {"DENIED TO AGENTS", agents}, {"TAKEN OFF THE LISTS", r.Lists.Allow}} {
		if len(list.programs) > 0 {
			sheet.Heading(list.heading)
			sheet.Item("  ", kit.Plain, strings.Join(list.programs, " "))
		}
	}
	sheet.Gap()
	sheet.Text(kit.Dim, "The lists stop accidents. A script can still call these programs, so read what you approve.")
	return "Policy", ""
}

func (policyRow) keys(*Pane) []kit.Binding { return nil }

func (p *Pane) editPolicy() {
	everyone := !p.rules.AskEveryone
	ask, asked := "Ask only about agents' commands", "Only agents need your approval now."
	if everyone {
		ask, asked = "Ask about everyone's commands, yours too", "Everyone needs your approval now, cron jobs and scripts included."
	}
	p.shell.Pick("Policy", "", []kit.Choice{
		{Key: "d", Label: "Deny a program", Do: p.denyProgram},
		{Key: "a", Label: "Allow a denied program", Do: p.allowProgram},
		{Key: "e", Label: ask, Do: func() { p.change(asked, func() error { return p.gate.AskEveryone(everyone) }) }},
	})
}

func (p *Pane) denyProgram() {
	name := kit.TextField("Program", "", "Nobody can then run it with secrets, through a wrapper or a link either.").Require()
	p.shell.Ask(&kit.Form{
		Title: "Deny a program", Verb: "deny", Fields: []*kit.Field{name},
		Save: func() error { return p.gate.Deny(name.Trimmed()) },
		Saved: func() {
			p.shell.Did("Denied "+name.Trimmed()+" to everyone.", nil)
			p.readRules()
		},
	})
}

func (p *Pane) allowProgram() {
	var choices []kit.Choice
	offer := func(programs []string, note string) {
		for _, program := range programs {
			choices = append(choices, kit.Choice{Label: program, Note: note, Do: func() {
				p.change("Allowed "+program+". Agents still need your approval to run it.", func() error { return p.gate.Allow(program) })
			}})
		}
	}
	everyone, agents := p.rules.Lists.Denied()
	offer(everyone, "denied to everyone")
	offer(agents, "denied to agents")
	p.shell.Pick("Allow a denied program", "These can print a value in a form that masking misses, or send it anywhere.", choices)
}
