package dotenv

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file follows dotenv-expand as Next.js ships it (version 10) and as Vite does (version 12),
// oddities included, since the result is what the project has been running with. It departs from
// them, with a note, where they would lose text that may be part of a password.

// Expanded is a value as a framework gives it.
type Expanded struct {
	Value string
	// File is the index of the file that sets it, and Notes are for that file.
	File  int
	Notes []Note
}

// Framework works out the values of files that were read with [Scope.Raw], later ones
// winning. inFolder holds the names that any of the folder's files sets, loaded or not.
type Framework func(files []File, inFolder map[string]bool) map[string]Expanded

const (
	maxSteps = 1000 // for one value; a circle of references never ends

	unresolved = "stored as written: "
	noteUnset  = unresolved + `a $NAME that no .env file sets, which the framework takes from the environment or drops; ` +
		`write its value there, or \$ for a dollar sign, and import again`
	noteCircle    = unresolved + "its references go round in a circle, or grow too long; write its value there, and import again"
	noteExpanded  = "expanded its references as the framework does"
	noteDefault   = "took a name that no .env file sets as unset; the environment will not change this value"
	noteElsewhere = "a $NAME in it is empty without the other .env file that sets it"
	noteBeneath   = "Next.js does not look for a $NAME in the files beneath this one, so it counts as unset"
	noteDollar    = "kept the dollar sign in a value that it refers to, where the framework may lose text"
	noteChain     = "expanded a reference to a reference, which Vite may not have followed"
	noteAgain     = "Next.js will cut this value at its dollar sign for as long as a .env file sets the name"
)

// Unresolved reports whether the note is of a value that the files alone do not decide.
func (n Note) Unresolved() bool { return strings.HasPrefix(n.Text, unresolved) }

var (
	nextReference = regexp.MustCompile(`^\$\{?(\w+)(:-([^}\\]*))?\}?`)
	viteReference = regexp.MustCompile(`\$(?:\{([^{}]+)\}|([A-Za-z_]\w*))`)
	viteOperator  = regexp.MustCompile(`:?[-+]`)
	escapedWord   = regexp.MustCompile(`\\\$\{?\w`)

	// A reference that stays as written is hidden from later steps behind NUL, which no file holds.
	hide       = strings.NewReplacer("$", "\x00d", "{", "\x00o", "}", "\x00c")
	reveal     = strings.NewReplacer("\x00d", "$", "\x00o", "{", "\x00c", "}", `\$`, "$")
	onlyHidden = regexp.MustCompile(`^\x00d(\w+|\x00o\w+\x00c)$`)
)

// Next is the [Framework] of Next.js. It expands one file at a time from the top, so a reference sees no file beneath its own.
func Next(files []File, inFolder map[string]bool) map[string]Expanded {
	l := newLoading(files, inFolder)
	above := map[string]string{}
	for _, file := range slices.Backward(files) {
		own := map[string]string{}
		for _, entry := range file.Entries {
			own[entry.Name] = file.template(entry)
		}
		for _, entry := range file.Entries {
			if text, overridden := above[entry.Name]; overridden {
				own[entry.Name] = text
				continue
			}
			v := l.values[entry.Name]
			v.expand(func() bool { return v.nextStep(above, own) })
			own[entry.Name] = v.text
			if escapedWord.MatchString(v.text) {
				v.note(noteAgain)
			}
		}
		maps.Copy(above, own)
	}
	return l.result()
}

// nextStep replaces the last reference, if there is one. A default wins over a value in the same file.
func (v *value) nextStep(above, own map[string]string) bool {
	at := strings.LastIndexByte(v.text, '$')
	for v.escaped(at) {
		at = strings.LastIndexByte(v.text[:at], '$')
	}
	match := nextReference.FindStringSubmatch(v.text[max(at, 0):])
	if match == nil {
		return false
	}
	written, name, hasDefault, fallback := match[0], match[1], match[2] != "", match[3]
	_, isAbove := above[name]
	_, isOwn := own[name]
	if !isAbove && !isOwn && v.values[name] != nil {
		v.note(noteBeneath)
	}
	switch {
	case v.keeps(at, written, name, hasDefault):
	case name == v.Name:
		v.replace(written, fallback)
	case onlyHidden.MatchString(fallback):
		v.note(noteDefault)
		v.replace(written, cmp.Or(above[name], own[name], fallback))
	default:
		v.replace(written, cmp.Or(above[name], fallback, own[name]))
	}
	return true
}

// Vite is the [Framework] of Vite. It merges the files first, so a reference sees them all.
func Vite(files []File, inFolder map[string]bool) map[string]Expanded {
	l := newLoading(files, inFolder)
	for _, name := range slices.Sorted(maps.Keys(l.values)) {
		v := l.values[name]
		v.expand(v.viteStep)
	}
	return l.result()
}

