package command

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/terms"
	"hush/vault/varname"
)

// environmentTerms states a tool's env argument, and the inherited variables that
// load code or redirect. A grant records them all; the card leaves out those
// that are the same in this process.
func (d *draft) environmentTerms() (stated []terms.Term) {
	var all, meaningful, gitSettings []string
	for _, name := range slices.Sorted(maps.Keys(d.environ)) {
		value := d.environ[name]
		_, asked := d.Env[name]
		// Whatever its name, an address that the request sets, or puts in place of a stored value, may lead a secret there.
		steers := varname.Steers(name) || (asked || has(d.kept, name)) && (strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://"))
		if !asked && !steers {
			continue
		}
		all = append(all, name+"="+value)
		if steers || varname.Credential(name) || varname.NamesMode(name) {
			meaningful = append(meaningful, name+"="+value)
		}
		own, set := os.LookupEnv(name)
		switch {
		case !asked && set && own == value:
		case !asked && strings.HasPrefix(name, "GIT_CONFIG_KEY_"):
			gitSettings = append(gitSettings, value+"="+d.environ[strings.Replace(name, "KEY", "VALUE", 1)])
		case !asked && (name == "GIT_CONFIG_COUNT" || strings.HasPrefix(name, "GIT_CONFIG_VALUE_")):
		default:
			stated = append(stated, d.variableTerm(name, asked, steers))
		}
	}
	if len(gitSettings) > 0 {
		stated = append(stated, terms.Term{Label: "Env", Text: "git settings: " + strings.Join(gitSettings, ", "), Tone: terms.Warning, Vital: true, Grant: terms.Free})
	}
	return append(stated, terms.Term{Grant: func(scope terms.Scope) []terms.Clause {
		if scope == terms.Exact {
			return []terms.Clause{terms.Says("environment", all...)}
		}
		return []terms.Clause{terms.Says("environment", meaningful...), terms.Says("environment", all...)}
	}})
}

func (d *draft) variableTerm(name string, asked, steers bool) terms.Term {
	value := d.environ[name]
	term := terms.Term{Label: "Env", Text: name + "=" + withoutCredentials(value, has(d.kept, name) && !asked), Vital: true, Grant: terms.Free}
	switch {
	case name == "PATH" && !asked:
		// Agents' PATHs are long and differ all the time, so only the new folders are shown.
		own := filepath.SplitList(os.Getenv(name))
		added := slices.DeleteFunc(filepath.SplitList(value), func(folder string) bool { return slices.Contains(own, folder) })
		term.Detail, term.Text, term.Vital = term.Text, "PATH adds "+strings.Join(added, ":"), false
		if len(added) == 0 {
			term.Text, term.Tone = "PATH differs, with no new folder", terms.Quiet
		}
	case steers:
		term.Tone = terms.Warning
	}
	return term
}

// withoutCredentials hides the password in a URL. Of an exported copy of a
// stored value, which may be a webhook's, it shows only where that leads.
func withoutCredentials(text string, stored bool) string {
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Host == "":
		return text
	case stored:
		return parsed.Scheme + "://" + parsed.Host
	case parsed.User != nil:
		return parsed.Redacted()
	}
	return text
}
