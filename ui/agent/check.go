package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hush/scan"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
)

// maxMissing is how many variables a check lists, so that it is never cut in the middle.
const maxMissing = 80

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
	if inner, err := c.sets.Project(folder); err == nil && inner.Binding.Folder != project.Binding.Folder {
		project, c.Cwd = inner, folder
	}
	layers, err := c.sets.Select(project, sets.Choice{Stage: c.Stage})
	if err != nil && !errors.Is(err, sets.ErrUnbound) {
		return r, err
	}
	report, err := scan.Needs(c.ctx, path, scan.Options{Have: append(layers.Filled(), layers.Withheld...)})
	if err != nil {
		return r, err
	}
	r.findings(report, shown, c.Cwd)
	return r, nil
}

func (r *reply) findings(report scan.Report, folder, cwd string) {
	missing := slices.DeleteFunc(slices.Clone(report.Variables), func(variable scan.Variable) bool { return !variable.Missing })
	r.status = fmt.Sprintf("%d variable(s) missing, %d of them required · the code reads %d · %d file(s) scanned",
		len(missing), report.MissingRequired(), len(report.Variables), report.Files)
	for _, variable := range missing[:min(len(missing), maxMissing)] {
		need, more := variable.Need(), ""
		if variable.CIOnly {
			need += ", in CI only"
		}
		if others := len(variable.Places) - 1; others > 0 {
			more = fmt.Sprintf(" and %d more", others)
		}
		place := variable.Places[0]
		r.row("%s (%s) %s:%d%s", variable.Name, need, filepath.Join(folder, place.File), place.Line, more)
	}
	if len(missing) > maxMissing {
		r.tell(fmt.Sprintf("%d more are not listed; pass path to check one folder", len(missing)-maxMissing))
	}
	if slices.ContainsFunc(missing, func(variable scan.Variable) bool { return variable.Credential && variable.NoDefault }) {
		r.tell("no default means that the read itself gives an empty value; a missing credential usually fails later, where it is used")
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
	if len(missing) > 0 {
		r.next("for each one that the task needs, ask the person, as in %s", suggest("hush_add_secret", arguments{Key: missing[0].Name, Cwd: cwd}))
	}
}
