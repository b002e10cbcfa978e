package manage

import (
	"hush/ui/kit"
)

func introduce(sheet *kit.Sheet) {
	sheet.Text(kit.Strong, "Your coding agents use secrets without seeing them.")
	sheet.Gap()
	sheet.Text(kit.Plain, "An agent asks to run a command, you approve it here, and hush masks every value in what comes back.")
}

// welcome leads a newcomer through their key, their files and their agents.
func (d *Desk) welcome() {
	d.Shell.Show(&kit.Page{
		Title: "Welcome to hush", Escape: "look around first", Casual: true,
		Body: func(sheet *kit.Sheet) {
			introduce(sheet)
			sheet.Gap()
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "hush makes your key,")
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "finds this project's .env files to import,")
			sheet.Item(kit.Accent.Of("• "), kit.Plain, "and offers to connect your agents.")
		},
		Keys: []kit.Binding{
			{Key: "enter", Label: "set up", Do: func() { d.withKey(func() { d.findEnvFiles(d.importEach) }) }},
			{Key: "r", Label: "restore a backup", Do: d.restore},
		},
	})
}

// withKey makes the person's key if there is none, and goes on.
func (d *Desk) withKey(then func()) {
	if d.now.public != "" {
		then()
		return
	}
	d.change(func() (outcome, error) {
		if _, err := d.Sets.Vault.Keys.Ensure(); err != nil {
			return outcome{}, err
		}
		kind, err := d.Sets.Vault.Keys.Kind()
		return outcome{text: "Made your key. It is " + kind.Where() + ".", then: then}, err
	})
}

func (d *Desk) importEach(paths []string) {
	if len(paths) > 0 {
		d.found(paths[0], nil, func() { d.importEach(paths[1:]) }).start()
		return
	}
	if set := d.now.first(d.now.outsider); set != nil {
		d.explainJoining(set, d.offerAgents)
		return
	}
	d.offerAgents()
}
