package walk

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
)

const maxIgnoreFile = 1 << 20

// ruleSet is one ignore file, and through parent those that it overrides.
// Every entry of a tree meets every rule, so rules avoid regular expressions.
type ruleSet struct {
	parent *ruleSet
	dir    string // absolute, with a final slash
	rules  []rule
}

type rule struct {
	parts    []glob // one for each path element; a single one matches a name at any depth
	anchored bool
	negated  bool
	dirOnly  bool
}

// glob is a pattern for one name. Its literal ends turn most names away cheaply.
type glob struct {
	pattern, prefix, suffix string
	literal                 bool
}

func loadRules(parent *ruleSet, dir, file string) *ruleSet {
	data, err := safefile.Read(dir+file, maxIgnoreFile)
	if err != nil {
		return parent // as git does
	}
	set := &ruleSet{parent: parent, dir: dir}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if r, ok := parseRule(strings.TrimRight(line, "\r\n")); ok {
			set.rules = append(set.rules, r)
		}
	}
	if len(set.rules) == 0 {
		return parent
	}
	slices.Reverse(set.rules) // the last rule that matches decides
	return set
}

// inheritedRules returns the rules that root's repository lays on it from
// above, and whether there is such a repository. A folder that those rules
// ignore was asked for by name, so it stands alone.
func inheritedRules(root string) (set *ruleSet, inRepository bool) {
	var below []string
	dir := root
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			return nil, false
		}
		below, dir = append(below, filepath.Base(dir)), filepath.Dir(dir)
	}
	dir = withSlash(dir)
	set = loadRules(nil, dir, ".git/info/exclude")
	for _, name := range slices.Backward(below) {
		if set = loadRules(set, dir, ".gitignore"); set.ignores(dir, name, true) {
			return nil, false
		}
		dir += name + "/"
	}
	return set, len(below) > 0
}

func parseRule(line string) (r rule, ok bool) {
	if trimmed := strings.TrimRight(line, " "); strings.HasSuffix(trimmed, `\`) && trimmed != line {
		line = trimmed + " "
	} else {
		line = trimmed
	}
	if line == "" || line[0] == '#' {
		return r, false
	}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	if name, anyDepth := strings.CutPrefix(line, "**/"); anyDepth && !strings.Contains(name, "/") {
		line, r.anchored = name, false
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
		r.parts = append(r.parts, newGlob(part))
	}
	return r, true
}

func newGlob(pattern string) glob {
	const special = `*?[]\`
	first := strings.IndexAny(pattern, special)
	if first < 0 {
		return glob{pattern: pattern, literal: true}
	}
	return glob{
		pattern: strings.ReplaceAll(pattern, "[!", "[^"),
		prefix:  pattern[:first],
		suffix:  pattern[strings.LastIndexAny(pattern, special)+1:],
	}
}

func (g *glob) matches(name string) bool {
	if g.literal {
		return name == g.pattern
	}
	if !strings.HasSuffix(name, g.suffix) || !strings.HasPrefix(name, g.prefix) {
		return false
	}
	matched, _ := path.Match(g.pattern, name) // a malformed pattern matches nothing, as in git
	return matched
}

// ignores reports whether the entry name of the folder dir is ignored.
func (s *ruleSet) ignores(dir, name string, isDir bool) bool {
	for ; s != nil; s = s.parent {
		for i := range s.rules {
			r := &s.rules[i]
			if r.dirOnly && !isDir || !r.parts[len(r.parts)-1].matches(name) {
				continue
			}
			if !r.anchored || r.matchesFolder(dir[len(s.dir):]) {
				return !r.negated
			}
		}
	}
	return false
}

// matchesFolder reports whether the rule's leading parts fit dir, which is ""
// or ends in a slash. Only the latest ** is ever retried, which bounds the work.
func (r *rule) matchesFolder(dir string) bool {
	parts := r.parts
	if parts[len(parts)-1].pattern != "**" {
		parts = parts[:len(parts)-1]
	}
	at, retryAt, retryDir := 0, -1, ""
	for {
		name, rest, more := strings.Cut(dir, "/")
		switch {
		case at < len(parts) && parts[at].pattern == "**":
			at++
			retryAt, retryDir = at, dir
		case !more:
			return at == len(parts)
		case at < len(parts) && parts[at].matches(name):
			at, dir = at+1, rest
		case retryAt < 0:
			return false
		default:
			_, retryDir, _ = strings.Cut(retryDir, "/")
			at, dir = retryAt, retryDir
		}
	}
}
