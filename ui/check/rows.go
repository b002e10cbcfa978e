package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hush/scan"
	"hush/scan/leaks"
	"hush/scan/walk"
	"hush/ui/inert"
	"hush/ui/kit"
	"hush/ui/phrase"
	"hush/ui/secrets"
	"hush/vault"
)

// maxListed is the most places or unread files in a detail panel.
const maxListed = 50

// row is a finding, or the state of a check.
type row struct {
	id          string
	tone        kit.Tone
	glyph       string
	left, right string
	path        bool   // left is a place, whose end matters most
	missing     string // the name that n adds
	describe    func(sheet *kit.Sheet) (title, badge string)
}

func (r row) line(width int) string {
	left := kit.Plain.Of(r.left)
	if r.path {
		left = kit.CutStart(r.left, max(width-3-kit.Width(r.right), width/2-2))
	}
	return kit.Spread(r.tone.Of(r.glyph)+" "+left, kit.Dim.Of(r.right), width)
}

// fill lists what is urgent, then the checks themselves, then what is only worth knowing.
func (p *Pane) fill() {
	var urgent, states, minor []row
	for _, c := range p.checks() {
		for _, leak := range c.leaks.Leaks {
			urgent = append(urgent, leakRow(c, leak))
		}
		if c != p.history || p.app.Now.Project.Git {
			states = append(states, stateRow(c))
		}
	}
	missing := p.code.needs.Missing()
	for _, variable := range missing.Required {
		urgent = append(urgent, p.missingRow(variable, kit.Bad, "missing", "The code does not start without it."))
	}
	for _, variable := range missing.Example {
		minor = append(minor, p.missingRow(variable, kit.Waiting, "example", "An example file lists it."))
	}
	for _, variable := range missing.Credentials {
		minor = append(minor, p.missingRow(variable, kit.Waiting, variable.Need(), "The code starts without it, but what uses it may fail."))
	}
	if len(missing.Others) > 0 {
		minor = append(minor, othersRow(missing.Others))
	}
	for _, name := range p.code.needs.Unused {
		minor = append(minor, unusedRow(name))
	}
	onFirst := p.Index() == 0
	p.Set(slices.Concat(urgent, states, minor))
	if onFirst {
		p.Move("home")
	}
}

func (p *Pane) findings() secrets.Findings {
	findings := secrets.Findings{Missing: map[string][]string{}, Leaks: map[string][]string{}}
	for _, variable := range p.code.needs.Variables {
		if variable.Missing && variable.Required {
			for _, place := range variable.Places {
				findings.Missing[variable.Name] = append(findings.Missing[variable.Name], place.String())
			}
		}
	}
	for _, c := range p.checks() {
		for _, leak := range c.leaks.Leaks {
			findings.Leaks[leak.Name] = append(findings.Leaks[leak.Name], placeOf(leak))
		}
	}
	return findings
}

func placeOf(leak leaks.Leak) string {
	leak.File = phrase.Tilde(leak.File)
	return leak.Place()
}

func fact(sheet *kit.Sheet, label, text string) {
	if text != "" {
		sheet.Fact(label, kit.Plain, inert.Line(text))
	}
}

func list[T any](sheet *kit.Sheet, heading string, items []T, text func(T) string) {
	if len(items) > 0 {
		sheet.Heading(heading)
	}
	for _, item := range items[:min(len(items), maxListed)] {
		sheet.Item("  ", kit.Plain, inert.Line(text(item)))
	}
	if more := len(items) - maxListed; more > 0 {
		sheet.Item("  ", kit.Dim, fmt.Sprintf("and %d more", more))
	}
}

func leakRow(c *check, leak leaks.Leak) row {
	place := placeOf(leak)
	return row{id: c.name + place + leak.Name, tone: kit.Bad, glyph: "!", left: place, right: leak.Name, path: true, describe: func(sheet *kit.Sheet) (title, badge string) {
		fact(sheet, "File", phrase.Tilde(leak.File))
		fact(sheet, "Line", fmt.Sprint(leak.Line))
		fact(sheet, "Commit", fmt.Sprintf("%.12s", leak.Commit))
		fact(sheet, "Agent", leak.Agent)
		sheet.Heading("WHAT TO DO")
		sheet.Item("  ", kit.Plain, leaks.Report{Scope: c.scope, Rotate: []string{leak.Name}}.Advice())
		return leak.Name, kit.Bad.Of("! leaked")
	}}
}

func othersRow(others []scan.Variable) row {
	return row{id: "other variables", tone: kit.Dim, glyph: "·", left: fmt.Sprint(len(others), " more"), right: "not stored", describe: func(sheet *kit.Sheet) (title, badge string) {
		sheet.Text(kit.Plain, "These are settings, or only tests, tools and CI read them. The code starts without them.")
		list(sheet, "READ", others, func(variable scan.Variable) string { return variable.Name + "  " + variable.Places[0].String() })
		return "Other variables", kit.Dim.Of("not stored")
	}}
}

