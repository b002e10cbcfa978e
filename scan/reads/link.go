package reads

import (
	"path"
	"slices"
	"strings"
)

// Unsettled returns the files that were only skimmed, and that mention a
// wrapper, constant, schema or settings class which the others turned out to use. Read them closely,
// and add their facts before calling Link.
func Unsettled(all []*Facts) (files []string) {
	type key struct {
		language *language
		word     string
	}
	wanted := map[key]bool{}
	known := tree{classes: map[string][]*settingsClass{}}
	for _, facts := range all {
		known.learnClasses(facts)
	}
	for _, facts := range all {
		for i, class := range facts.classes {
			if _, settings := known.ancestry(&facts.classes[i]); settings {
				wanted[key{facts.language, class.name}] = true
			}
		}
		for _, schema := range facts.applied {
			wanted[key{facts.language, schema}] = true
		}
		for _, w := range facts.wrappers {
			wanted[key{facts.language, strings.TrimRight(w.function, "!?")}] = true
		}
		for _, c := range facts.calls {
			if c.constant {
				wanted[key{facts.language, c.Name}] = true
			}
		}
		for _, read := range facts.named {
			wanted[key{facts.language, read.Name}] = true
		}
	}
	for _, facts := range all {
		if slices.ContainsFunc(facts.mentions, func(word string) bool { return wanted[key{facts.language, word}] }) {
			files = append(files, facts.file)
		}
	}
	return files
}

// tree is what the files of a tree tell each other.
type tree struct {
	wrappers  map[string][]definedWrapper
	constants map[string]string // "" where files disagree
	supplied  map[string]bool
	modules   map[string][]string // that export the environment, by base name
	scripts   map[string][]*Facts // by base name
	sourcedBy map[string][]*Facts
	classes   map[string][]*settingsClass
	nestings  map[string][]nesting // by the inner type
	applied   map[string]bool      // schemas that are given the environment
	consulted map[string]bool      // tables whose names are looked up, and whether that fails without one
	defaulted map[string]bool      // by a Symfony parameter
	built     map[string]bool
}

type definedWrapper struct {
	wrapper
	in *Facts
}

// Link returns every read of a tree, in no order and perhaps more than once.
func Link(all []*Facts) (reads []Read) {
	slices.SortFunc(all, func(a, b *Facts) int { return strings.Compare(a.file, b.file) }) // so that ties fall the same way each time
	t := tree{
		wrappers: map[string][]definedWrapper{}, constants: map[string]string{}, supplied: map[string]bool{},
		modules: map[string][]string{}, scripts: map[string][]*Facts{}, sourcedBy: map[string][]*Facts{},
		classes: map[string][]*settingsClass{}, nestings: map[string][]nesting{}, applied: map[string]bool{},
		consulted: map[string]bool{}, defaulted: map[string]bool{}, built: map[string]bool{},
	}
	for _, facts := range all {
		t.learn(facts)
	}
	for _, facts := range all {
		if facts.script {
			reads = append(reads, t.scriptReads(facts)...)
			continue
		}
		reads = t.declaredReads(append(reads, facts.reads...), facts)
		for _, call := range facts.calls {
			if read, ok := t.resolve(facts, call); ok {
				reads = append(reads, read)
			}
		}
		for _, read := range facts.borrowed {
			if t.exportsEnv(facts.file, read.module) {
				reads = append(reads, read.Read)
			}
		}
		for _, read := range facts.named {
			if read.Name = t.constants[read.Name]; read.Name != "" {
				reads = append(reads, Read(read))
			}
		}
	}
	return slices.DeleteFunc(reads, func(read Read) bool { return t.built[read.Name] && strings.HasSuffix(read.File, ".rs") })
}

// declaredReads appends what a file's declarations read, now that the tree has completed them.
func (t tree) declaredReads(reads []Read, facts *Facts) []Read {
	for i := range facts.classes {
		reads = append(reads, t.settingsReads(&facts.classes[i])...)
	}
	for _, tag := range facts.tags {
		for _, prefix := range t.prefixes(tag.label, 3) {
			read := tag.Read
			if read.Name = prefix + read.Name; isName(read.Name) {
				reads = append(reads, read)
			}
		}
	}
	for _, key := range facts.schemas {
		if t.applied[key.label] {
			reads = append(reads, key.Read)
		}
	}
	for _, item := range facts.tables {
		if required, consulted := t.consulted[item.label]; consulted {
			item.Required = item.Required && required
			reads = append(reads, item.Read)
		}
	}
	for _, read := range facts.symfony {
		read.Required = read.Required && !t.defaulted[read.Name]
		reads = append(reads, read)
	}
	return reads
}

