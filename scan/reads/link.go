package reads

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxPrefixes bounds the names that one field may have through nested structures.
const maxPrefixes = 16

// tree is what the files of a tree tell each other.
type tree struct {
	wrappers  map[string][]definedWrapper
	constants map[string]string   // "" where files disagree
	modules   map[string][]string // that export the environment, by base name
	sourced   map[string]bool     // scripts, by base name
	assigned  map[string]bool     // by scripts that source or are sourced
	classes   map[string][]*settingsClass
	bindings  map[string][]binding // by label
	built     map[string]bool
	resolved  map[boundQuery][]binding // answers of bound, since types refer to each other in many ways
}

type boundQuery struct {
	label  string
	always bool
	depth  int
}

type definedWrapper struct {
	wrapper
	in *Facts
}

func newTree(all []*Facts) tree {
	slices.SortStableFunc(all, func(a, b *Facts) int { return strings.Compare(a.file, b.file) }) // so that ties fall the same way each time
	t := tree{
		wrappers: map[string][]definedWrapper{}, constants: map[string]string{}, modules: map[string][]string{},
		sourced: map[string]bool{}, assigned: map[string]bool{},
		classes: map[string][]*settingsClass{}, bindings: map[string][]binding{}, built: map[string]bool{},
		resolved: map[boundQuery][]binding{},
	}
	for _, facts := range all {
		t.learn(facts)
	}
	for _, facts := range all {
		if len(facts.sources) > 0 || t.sourced[path.Base(facts.file)] {
			maps.Copy(t.assigned, facts.defines)
		}
	}
	return t
}

// Unsettled returns the files that were only skimmed, and that mention a wrapper, constant,
// schema or class which the others turned out to use. Read them closely, and add their facts.
func Unsettled(all []*Facts) (files []string) {
	type key struct {
		language *language
		word     string
	}
	t, wanted := newTree(all), map[key]bool{}
	for _, facts := range all {
		want := func(word string, used bool) {
			if used {
				wanted[key{facts.language, word}] = true
			}
		}
		for i, class := range facts.classes {
			_, settings := t.ancestry(&facts.classes[i])
			want(class.name, settings)
		}
		for _, b := range facts.bindings {
			want(b.label, t.bound(b.label, false, maxCalls) != nil)
		}
		for _, w := range facts.wrappers {
			want(strings.TrimRight(w.function, "!?"), true)
		}
		for _, c := range facts.calls {
			want(c.Name, c.constant)
		}
		for _, read := range facts.named {
			want(read.Name, true)
		}
	}
	for _, facts := range all {
		if slices.ContainsFunc(facts.mentions, func(word string) bool { return wanted[key{facts.language, word}] }) {
			files, facts.mentions = append(files, facts.file), nil
		}
	}
	return files
}

// Link returns every read of a tree, in no order and perhaps more than once.
func Link(all []*Facts) (reads []Read) {
	t := newTree(all)
	for _, facts := range all {
		// A script that sources another, or is sourced, may get what any such script assigns.
		shares := len(facts.sources) > 0 || t.sourced[path.Base(facts.file)]
		for _, read := range facts.reads {
			if !shares || !t.assigned[read.Name] || facts.defines[read.Name] {
				reads = append(reads, read)
			}
		}
		for i := range facts.classes {
			reads = append(reads, t.settingsReads(&facts.classes[i])...)
		}
		for _, field := range facts.labelled {
			for _, b := range t.bound(field.label, field.always, maxCalls) {
				read := field.Read
				read.Name = b.prefix + read.Name
				if b.lenient {
					read.Need = min(read.Need, NoDefault)
				}
				reads = append(reads, read)
			}
		}
		for _, call := range facts.calls {
			reads = append(reads, t.resolve(facts, call))
		}
		for _, read := range facts.borrowed {
			if t.exportsEnv(facts.file, read.module) {
				reads = append(reads, read.Read)
			}
		}
		for _, read := range facts.named {
			read.Name = t.constants[read.Name]
			reads = append(reads, read)
		}
	}
	return slices.DeleteFunc(reads, func(read Read) bool {
		return !isName(read.Name) || t.built[read.Name] && strings.HasSuffix(read.File, ".rs")
	})
}