func (p *Pane) missingRow(variable scan.Variable, tone kit.Tone, state, why string) row {
	r := row{id: variable.Name, tone: tone, glyph: "?", left: variable.Name, right: state, missing: variable.Name}
	if variable.Required {
		r.glyph = "!"
	}
	r.describe = func(sheet *kit.Sheet) (title, badge string) {
		sheet.Text(kit.Plain, "This project's sets lack it. "+why+" Press n to add it.")
		var packages []string
		for _, pkg := range p.code.needs.Packages {
			if slices.Contains(pkg.Variables, variable.Name) {
				packages = append(packages, pkg.Path)
			}
		}
		list(sheet, "WHERE", variable.Places, scan.Place.String)
		list(sheet, "PACKAGES", packages, strings.Clone)
		return variable.Name, r.tone.Of(r.glyph + " " + r.right)
	}
	return r
}

func unusedRow(name string) row {
	return row{id: name, tone: kit.Dim, glyph: "·", left: name, right: "unused", describe: func(sheet *kit.Sheet) (title, badge string) {
		sheet.Text(kit.Plain, "It is stored, and no code here reads it by name. A tool or a library still might, so hush leaves it to you.")
		return name, kit.Dim.Of("unused")
	}}
}

func stateRow(c *check) row {
	r := row{id: c.name, tone: kit.Dim, glyph: "○", left: c.name, right: "press " + c.key}
	files, partial := c.needs.Files+c.leaks.Files, cmp.Or(c.needs.Partial, c.leaks.Partial, c.unsearched)
	missing := c.needs.Missing()
	wanted := len(missing.Example) + len(missing.Credentials)
	switch {
	case c.cancel != nil && c.asked:
		r.tone, r.glyph, r.right = kit.Accent, "▶", phrase.Count(c.progress, "file")+"…"
	case c.err != nil && !c.held():
		r.tone, r.glyph, r.right = kit.Bad, "✗", "failed"
	case c.err != nil || c.at.IsZero():
	case c.scope != "" && c.secrets == 0 && partial == "":
		r.right = "no secret to look for"
	case partial != "":
		r.tone, r.glyph, r.right = kit.Waiting, "!", "partly checked"
	case len(c.leaks.Leaks) > 0:
		r.glyph, r.right = "·", phrase.Count(len(c.leaks.Leaks)+c.leaks.Omitted, "leak")
	case len(missing.Required) > 0:
		r.glyph, r.right = "·", fmt.Sprint(len(missing.Required), " missing")
	case wanted > 0:
		r.tone, r.glyph, r.right = kit.Waiting, "?", fmt.Sprint("may need ", wanted, " more")
	case slices.ContainsFunc(missing.Others, func(variable scan.Variable) bool { return variable.NoDefault && !variable.CIOnly }):
		r.glyph, r.right = "·", "has what is required"
	case c.scope == "":
		r.tone, r.glyph, r.right = kit.Good, "✓", "has what it needs"
	default:
		r.tone, r.glyph, r.right = kit.Good, "✓", phrase.Count(files, "file")+" clean"
	}
	r.describe = func(sheet *kit.Sheet) (title, badge string) {
		describeCheck(sheet, c, files, partial)
		return c.name, r.tone.Of(r.glyph + " " + r.right)
	}
	return r
}

// held reports a check that did not fail, but waits for the person to start it.
func (c *check) held() bool {
	return errors.Is(c.err, errLarge) || errors.Is(c.err, errKeyAway) || errors.Is(c.err, errStopped)
}

func describeCheck(sheet *kit.Sheet, c *check, files int, partial string) {
	sheet.Text(kit.Plain, c.about)
	sheet.Gap()
	switch {
	case c.cancel != nil && c.asked:
		sheet.Text(kit.Accent, "Read "+phrase.Count(c.progress, "file")+" so far. Press x to stop.")
		return
	case c.held():
		sheet.Text(kit.Waiting, "Not checked: "+c.err.Error()+". Press "+c.key+" to check.")
	case c.err != nil:
		sheet.Error(c.err)
	case c.at.IsZero():
		sheet.Text(kit.Waiting, "Not checked yet. Press "+c.key+" to check.")
	}
	if c.at.IsZero() {
		return
	}
	sheet.Gap()
	fact(sheet, "Checked", phrase.Ago(c.at)+", "+phrase.Count(files, "file"))
	fact(sheet, "Partial", partial)
	if c.scope == "" {
		fact(sheet, "Reads", phrase.Count(len(c.needs.Variables), "variable"))
		fact(sheet, "Left out", vault.Some(c.needs.Nested))
	} else {
		fact(sheet, "Looked for", phrase.Count(c.secrets, "secret"))
		fact(sheet, "Not opened", vault.Some(c.closed))
		fact(sheet, "Not listed", phrase.If(c.leaks.Omitted > 0, phrase.Count(c.leaks.Omitted, "more place")))
	}
	if advice := c.leaks.Advice(); advice != "" {
		sheet.Heading("WHAT TO DO")
		sheet.Item("  ", kit.Plain, advice)
	}
	list(sheet, "COULD NOT READ", slices.Concat(c.needs.Unread, c.leaks.Unread), func(gap walk.Unread) string { return gap.File + " (" + gap.Reason + ")" })
}