// viteStep replaces the first reference that has none in braces inside it, if there is one.
func (v *value) viteStep() bool {
	at, match := -1, []string(nil)
	for match == nil || v.escaped(at) {
		rest := v.text[at+1:]
		if match = viteReference.FindStringSubmatch(rest); match == nil {
			return false
		}
		at += 1 + strings.Index(rest, match[0])
	}
	written, name, fallback := match[0], match[1]+match[2], ""
	operator := viteOperator.FindString(name)
	if operator != "" {
		name, fallback, _ = strings.Cut(name, operator)
	}
	if v.keeps(at, written, name, operator != "") {
		return true
	}
	found := ""
	if other := v.values[name]; other != nil && !other.busy {
		other.expand(other.viteStep)
		found = other.text
		if slices.Contains(other.notes, noteCircle) && !strings.HasSuffix(operator, "+") {
			v.note(noteCircle)
		}
		// Here it matters whether Vite has expanded the other already, and its order differs between versions.
		if (other.replaced || other.isKept()) && (written == v.text || operator != "") {
			v.note(noteChain)
		}
	}
	switch {
	case !strings.HasSuffix(operator, "+"):
		found = cmp.Or(found, fallback)
	case found != "":
		found = fallback
	}
	v.replace(written, found)
	return true
}

// template returns an entry's value for expansion, which JSON and YAML are spared.
func (f File) template(entry Entry) string {
	if f.raw {
		return entry.Value
	}
	return strings.ReplaceAll(entry.Value, "$", `\$`)
}

// loading is one load of a family.
type loading struct {
	inFolder map[string]bool
	values   map[string]*value
	work     int // bytes rewritten so far
}

// value is the entry that wins for a name, on its way to what the framework gives.
type value struct {
	*loading
	Entry
	file                 int
	text                 string // with \$ still escaped
	notes                []string
	busy, done, replaced bool
}

func newLoading(files []File, inFolder map[string]bool) *loading {
	l := &loading{inFolder: inFolder, values: map[string]*value{}}
	for i, file := range files {
		for _, entry := range file.Entries {
			l.values[entry.Name] = &value{loading: l, Entry: entry, file: i, text: file.template(entry)}
		}
	}
	return l
}

func (l *loading) result() map[string]Expanded {
	all := make(map[string]Expanded, len(l.values))
	for name, v := range l.values {
		switch {
		case v.isKept() && slices.Contains(v.notes, noteCircle):
			v.notes = []string{noteCircle}
		case v.isKept():
			v.notes = []string{noteUnset}
		case v.replaced && len(v.notes) == 0:
			v.note(noteExpanded)
		}
		given := Expanded{Value: reveal.Replace(v.text), File: v.file}
		for _, text := range v.notes {
			given.Notes = append(given.Notes, Note{v.Line, name, text})
		}
		all[name] = given
	}
	return all
}

// expand takes steps until one finds nothing to do.
func (v *value) expand(step func() bool) {
	if v.done {
		return
	}
	v.busy = true
	written := v.text
	for steps := 0; step(); steps++ {
		v.work += len(v.text)
		if steps == maxSteps || len(v.text) > MaxValue || v.work > maxFile {
			v.text = hide.Replace(reveal.Replace(written))
			v.note(noteCircle)
			break
		}
	}
	v.busy, v.done = false, true
}

// keeps leaves a reference as written if the files cannot answer it, and reports whether it did.
func (v *value) keeps(at int, written, name string, hasDefault bool) bool {
	other := v.values[name]
	circle, unset := other != nil && other.busy, other == nil && !v.inFolder[name]
	switch {
	case hasDefault && unset:
		v.note(noteDefault)
	case hasDefault:
	case circle:
		v.note(noteCircle)
	case other == nil && !unset:
		v.note(noteElsewhere)
	}
	if hasDefault || !circle && !unset {
		return false
	}
	v.text = v.text[:at] + hide.Replace(written) + v.text[at+len(written):]
	return true
}

func (v *value) replace(written, with string) {
	// The framework expands what it puts in once more, and JavaScript's replace reads $$ and $& in it.
	if slices.ContainsFunc([]string{`\$`, "$$", "$&", "$`", "$'"}, func(part string) bool { return strings.Contains(with, part) }) {
		v.note(noteDollar)
	}
	v.text, v.replaced = strings.Replace(v.text, written, with, 1), true
}

func (v *value) isKept() bool { return strings.Contains(v.text, "\x00d") }

func (v *value) escaped(at int) bool { return at > 0 && v.text[at-1] == '\\' }

func (v *value) note(text string) {
	if !slices.Contains(v.notes, text) {
		v.notes = append(v.notes, text)
	}
}
