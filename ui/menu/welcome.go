package menu

import (
	"hush/ui/app"
	"hush/ui/importer"
	"hush/ui/kit"
	"hush/ui/team"
)

// welcome leads a newcomer through their key, their files and their agents.
func (m *Menu) welcome() {
	m.shell.Show(&kit.Page{
		Title: "Welcome to hush", Escape: "look around first", Dismissible: true,
		Body: func(sheet *kit.Sheet) {
			app.Introduce(sheet)
			sheet.Gap()
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "hush makes your key,")
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "finds this project's .env files to import,")
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "and offers to connect your agents.")
		},
		Keys: []kit.Binding{
			{Key: "enter", Label: "set up", Do: func() { m.app.WithKey(func() { importer.New(m.app).All(m.offerToJoin) }) }},
			{Key: "r", Label: "restore a backup", Do: m.restore},
		},
	})
}

func (m *Menu) offerToJoin() {
	if set := m.app.Now.First(m.app.Now.Outsider); set != nil {
		team.New(m.app, m.revealer).ExplainJoining(set, m.offerAgents)
		return
	}
	m.offerAgents()
}
