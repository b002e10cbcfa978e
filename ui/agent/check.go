package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/queue"
	"hush/scan"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
)

// maxMissing is how many variables a check lists, so that it is never cut in the middle.
const maxMissing = 80

// maxOthers is how many of the variables that matter least it names.
const maxOthers = 20

func (c *call) checkRepo() (r reply, err error) {
	project, err := c.project(false)
	if err != nil {
		return r, err
	}
	if isNowhere(project) {
		return r, problem.New(project.Dir+" is not a project", passCwd)
	}
	path := c.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(project.Dir, path)
	}
	if path, err = scan.Confine(project.Root(), path); err != nil {
		return r, err
	}
	folder := sets.FolderOf(path)
	// Files are named as the agent would open them.
	shown, _ := filepath.Rel(project.Dir, folder)
	// A sub-folder may have a binding of its own.
	inner, err := queue.ProjectAt(c.sets, folder)
	if err != nil {
		return r, err
	}
	if inner.Binding.Folder != project.Binding.Folder {
		c.Cwd = folder
	}
	have, err := queue.Stored(c.sets, inner, sets.Choice{Stage: c.Stage})
	if err != nil {
		return r, err
	}
	report, err := scan.Needs(c.ctx, path, scan.Options{Have: have.All, Packages: have.Packages})
	if err != nil {
		return r, err
	}
	r.findings(report, shown, c.Cwd)
	return r, nil
}

func (r *reply) findings(report scan.Report, folder, cwd string) {
	missing := report.Missing()
	listed := slices.Concat(missing.Required, missing.Example, missing.Credentials)
	r.status = fmt.Sprintf("%d variable(s) missing, %d of them required · the code reads %d · %d file(s) scanned",
		len(listed)+len(missing.Others), len(missing.Required), len(report.Variables), report.Files)
	for i, variable := range listed[:min(len(listed), maxMissing)] {
		need, more := variable.Need(), ""
		if i >= len(missing.Required) && i < len(missing.Required)+len(missing.Example) {
			need = "in the example"
		}
		if others := len(variable.Places) - 1; others > 0 {
			more = fmt.Sprintf(" and %d more", others)
		}
		place := variable.Places[0]
		r.row("%s (%s) %s:%d%s", variable.Name, need, filepath.Join(folder, place.File), place.Line, more)
	}
	if len(listed) > maxMissing {
		r.tell(fmt.Sprintf("%d more are not listed; pass path to check one folder", len(listed)-maxMissing))
	}
	if slices.ContainsFunc(missing.Credentials, func(variable scan.Variable) bool { return variable.NoDefault }) {
		r.tell("no default means that the program starts without it; a missing credential usually fails later, where it is used")
	}
	if len(missing.Others) > 0 {
		var names []string
		for _, variable := range missing.Others {
			if !variable.CIOnly && len(names) < maxOthers {
				names = append(names, variable.Name)
			}
		}
		r.tell(strings.TrimSuffix(fmt.Sprintf("%d other(s) are settings, or only for tests, tools or CI, such as %s", len(missing.Others), strings.Join(names, ", ")), ", such as "))
	}
	if report.Partial != "" {
		r.tell("the scan is partial: " + report.Partial)
	}
	if len(report.Unread) > 0 {
		var files []string
		for _, unread := range report.Unread {
			files = append(files, filepath.Join(folder, unread.File))
		}
		r.tell("not read: " + vault.Some(files))
	}
	if len(listed) > 0 {
		r.next("for each one that the task needs, ask the person, as in %s", suggest("hush_add_secret", arguments{Key: listed[0].Name, Cwd: cwd}))
	}
}
