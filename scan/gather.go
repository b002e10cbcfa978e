package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"hush/scan/reads"
	"hush/vault/varname"
)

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

func (r *Report) gather(found []reads.Read, examples []Variable, packages packages, have []string) {
	found = expandPrefixes(found, have)
	side := sideFiles(found, packages)
	for i, read := range found {
		if side[read.File] {
			found[i].Need = min(read.Need, reads.NoDefault)
		}
	}
	slices.SortFunc(found, func(a, b reads.Read) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return cmp.Or(first(a.Need == reads.Required, b.Need == reads.Required), first(!side[a.File], !side[b.File]), first(!a.CI, !b.CI),
			strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	stored := newStored(have)
	r.Variables = []Variable{}
	for len(found) > 0 {
		n := 1
		for n < len(found) && found[n].Name == found[0].Name {
			n++
		}
		r.Variables, found = append(r.Variables, newVariable(found[:n], side, stored)), found[n:]
	}
	slices.SortStableFunc(r.Variables, func(a, b Variable) int {
		return cmp.Or(first(a.Missing, b.Missing), first(!a.Ambient, !b.Ambient), first(a.Required, b.Required),
			first(!a.CIOnly, !b.CIOnly), first(!a.side, !b.side), first(a.Credential, b.Credential), first(a.NoDefault, b.NoDefault))
	})
	r.addExamples(examples, stored)
	r.Unused = slices.DeleteFunc(append([]string{}, have...), func(name string) bool { return stored.used[name] })
	slices.Sort(r.Unused)
	r.group(packages)
}

// expandPrefixes turns each read by prefix into reads of the stored names that have it.
func expandPrefixes(found []reads.Read, have []string) []reads.Read {
	have = slices.Sorted(slices.Values(have))
	done := map[string]bool{}
	for _, read := range found {
		if !read.Prefix || done[read.Name] {
			continue
		}
		done[read.Name] = true
		for i, _ := slices.BinarySearch(have, read.Name); i < len(have) && strings.HasPrefix(have[i], read.Name); i++ {
			found = append(found, reads.Read{Name: have[i], File: read.File, Line: read.Line, CI: read.CI})
		}
	}
	return slices.DeleteFunc(found, func(read reads.Read) bool { return read.Prefix })
}

// stored is the vault's names, and which of them have been asked for.
type stored struct {
	names, used map[string]bool
}

func newStored(have []string) stored {
	s := stored{map[string]bool{}, map[string]bool{}}
	for _, name := range have {
		s.names[name] = true
	}
	return s
}

func (s stored) has(name string) bool {
	if !s.names[name] && strings.Contains(name, "__") { // .NET's sections ignore case
		name = strings.ToUpper(name)
	}
	s.used[name] = true
	return s.names[name]
}

// newVariable sums up the reads of one name, of which the most telling is first.
func newVariable(all []reads.Read, side map[string]bool, stored stored) Variable {
	name := all[0].Name
	v := Variable{Name: name, Required: all[0].Need == reads.Required, CIOnly: all[0].CI, Credential: varname.Sensitive(name), side: side[all[0].File]}
	v.Ambient, v.NoDefault = isAmbient(name) || v.CIOnly && suppliedInCI(name), !v.Required
	v.Missing = !stored.has(name) && !v.Ambient
	seen := map[Place]bool{}
	for _, read := range all {
		// A default in a tool's configuration is of no use to the application.
		if read.Need == reads.Optional && side[read.File] == v.side {
			v.NoDefault = false
		}
		if place := (Place{read.File, read.Line}); !seen[place] {
			seen[place] = true
			v.Places = append(v.Places, place)
		}
	}
	return v
}

func (r *Report) addExamples(examples []Variable, stored stored) {
	slices.SortStableFunc(examples, func(a, b Variable) int { return strings.Compare(a.Places[0].File, b.Places[0].File) })
	listed, read := map[string]bool{}, map[string]Variable{}
	for _, v := range r.Variables {
		listed[v.Name], read[v.Name] = v.Required, v
	}
	for _, v := range examples {
		if !inSideFolder(v.Places[0].File) && !stored.has(v.Name) && !listed[v.Name] && !isAmbient(v.Name) {
			listed[v.Name] = true
			v.Missing, v.Credential, v.NoDefault, v.Places = true, varname.Sensitive(v.Name), read[v.Name].NoDefault, append(v.Places, read[v.Name].Places...)
			r.Example = append(r.Example, v)
		}
	}
}

func (r *Report) group(packages packages) {
	names := map[string][]string{}
	for _, v := range r.Variables {
		for _, place := range v.Places {
			dir := packages.of(place.File)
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
