package agent

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hush/runner/jobs"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
)

func (c *call) listSecrets() (r reply, err error) {
	layers, err := c.layers()
	if errors.Is(err, sets.ErrUnbound) {
		return unbound("0 secret(s)", err), nil
	} else if err != nil {
		return r, err
	}
	r.status = fmt.Sprintf("%d secret(s) from %s (names only)", len(layers.Secrets), vault.Some(layers.SetNames()))
	// The set file admits only plain characters in both names, so the rows need not be made inert.
	var rows strings.Builder
	for _, secret := range layers.Listing() {
		from := secret.Set.Name
		if secret.InConflict {
			from += ", in conflict"
		} else if secret.Empty() {
			from += ", empty: counts as missing"
		}
		rows.WriteString(secret.Name + " (" + from + ")\n")
	}
	_, _ = io.WriteString(&r.body, rows.String())
	if rows.Len() > jobs.MaxText-maxNotes {
		r.tell("a long list keeps only its start and its end: a dropped name is still set, and hush_describe_secret finds it")
	}
	r.tell(layers.Notices()...)
	r.tellUnusable(layers)
	r.next("hush_run and hush_request use them; hush_describe_secret checks one name; hush_add_secret asks the person for another")
	return r, nil
}

// unbound is an ordinary result: a project with no set is an answer to the question.
func unbound(status string, err error) reply {
	why := problem.Of(err)
	r := reply{status: status + ": " + why.What}
	r.next("%s. If that is the wrong folder, pass cwd", wordStep(why.Next))
	return r
}

func (r *reply) tellUnusable(layers sets.Layers) {
	if err := layers.Usable(); err != nil {
		r.tellProblem(err)
	}
}

func (c *call) listSets() (r reply, err error) {
	project, err := c.project(true)
	if err != nil {
		return r, err
	}
	all, err := c.sets.All(project)
	if err != nil {
		return r, err
	}
	var used []string
	for _, ref := range project.Binding.Sets {
		// From the sets in hand, since reading them again would double the time.
		if i := slices.IndexFunc(all, func(set *vault.Set) bool { return set.ID == ref.ID }); i >= 0 {
			ref.Name = all[i].Name
		}
		used = append(used, ref.Name)
	}
	r.status = fmt.Sprintf("%d set(s) · this project (%s) uses ", len(all), project.Folder)
	r.status += strings.Join(used, ", then ")
	if len(used) == 0 {
		r.status += "none"
	}
	stages, _ := c.sets.Stages(project)
	for _, set := range all {
		r.row("%s", describeSet(set, project.Binding.Uses(set), sets.StageAmong(stages, set)))
	}
	switch {
	case isNowhere(project):
		r.next("that folder is no project: %s", passCwd)
	case len(all) == 0:
		r.next("hush_add_secret makes the first, or the person can run `hush import .env`")
	default:
		r.next(`hush_list_secrets with "set" shows a set's names; hush_run and hush_request take "sets" for one call`)
	}
	return r, nil
}

func describeSet(set *vault.Set, used bool, stage string) string {
	facts := []string{set.Name, "library", fmt.Sprintf("%d secret(s)", len(set.Secrets)), "not used here"}
	if set.Shared {
		facts[1] = "project"
	}
	if used {
		facts[3] = "used by this project"
	} else if stage != "" {
		facts[3] = "this project's stage " + stage
	}
	if set.AlwaysAsk {
		facts = append(facts, "always ask")
	}
	if err := set.Usable(); err != nil {
		facts = append(facts, "unusable: "+problem.Of(err).What)
	}
	if set.Description != "" {
		facts = append(facts, fmt.Sprintf("%.200s", set.Description))
	}
	return strings.Join(facts, " · ")
}

func (c *call) describe() (r reply, err error) {
	if err := vault.CheckName(c.Key); err != nil {
		return r, err
	}
	layers, err := c.layers()
	if errors.Is(err, sets.ErrUnbound) {
		return unbound(c.Key+" is not set", err), nil
	} else if err != nil {
		return r, err
	}
	r.tell(layers.Notices()...)
	r.tellUnusable(layers)
	secret, isSet := layers.Secret(c.Key)
	if !isSet || secret.Empty() {
		r.status = fmt.Sprintf("%s is not set in %s", c.Key, vault.Some(layers.SetNames()))
		if isSet {
			r.status = fmt.Sprintf("%s is not set: it is empty in %s", c.Key, secret.Set.Name)
		}
		r.next("%s asks the person for it", suggest("hush_add_secret", arguments{Key: c.Key, Set: c.Set, Cwd: c.Cwd}))
		return r, nil
	}
	about := c.sets.Describe(secret)
	r.status = fmt.Sprintf("%s is set, in %s", about.Name, about.Set)
	r.row("length: %d", about.Length)
	r.row("preview: %s", about.Preview)
	if about.Flaw != "" {
		r.row("flaw: %s", about.Flaw)
	}
	r.row("set by: %s, %s", about.By, about.At.UTC().Format(time.RFC3339))
	if len(about.Hosts) == 0 {
		about.Hosts = []string{"any"}
	}
	r.row("hosts: %s", strings.Join(about.Hosts, ", "))
	if about.Plain {
		r.row("plain: a setting, which is not masked")
	}
	if about.Note != "" {
		r.row("note: %s", about.Note)
	}
	if len(about.Shadows) > 0 {
		r.row("wins over: %s", strings.Join(about.Shadows, ", "))
	}
	if about.Rotate != "" {
		r.row("to be rotated: %s, a removed member, could read it", about.Rotate)
	}
	r.next("hush_run gives it to a command; hush_request takes it as $%s", about.Name)
	return r, nil
}
