package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"hush/runner"
	"hush/runner/policy"
	"hush/runner/queue"
	"hush/runner/sandbox"
	"hush/sets"
	"hush/ui/agent/setup"
	"hush/ui/phrase"
	"hush/vault"
	"hush/vault/keystore"
	"hush/vault/problem"
)

const staleBackup = 90 * 24 * time.Hour

// How a check came out. Only a fault makes doctor exit 1.
const (
	fine    = "ok"
	warning = "warning"
	fault   = "fault"
)

type finding struct {
	Check string `json:"check"`
	State string `json:"state"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

type doctorCmd struct {
	jsonFlag
}

func (*doctorCmd) Help() string {
	return example("It checks the key, file modes, sets, policy, the window, the sandbox, agents, plaintext .env files and the last backup, and changes nothing. "+
		"It exits 1 on a fault, and 0 on warnings.", "hush doctor")
}

func (c *doctorCmd) Run(s *session) error {
	noProject := s.open()
	if s.vault == nil {
		return noProject
	}
	if s.callersDir == "" { // the window's is shared, and asks nothing
		s.vault.Vault.Keys.Prompt, s.vault.Vault.Keys.NoDialogs = nil, true
	}
	d := &doctor{session: s}
	project := func() { d.sets(); d.envFiles() }
	if noProject != nil {
		project = func() { d.failed("project", noProject) }
	}
	for _, check := range []func(){d.key, d.modes, project, d.policy, d.window, d.sandbox, d.notifications, d.agents, d.backup} {
		check()
	}
	if c.JSON {
		if err := s.json(d.findings); err != nil {
			return err
		}
	} else {
		var rows [][]string
		for _, f := range d.findings {
			rows = append(rows, []string{map[string]string{fine: "✓", warning: "!", fault: "✗"}[f.State], f.Check, f.Text})
			if f.Fix != "" {
				rows = append(rows, []string{"", "", "fix: " + f.Fix})
			}
		}
		s.table(rows)
	}
	if slices.ContainsFunc(d.findings, func(f finding) bool { return f.State == fault }) {
		return exitCode(exitFailure)
	}
	return nil
}

type doctor struct {
	*session
	findings []finding
}

func (d *doctor) add(check, state, text, fix string) {
	d.findings = append(d.findings, finding{check, state, text, fix})
}

func (d *doctor) failed(check string, err error) {
	what, next := problem.Of(err).What, problem.Of(err).Next.In(problem.Op.Command)
	d.add(check, fault, what, next)
}

func (d *doctor) key() {
	kind, _ := d.vault.Vault.Keys.Kind()
	err := d.vault.Vault.Keys.Check()
	switch {
	case errors.Is(err, keystore.ErrAbsent):
		d.add("key", warning, kind.Where(), "`hush import .env` or `hush key show` makes it; if you had one, `hush restore FILE` brings it back")
	case errors.Is(err, keystore.ErrLocked) && kind == keystore.Keyring:
		d.add("key", warning, kind.Where()+", which is locked or asks first, so no set was opened", "keep the window open, so that agents need not wait for it")
	case err != nil && !kind.Sealed():
		d.failed("key", err)
	case kind == keystore.File:
		d.add("key", warning, kind.Where(), "`hush key lock` protects it from whoever gets the disk")
	default:
		d.add("key", fine, kind.Where(), "")
	}
}

func (d *doctor) modes() {
	var loose []string
	// The separator makes the walk follow a home that is a link.
	_ = filepath.WalkDir(d.vault.Vault.Home+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			loose = append(loose, path)
		}
		return nil
	})
	if len(loose) == 0 {
		d.add("files", fine, d.vault.Vault.Home+" is owner-only", "")
	} else {
		d.add("files", warning, "open to other users: "+vault.Some(loose), policy.Quote([]string{"chmod", "-R", "go-rwx", d.vault.Vault.Home}))
	}
}

func (d *doctor) sets() {
	all, err := d.vault.All(d.project)
	if err != nil {
		d.failed("sets", err)
		return
	}
	before := len(d.findings)
	for _, lost := range d.vault.LostStages(d.project) {
		d.failed("sets", lost)
	}
	gone := slices.DeleteFunc(d.vault.Bound(d.project), func(set *vault.Set) bool { return set.Path != "" })
	_, noKey := d.vault.Vault.Keys.Identity()
	for _, set := range slices.Concat(all, gone) {
		err := set.Usable()
		if err == nil && noKey == nil {
			_, err = d.vault.Vault.Entries(set)
		}
		switch {
		case errors.Is(err, vault.ErrNotMember) && set.Shared && !d.project.Binding.Uses(set):
		case err != nil:
			d.failed("sets", err)
		case len(set.Held) > 0:
			d.add("sets", warning, fmt.Sprintf("set %s has pulled changes that wait for a yes", set.Name), "review them in the window")
		case len(set.Notices) > 0:
			d.add("sets", warning, set.Notices[0], "")
		case slices.ContainsFunc(set.Secrets, func(secret vault.Secret) bool { return secret.Rotate != "" }):
			d.add("sets", warning, fmt.Sprintf("set %s has values that a removed member could read", set.Name), "rotate those that `hush list --set "+set.Name+"` marks")
		}
	}
	if len(d.findings) == before {
		d.add("sets", fine, phrase.Count(len(all), "set"), "")
	}
}

func (d *doctor) policy() {
	// Without the public key no signature can be checked, and the key's own finding says why.
	_, noKey := d.vault.Vault.Keys.Public()
	if rules := runner.New(d.vault).Rules(); rules.Problem != "" && (noKey == nil || errors.Is(noKey, keystore.ErrAbsent)) {
		what, fix, _ := strings.Cut(rules.Problem, "; ")
		d.add("policy", warning, what, fix)
	}
}

// notifications tells what hush cannot test: macOS drops them with no error.
func (d *doctor) notifications() {
	if runtime.GOOS == "darwin" {
		d.add("notifications", fine, "macOS shows them only once Script Editor is allowed, under System Settings > Notifications", "")
	}
}

func (d *doctor) window() {
	switch status, err := queue.StatusOf(d.vault.Vault.Home); {
	case err != nil:
		d.failed("window", err)
	case status.Window:
		d.add("window", fine, "open, "+phrase.Count(status.Waiting, "request")+" waiting", "")
	default:
		d.add("window", warning, "closed, "+phrase.Count(status.Waiting, "request")+" waiting", "run `hush` in a terminal to answer agents")
	}
}

func (d *doctor) sandbox() {
	if err := sandbox.Available(); err != nil {
		d.add("sandbox", warning, problem.Of(err).What, problem.Of(err).Next.In(problem.Op.Command))
	} else {
		d.add("sandbox", fine, "available: `hush agent -- CMD` starts an agent in it", "")
	}
}

func (d *doctor) agents() {
	machine, err := setup.Local(d.vault.Vault.Home)
	if err != nil {
		d.failed("agents", err)
		return
	}
	installed := machine.Installed()
	if len(installed) == 0 {
		d.add("agents", warning, "none found", "`hush setup AGENT` registers hush with one")
	}
	for _, client := range installed {
		status, err := client.Status()
		text := client.Title + ": " + string(status)
		switch {
		case err != nil:
			d.failed("agents", err)
		case status == setup.Registered:
			d.add("agents", fine, text, "")
		default:
			d.add("agents", warning, text, client.Fix(status))
		}
	}
}

func (d *doctor) envFiles() {
	paths := slices.DeleteFunc(d.project.EnvFiles(), sets.HoldsNothing)
	if len(paths) == 0 {
		d.add(".env", fine, "no plaintext .env file in this project", "")
	}
	for _, path := range paths {
		if relative, err := filepath.Rel(d.project.Dir, path); err == nil {
			path = relative
		}
		d.add(".env", warning, path+" is plaintext that an agent can read", policy.Quote([]string{"hush", "import", path})+", then delete it")
	}
}

func (d *doctor) backup() {
	const fix = "run `hush`, then press V and b"
	switch last := d.vault.Vault.LastBackup(); {
	case last.IsZero():
		d.add("backup", warning, "none yet", fix)
	case time.Since(last) > staleBackup:
		d.add("backup", warning, "the last is from "+phrase.Moment(last), fix)
	default:
		d.add("backup", fine, "made "+phrase.Moment(last), "")
	}
}
