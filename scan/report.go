package scan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"hush/scan/reads"
	"hush/scan/walk"
)

// Report is the result of a scan, ready for JSON.
type Report struct {
	Files int `json:"files"`
	// Variables come missing first, and among those required ones, then credentials.
	Variables []Variable    `json:"variables"`
	Unused    []string      `json:"unused"`             // stored names that nothing reads; empty if Partial
	Packages  []Package     `json:"packages,omitempty"` // only if more than one reads variables
	Unread    []walk.Unread `json:"unread"`
	Nested    []string      `json:"nested,omitempty"`  // worktrees, submodules and repositories left out
	Partial   string        `json:"partial,omitempty"` // why the scan stopped early
}

// Variable is a name that the code reads.
type Variable struct {
	Name       string  `json:"name"`
	Missing    bool    `json:"missing"`              // neither stored nor ambient
	Required   bool    `json:"required"`             // some read fails without it
	NoDefault  bool    `json:"no_default,omitempty"` // no read fails without it, and none provides for its absence
	Credential bool    `json:"credential"`
	Ambient    bool    `json:"ambient,omitempty"` // the system, a runtime or a host sets it
	CIOnly     bool    `json:"ci_only,omitempty"`
	Places     []Place `json:"places"` // never empty; the reads that require it come first
}

// Need says in a word or two how much the code depends on the variable.
func (v Variable) Need() string {
	switch {
	case v.Required:
		return "required"
	case v.NoDefault:
		return "no default"
	}
	return "optional"
}

// Place is where a variable is read.
type Place struct {
	File string `json:"file"` // from the root, with slashes
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Package is a part of a monorepo.
type Package struct {
	Path      string   `json:"path"`      // "." is the root
	Variables []string `json:"variables"` // in the report's order
}

// MissingRequired counts the variables that make `hush scan` exit 1.
func (r Report) MissingRequired() (n int) {
	for _, v := range r.Variables {
		if v.Missing && v.Required {
			n++
		}
	}
	return n
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (r *Report) gather(found []reads.Read, packages map[string]bool, have []string) {
	slices.SortFunc(found, func(a, b reads.Read) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return cmp.Or(first(a.Required, b.Required), first(!a.CI, !b.CI), strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	unused := map[string]bool{}
	for _, name := range have {
		unused[name] = true
	}
	r.Variables = []Variable{}
	var seen map[Place]bool
	for i, read := range found {
		if i == 0 || read.Name != found[i-1].Name {
			ambient := isAmbient(read.Name)
			r.Variables = append(r.Variables, Variable{
				Name: read.Name, Missing: !unused[read.Name] && !ambient, Required: read.Required,
				Credential: isCredential(read.Name), Ambient: ambient, CIOnly: true, NoDefault: true,
			})
			delete(unused, read.Name)
			seen = map[Place]bool{}
		}
		v := &r.Variables[len(r.Variables)-1]
		v.CIOnly, v.NoDefault = v.CIOnly && read.CI, v.NoDefault && read.Bare && !read.Required
		if place := (Place{read.File, read.Line}); !seen[place] {
			seen[place] = true
			v.Places = append(v.Places, place)
		}
	}
	for i := range r.Variables {
		if v := &r.Variables[i]; v.CIOnly && suppliedInCI(v.Name) {
			v.Ambient, v.Missing = true, false
		}
	}
	slices.SortStableFunc(r.Variables, func(a, b Variable) int {
		return cmp.Or(first(a.Missing, b.Missing), first(!a.Ambient, !b.Ambient), first(a.Required, b.Required),
			first(!a.CIOnly, !b.CIOnly), first(a.Credential, b.Credential), first(a.NoDefault, b.NoDefault))
	})
	r.Unused = slices.AppendSeq([]string{}, maps.Keys(unused))
	slices.Sort(r.Unused)
	r.group(packages)
}

func (r *Report) group(packages map[string]bool) {
	names := map[string][]string{}
	for _, v := range r.Variables {
		for _, place := range v.Places {
			dir := path.Dir(place.File)
			for dir != "." && !packages[dir] {
				dir = path.Dir(dir)
			}
			if list := names[dir]; len(list) == 0 || list[len(list)-1] != v.Name {
				names[dir] = append(list, v.Name)
			}
		}
	}
	if len(names) > 1 {
		for _, dir := range slices.Sorted(maps.Keys(names)) {
			r.Packages = append(r.Packages, Package{dir, names[dir]})
		}
	}
}
