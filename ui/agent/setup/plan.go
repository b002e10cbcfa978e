package setup

import (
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

	change func(*batch) error
}

// Add plans to register hush, or to bring its entry up to date. With deny it
// also adds rules against reading .env files and hush's home, if c.CanDeny.
func (c Client) Add(deny bool) (Plan, error) {
	return newPlan(func(b *batch) error {
		config, err := b.open(c.Config)
		if err != nil {
			return err
		}
		l := c.layout(c.machine, config)
		if slices.ContainsFunc(path{"url", "httpUrl", "serverUrl"}, func(key string) bool { return has(config, l.entry.with(key)) }) {
			return config.refuse(errors.New("a remote server is already named hush there"))
		}
		if err := config.add(l.edits(c.machine)); err != nil || !deny || !c.CanDeny {
			return err
		}
		settings, err := b.open(c.denyFile)
		if err != nil {
			return err
		}
		return settings.add(c.denyRules(c.machine.HushHome, settings))
	})
}

// Remove plans to take out hush's entry and the deny rules that Add put in.
func (c Client) Remove() (Plan, error) {
	return newPlan(func(b *batch) error {
		config, err := b.open(c.Config)
		if err != nil {
			return err
		}
		if l := c.layout(c.machine, config); len(l.entry) > 0 {
			err = config.remove([]edit{{path: l.entry}}, !c.keepEmpty)
		} else if has(config, path{l.command}) {
			config.discard, config.changes = true, []string{"- the whole file"}
		}
		if err != nil || !c.CanDeny {
			return err
		}
		settings, err := b.open(c.denyFile)
		if err != nil {
			return err
		}
		rules := c.denyRules(c.machine.HushHome, settings)
		if !rules[len(rules)-1].presentIn(settings) {
			return nil // any rules for .env files are the person's own
		}
		return settings.remove(rules, !c.keepEmpty)
	})
}

// edits returns the entry's fields by their full paths.
func (l layout) edits(m Machine) []edit {
	var edits []edit
	for _, f := range l.fields {
		edits = append(edits, edit{path: l.entry.with(f.path...), value: f.value})
	}
	// Clients strip the environment, so they must be told of a home that is not the default.
	if m.HushHome != vault.DefaultHome(m.Home) && l.env != "" {
		edits = append(edits, edit{path: l.entry.with(l.env, "HUSH_HOME"), value: encode(m.HushHome)})
	}
	return edits
}

func newPlan(change func(*batch) error) (Plan, error) {
	files, err := changedBy(change)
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
	return Plan{preview.String(), change}, nil
}

// Apply makes the change. It reads the files again, since a running client
// may have rewritten them after the preview, and checks all before it saves one.
func (p Plan) Apply() error {
	if p.Preview == "" {
		return nil
	}
	files, err := changedBy(p.change)
	for i := 0; err == nil && i < len(files); i++ {
		err = files[i].save()
	}
	return err
}

// batch is the files that one change has opened.
type batch struct{ files []*file }

func (b *batch) open(path string) (*file, error) {
	if i := slices.IndexFunc(b.files, func(f *file) bool { return f.path == path }); i >= 0 {
		return b.files[i], nil
	}
	f, err := open(path)
	if err == nil {
		b.files = append(b.files, f)
	}
	return f, err
}

func changedBy(change func(*batch) error) ([]*file, error) {
	var b batch
	if err := change(&b); err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(b.files, func(f *file) bool { return len(f.changes) == 0 })
	for _, f := range changed {
		if f.mode&0o200 == 0 {
			return nil, f.refuse(errors.New("it is read-only"))
		}
	}
	return changed, nil
}
