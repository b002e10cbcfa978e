package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"hush/ui/inert"
	"hush/vault"
)

// Plan is a change to one client's files that has not been made yet.
type Plan struct {
	// Preview is each file's path, then its changes, indented: "+" adds, "~"
	// replaces and "-" removes. It is inert, shows nothing that the files hold,
	// and is empty when there is nothing to do.
	Preview string

	// Gaps says, a sentence each, what setup cannot do for this client and what is left to the person.
	Gaps []string

	change func(*batch) error
}

// Add plans to register hush, allow its tools and install its hook, or to bring
// those up to date. With deny it adds the deny rules, and without takes them out.
func (c Client) Add(deny bool) (Plan, error) {
	plan, err := c.newPlan(func(b *batch) error {
		config, err := b.open(c.Config)
		if err != nil {
			return err
		}
		l := c.layout(c.machine, config)
		if slices.ContainsFunc(path{"url", "httpUrl", "serverUrl"}, func(key string) bool { return has(config, l.entry.with(key)) }) {
			return config.refuse(errors.New("a remote server is already named hush there"))
		}
		if err := c.leaveOldHome(b, config); err != nil {
			return err
		}
		if err := config.add(l.edits(c.machine)...); err != nil {
			return err
		}
		for _, s := range c.stepsFor(deny) {
			if err := b.take(s, deny || s.feature != denyRules); err != nil {
				return err
			}
		}
		return nil
	})
	plan.Gaps = append(c.gaps(deny), plan.Gaps...)
	return plan, err
}

// Remove plans to take out all that Add, or that of an earlier release, put in.
func (c Client) Remove() (Plan, error) {
	return c.newPlan(func(b *batch) error {
		config, err := b.open(c.Config)
		if err != nil {
			return err
		}
		old := c.asRegistered(config)
		if l := c.layout(c.machine, config); len(l.entry) > 0 {
			err = config.remove(edit{path: l.entry})
		} else if has(config, path{l.command}) {
			config.delete()
		}
		for _, s := range slices.Concat(old.stepsFor(true), c.stepsFor(true)) {
			err = cmp.Or(err, b.take(s, false))
		}
		return err
	})
}

// asRegistered returns c with the home that its entry was written for.
func (c Client) asRegistered(config document) Client {
	if l := c.layout(c.machine, config); l.env != "" && has(config, l.entry.with(l.command)) {
		c.machine.HushHome = vault.DefaultHome(c.machine.Home)
		_ = json.Unmarshal([]byte(config.get(l.home())), &c.machine.HushHome) // an entry for the default has none
	}
	return c
}

// leaveOldHome takes out what names the home from which hush has moved.
func (c Client) leaveOldHome(b *batch, config *file) error {
	old := c.asRegistered(config)
	if old.machine.HushHome == c.machine.HushHome {
		return nil
	}
	for _, s := range old.stepsFor(true) {
		if s.feature != denyRules {
			continue
		}
		if err := b.take(s, false); err != nil {
			return err
		}
	}
	if !c.machine.hasDefaultHome() {
		return nil
	}
	return config.remove(edit{path: c.layout(c.machine, config).home()})
}

func (c Client) stepsFor(deny bool) []step {
	if c.steps == nil {
		return nil
	}
	return c.steps(c, deny)
}

// Guards reports whether setup gives the client deny rules or a hook.
func (c Client) Guards() bool { return len(c.stepsFor(true)) > 0 }

// gaps names the features that hush has no way to give the client.
func (c Client) gaps(deny bool) (gaps []string) {
	missing := []feature{allowance, hook}
	if deny {
		missing = append(missing, denyRules)
	}
	for _, s := range c.stepsFor(deny) {
		missing = slices.DeleteFunc(missing, func(f feature) bool { return f == s.feature })
	}
	if len(missing) > 0 {
		gaps = append(gaps, "could not add "+listed(missing, "or"))
	}
	if c.advice != "" {
		gaps = append(gaps, c.advice)
	}
	return gaps
}

func listed(features []feature, conjunction string) string {
	last := len(features) - 1
	if last == 0 {
		return features[0]
	}
	return strings.Join(features[:last], ", ") + " " + conjunction + " " + features[last]
}

// edits returns the entry's fields by their full paths.
func (l layout) edits(m Machine) []edit {
	var edits []edit
	for _, f := range l.fields {
		edits = append(edits, edit{path: l.entry.with(f.path...), value: f.value})
	}
	// Clients strip the environment, so they must be told of a home that is not the default.
	if !m.hasDefaultHome() && l.env != "" {
		edits = append(edits, edit{path: l.home(), value: encode(m.HushHome)})
	}
	return edits
}

// home is where the entry names hush's home.
func (l layout) home() path { return l.entry.with(l.env, "HUSH_HOME") }

func (c Client) newPlan(change func(*batch) error) (Plan, error) {
	plan := Plan{change: func(b *batch) error {
		b.keepEmpty = c.keepEmpty
		return change(b)
	}}
	files, gaps, err := changedBy(plan.change)
	if err != nil {
		return Plan{}, err
	}
	var preview strings.Builder
	for _, f := range files {
		preview.WriteString(inert.Line(f.path) + "\n")
		for _, line := range f.changes {
			preview.WriteString("  " + inert.Line(line) + "\n")
		}
	}
	plan.Preview, plan.Gaps = preview.String(), gaps
	return plan, nil
}

// Apply makes the change. It reads the files again, since a running client
// may have rewritten them after the preview, and checks all before it saves one.
func (p Plan) Apply() error {
	if p.Preview == "" {
		return nil
	}
	files, _, err := changedBy(p.change)
	for i := 0; err == nil && i < len(files); i++ {
		err = files[i].save()
	}
	return err
}

// batch is the files that one change has opened.
type batch struct {
	files     []*file
	keepEmpty bool
}

func (b *batch) open(path string) (*file, error) {
	if i := slices.IndexFunc(b.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return b.files[i], nil
	}
	f, err := open(path)
	if err == nil {
		f.keepEmpty, b.files = b.keepEmpty, append(b.files, f)
	}
	return f, err
}

// take adds a step's feature if it is wanted, and else removes it.
func (b *batch) take(s step, wanted bool) error {
	f, err := b.open(s.file)
	switch {
	case err != nil:
		return err
	case wanted:
		return s.add(f)
	}
	return s.remove(f)
}

func changedBy(change func(*batch) error) (changed []*file, gaps []string, err error) {
	var b batch
	if err := change(&b); err != nil {
		return nil, nil, err
	}
	for _, f := range b.files {
		gaps = append(gaps, f.gaps...)
		if len(f.changes) == 0 {
			continue
		}
		if f.mode&0o200 == 0 {
			return nil, nil, f.refuse(errors.New("it is read-only"))
		}
		changed = append(changed, f)
	}
	return changed, gaps, nil
}
