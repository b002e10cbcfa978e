// Package check is the window's Check pane: the names that the code needs and
// the vault lacks, and the places where stored values have leaked.
package check

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"hush/scan/leaks"
	"hush/ui/app"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/secrets"
)

// settle puts an unasked check after the first frame, and after a burst of changes.
const settle = 250 * time.Millisecond

// Pane runs the checks and lists what they found.
type Pane struct {
	kit.List[row]
	app     *app.App
	secrets *secrets.Pane
	shell   *kit.Shell

	code, files, history, agents *check
	names                        []string // the stored names that the checks last saw
	planned                      bool
}

// New returns the pane. It checks a project's code and files by itself, if that is quick.
func New(a *app.App, secretsPane *secrets.Pane) *Pane {
	p := &Pane{
		app: a, secrets: secretsPane, shell: a.Shell,
		code:    &check{name: "Code", key: "r", about: "Reads this project's code for the variables that it needs, and compares them with the names in its sets."},
		files:   &check{name: "Files", key: "r", scope: leaks.Tree, about: "Looks for your stored values, in any encoding, in every file of this project, ignored ones too."},
		history: &check{name: "Git history", key: "h", scope: leaks.History, about: "Looks for your stored values in every commit, on every branch, tag and stash."},
		agents:  &check{name: "Agents' files", key: "a", scope: leaks.Agents, about: "Looks for your stored values in coding agents' transcripts and configuration."},
	}
	p.ID = func(r row) string { return r.id }
	p.Text = func(r row) string { return r.left + " " + r.right }
	p.Row = row.line
	p.shell.OnClose(p.stop)
	a.OnChange(p.plan)
	p.plan()
	p.fill()
	return p
}

func (p *Pane) checks() []*check { return []*check{p.code, p.files, p.history, p.agents} }

// inProject is false in a folder, such as home, that nobody meant to be read whole.
func (p *Pane) inProject() bool {
	project := p.app.Now.Project
	return (project.Git || project.Binding.Folder != "") && !project.TooWide(project.Root())
}

// plan checks again, soon, if what the last check found may no longer hold.
func (p *Pane) plan() {
	if p.planned {
		return
	}
	p.planned = true
	p.shell.After(settle, func() {
		p.planned = false
		names := p.app.Now.Gives.Filled()
		changed := !slices.Equal(names, p.names)
		p.names = names
		if changed || p.code.at.IsZero() {
			p.startUnasked(p.code)
		}
		if changed || p.files.at.IsZero() || len(p.files.leaks.Leaks) > 0 {
			p.startUnasked(p.files)
		}
	})
}

// Focused brings the quick checks up to date, since files may have been edited.
func (p *Pane) Focused() {
	for _, c := range []*check{p.code, p.files} {
		if time.Since(c.at) > 10*time.Second {
			p.startUnasked(c)
		}
	}
}

func (p *Pane) startUnasked(c *check) {
	switch {
	case !p.inProject():
	case c == p.files && p.app.Now.Count() > unaskedSecrets:
		if c.at.IsZero() {
			c.err = errLarge
		}
	case !c.large || c.wanted:
		p.start(c, false)
	}
}

func (p *Pane) stop() {
	for _, c := range p.checks() {
		if c.cancel != nil {
			c.cancel()
		}
	}
}

func (p *Pane) busy() bool {
	return slices.ContainsFunc(p.checks(), func(c *check) bool { return c.cancel != nil && c.asked })
}

func (p *Pane) Title() (name, badge string) {
	leaked := len(p.files.leaks.Leaks) + len(p.history.leaks.Leaks) + len(p.agents.leaks.Leaks)
	switch missing := p.code.needs.MissingRequired(); {
	case p.busy():
		badge = kit.Accent.Of("checking…")
	case leaked > 0 && missing > 0:
		badge = kit.Bad.Of(fmt.Sprintf("! %s, %d missing", phrase.Count(leaked, "leak"), missing))
	case leaked > 0:
		badge = kit.Bad.Of("! " + phrase.Count(leaked, "leak"))
	case missing > 0:
		badge = kit.Bad.Of(fmt.Sprintf("! %d missing", missing))
	}
	return "Check", badge
}

func (p *Pane) Detail(sheet *kit.Sheet) (title, badge string) {
	if selected, ok := p.Selected(); ok {
		return selected.describe(sheet)
	}
	return "Check", ""
}

func (p *Pane) Keys() []kit.Binding {
	selected, _ := p.Selected()
	noGit := kit.DisabledIf(!p.app.Now.Project.Git, "this folder is no git repository")
	return []kit.Binding{
		{Key: "x", Label: "stop", Help: "stop the checks that are running", Footer: true, Safe: true, Off: kit.DisabledIf(!p.busy(), "no check is running"), Do: p.stop},
		{Key: "n", Label: "add", Help: "add the missing secret", Footer: true, Off: kit.DisabledIf(selected.missing == "", "select a missing name first"), Do: func() {
			p.secrets.AddSecret(selected.missing)
		}},
		{Key: "r", Label: "check", Help: "check the code and the files", Footer: true, Safe: true, Do: func() {
			p.start(p.code, true)
			p.start(p.files, true)
		}},
		{Key: "h", Label: "history", Help: "look for leaks in git history", Footer: true, Safe: true, Off: noGit, Do: func() { p.start(p.history, true) }},
		{Key: "a", Label: "agents", Help: "look for leaks in agents' transcripts", Footer: true, Safe: true, Do: func() { p.start(p.agents, true) }},
		{Key: "i", Label: "install the hook", Help: "check each commit for leaks", Off: noGit, Do: p.installHook},
	}
}

func (p *Pane) installHook() {
	dir := p.app.Now.Project.Dir
	p.shell.Confirm("Check each commit?", "Git will run `hush leaks --staged` before each commit in this repository, and refuse one that holds a stored value. A hook that is already there keeps working.", "install it", func() {
		var hook leaks.Hook
		p.shell.Work("Installing", func() (err error) {
			program, _ := os.Executable() // without it the hook relies on PATH
			hook, err = leaks.InstallHook(context.Background(), dir, program)
			return err
		}, func() { p.shell.Did(hook.String(), nil) })
	})
}