func mark(set map[string]bool, names []string) {
	for _, name := range names {
		set[name] = true
	}
}

// maxNamesakes bounds the wrappers or scripts of one name that are told apart.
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
	t.learnClasses(facts)
	for _, field := range facts.nestings {
		appendFew(t.nestings, field.inner, field)
	}
	for _, read := range facts.named {
		t.consulted[read.Name] = t.consulted[read.Name] || read.Required
	}
	mark(t.supplied, facts.supplies)
	mark(t.applied, facts.applied)
	mark(t.defaulted, facts.defaults)
	mark(t.built, facts.built)
	if facts.exportsEnv {
		appendFew(t.modules, path.Base(moduleOf(facts.file)), moduleOf(facts.file))
	}
	if facts.script {
		appendFew(t.scripts, path.Base(facts.file), facts)
		for _, source := range facts.sources {
			appendFew(t.sourcedBy, source, facts)
		}
	}
}

func (t tree) learnClasses(facts *Facts) {
	for i, class := range facts.classes {
		appendFew(t.classes, class.name, &facts.classes[i])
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

// resolve decides whether a call reads the variable that it names.
func (t tree) resolve(from *Facts, c call) (Read, bool) {
	var best *wrapper
	bestDistance := 0
	for _, w := range t.wrappers[c.function] {
		if distance, reaches := w.reachedBy(from, c); reaches && (best == nil || distance < bestDistance) {
			best, bestDistance = &w.wrapper, distance
		}
	}
	for _, w := range from.wrappers {
		if w.function == c.function && w.arg == c.arg && c.receiver == "" {
			best = &w
		}
	}
	if best == nil && (c.arg > 0 || !soundsLikeRead(c.receiver, c.function)) || best != nil && best.computed {
		return Read{}, false
	}
	if best == nil {
		c.Required = c.Required || insists(c.function) || strings.HasSuffix(c.function, "!")
	} else {
		c.Bare = c.Bare && best.bare
		c.Required = c.Required || insists(c.function) && (best.required || !c.defaulted) || best.required && !c.defaulted
	}
	if c.constant {
		c.Name = t.constants[c.Name]
	}
	return c.Read, c.Name != ""
}

// reachedBy reports whether a call can mean this wrapper, and how many folders lie between them.
func (w definedWrapper) reachedBy(from *Facts, c call) (distance int, ok bool) {
	if w.in.language != from.language || w.arg != c.arg {
		return 0, false
	}
	// A one-word name such as get must be called on its own module, or on nothing.
	if c.receiver != "" && c.receiver != w.owner && len(wordsOf(c.function)) < 2 && !mentionsEnv(c.receiver) {
		home := strings.ToLower(strings.ReplaceAll(path.Base(path.Dir(w.in.file))+"/"+path.Base(w.in.file), "_", ""))
		if receiver := strings.ToLower(strings.Trim(c.receiver, "$_")); len(receiver) < 3 || !strings.Contains(home, receiver) {
			return 0, false
		}
	}
	shared := sharedLength(from.file, w.in.file)
	return strings.Count(from.file[shared:], "/") + strings.Count(w.in.file[shared:], "/"), true
}

func sharedLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// scriptReads leaves out what a script gets from those that it sources or that source it.
func (t tree) scriptReads(script *Facts) (reads []Read) {
	if len(script.reads) == 0 {
		return nil
	}
	shared := map[string]bool{}
	family := append([]*Facts{script}, t.sourcedBy[path.Base(script.file)]...)
	unless := script.unless
	for i := 0; i < min(len(family), maxNamesakes); i++ {
		for _, source := range family[i].sources {
			if t.scripts[source] == nil {
				unless = nil
			}
			for _, sourced := range t.scripts[source] {
				if !slices.Contains(family, sourced) {
					family = append(family, sourced)
				}
			}
		}
	}
	for _, relative := range family[1:] {
		mark(shared, relative.defines)
	}
	for _, read := range slices.Concat(script.reads, unless) {
		// ${FOO:-x} beside FOO=... is still a way in from outside.
		if !shared[read.Name] || slices.Contains(script.defines, read.Name) {
			read.Required = read.Required && !t.supplied[read.Name]
			reads = append(reads, read)
		}
	}
	return reads
}
