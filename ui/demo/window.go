package demo

import (
	"context"
	"strings"

	"hush/ui"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/requests"
)

const theEnd = "That was the demo. Look around with 1-6 and ?; q quits and removes it all."

// guide tells the person, in the window, what to press and what happened.
type guide struct {
	shell  *kit.Shell
	advice string
}

func inWindow(ctx context.Context, shop *shop) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return ui.Run(ui.Options{Home: shop.Vault.Home, Dir: shop.dir, Opened: func(a *app.App) {
		g := &guide{shell: a.Shell}
		a.OnChange(func() { g.shell.Remind(g.advice) })
		context.AfterFunc(ctx, func() { g.shell.Post(g.shell.Quit) })
		g.play(ctx, shop, []step{migrateStep, refundStep, addStep})
	}})
}

func (g *guide) play(ctx context.Context, shop *shop, steps []step) {
	g.advice = theEnd
	if len(steps) > 0 {
		g.advice = "Demo: an agent wants to " + steps[0].wish + ". Press 4, enter, " + steps[0].keys + "."
	}
	g.shell.Remind(g.advice)
	if len(steps) == 0 {
		return
	}
	var text string
	var failed bool
	g.shell.Work("", func() error {
		text, failed = shop.do(ctx, steps[0])
		return nil
	}, func() {
		g.play(ctx, shop, steps[1:])
		g.show(text, phrase.If(!failed, steps[0].lesson), steps[1:])
	})
}

func (g *guide) show(reply, lesson string, rest []step) {
	next := theEnd
	if len(rest) > 0 {
		next = "Next it wants to " + rest[0].wish + ". Press 4, then enter."
	}
	g.shell.Show(&kit.Page{Title: "What the agent got", Dismissible: true, Body: func(sheet *kit.Sheet) {
		for line := range strings.Lines(reply) {
			sheet.Lines = append(sheet.Lines, requests.Output(strings.TrimSuffix(line, "\n"), sheet.Width)...)
		}
		sheet.Gap()
		if lesson != "" {
			sheet.Text(kit.Strong, lesson)
			sheet.Gap()
		}
		sheet.Text(kit.Waiting, next)
	}})
}