// bound returns the ways in which a label is tied to the environment, each with its whole prefix.
func (t tree) bound(label string, always bool, depth int) []binding {
	query := boundQuery{label, always, depth}
	all, known := t.resolved[query]
	if !known {
		all = t.findBindings(label, always, depth)
		t.resolved[query] = all
	}
	return all
}

func (t tree) findBindings(label string, always bool, depth int) (all []binding) {
	folder, name := path.Split(label)
	for _, b := range slices.Concat(t.bindings[label], t.bindings[path.Base(folder)+"."+name]) {
		if b.outer == "" {
			all = append(all, b)
		} else if depth > 0 {
			for _, outer := range t.bound(b.outer, always, depth-1) {
				if len(all) < maxPrefixes {
					all = append(all, binding{prefix: outer.prefix + b.prefix})
				}
			}
		}
	}
	if all != nil || !always {
		return all
	}
	if global := t.bindings["package "+cmp.Or(folder, "./")]; global != nil && label != viperBound {
		return global[:1]
	}
	return []binding{{}}
}

// maxNamesakes bounds the wrappers or classes of one name that are told apart.
const maxNamesakes = 64

func appendFew[T any](lists map[string][]T, name string, item T) {
	if len(lists[name]) < maxNamesakes {
		lists[name] = append(lists[name], item)
	}
}

func (t tree) learn(facts *Facts) {
	for _, w := range facts.wrappers {
		appendFew(t.wrappers, w.function, definedWrapper{w, facts})
	}
	for _, c := range facts.constants {
		if old, seen := t.constants[c.name]; seen && old != c.value {
			c.value = ""
		}
		t.constants[c.name] = c.value
	}
	for i, class := range facts.classes {
		appendFew(t.classes, class.name, &facts.classes[i])
	}
	for _, b := range facts.bindings {
		appendFew(t.bindings, b.label, b)
	}
	for _, read := range facts.named {
		appendFew(t.bindings, read.Name, binding{lenient: read.Need != Required})
	}
	for _, name := range facts.built {
		t.built[name] = true
	}
	if facts.exportsEnv {
		appendFew(t.modules, path.Base(moduleOf(facts.file)), moduleOf(facts.file))
	}
	for _, script := range facts.sources {
		t.sourced[script] = true
	}
}

func moduleOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index")
}

// exportsEnv reports whether an import leads to a module that exports the environment.
// An alias such as @/ is taken to stand for any folder.
func (t tree) exportsEnv(from, imported string) bool {
	module := moduleOf(imported)
	return slices.ContainsFunc(t.modules[path.Base(module)], func(known string) bool {
		if module[0] == '.' {
			return known == path.Join(path.Dir(from), module)
		}
		return strings.HasSuffix("/"+known, "/"+strings.TrimLeft(module, "@~$#/"))
	})
}

// resolve returns the read that a call makes, which has no name if it makes none.
func (t tree) resolve(from *Facts, c call) Read {
	var best *definedWrapper
	for i, w := range t.wrappers[c.function] {
		if w.reachedBy(from, c) && (best == nil || sharedLength(from.file, w.in.file) > sharedLength(from.file, best.in.file)) {
			best = &t.wrappers[c.function][i]
		}
	}
	if best == nil && (c.arg > 0 || !soundsLikeRead(c.receiver, c.function)) || best != nil && best.computed {
		return Read{}
	}
	switch demands := insists(c.function) || strings.HasSuffix(c.function, "!"); {
	case best == nil && demands, best != nil && (best.need == Required && (demands || !c.defaulted) || demands && !c.defaulted):
		c.Need = Required
	case best != nil && best.need == Optional && c.Need == NoDefault:
		c.Need = Optional
	}
	if !c.atLoad {
		c.Need = min(c.Need, NoDefault)
	}
	if c.constant {
		c.Name = t.constants[c.Name]
	}
	return c.Read
}

// reachedBy reports whether a call can mean this wrapper. A one-word name such as get must be called on nothing, or on its own module or class.
func (w definedWrapper) reachedBy(from *Facts, c call) bool {
	receiver := strings.ToLower(strings.Trim(c.receiver, "$_"))
	own := len(receiver) > 2 && strings.Contains(strings.ToLower(strings.ReplaceAll(w.in.file, "_", "")), receiver) ||
		w.in == from
	return w.in.language == from.language && w.arg == c.arg && (own || receiver == "" || len(wordsOf(c.function)) > 1 || mentionsEnv(receiver))
}

func sharedLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
