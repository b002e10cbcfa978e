package setfile

import (
	"slices"
)

// Merge is git's three-way merge, name by name. It needs no key. Where both
// sides changed a name the result keeps what each has, for the reader to
// compare. base is empty for a file that both sides added.
func Merge(base, ours, theirs *File) *File {
	base, ours, theirs = base.Compacted(), ours.Compacted(), theirs.Compacted()
	merged := &File{Format: max(ours.Format, theirs.Format)}
	headers, _ := mergeOne(base.Headers, ours.Headers, theirs.Headers, func(a, b *Header) bool { return a.ID == b.ID })
	for _, header := range headers {
		if !merged.hasHeader(header.ID) {
			merged.Headers = append(merged.Headers, header)
		}
	}
	names := map[string]bool{}
	for _, line := range slices.Concat(ours.Lines, theirs.Lines) {
		names[line.Name] = true
	}
	for name := range names {
		mine, other := ours.Named(name), theirs.Named(name)
		lines, both := mergeOne(base.Named(name), mine, other, (*Line).Equal)
		if both {
			// In format 1 the later of two versions would hide the earlier, and with it a revert.
			merged.Format = Format2
			if len(mine) == 0 || len(other) == 0 {
				lines = append(lines, absent(name))
			}
		}
		merged.Lines = append(merged.Lines, lines...)
	}
	merged.Lines = sorted(merged.Lines)
	return merged
}

// mergeOne returns the side that changed or, if both did, the items of both.
func mergeOne[T any](base, ours, theirs []T, equal func(a, b T) bool) (merged []T, both bool) {
	switch {
	case slices.EqualFunc(ours, theirs, equal), slices.EqualFunc(base, theirs, equal):
		return ours, false
	case slices.EqualFunc(base, ours, equal):
		return theirs, false
	}
	return slices.Concat(ours, theirs), true
}

// Compacted returns the file without what earlier merges left behind in it.
func (f *File) Compacted() *File {
	if heads := f.Heads(); len(heads) == 1 {
		return f.Standing(heads...)
	}
	return f
}

// Sets returns a file for each set whose header f holds. There are two where
// two branches each added a set of one name.
func (f *File) Sets() (sets []*File) {
	owners := map[string]*File{} // by set id, and by key id
	for _, header := range f.Headers {
		set := owners[header.SetID]
		if set == nil {
			set = &File{Format: f.Format}
			owners[header.SetID], sets = set, append(sets, set)
		}
		set.Headers, owners[header.KeyID] = append(set.Headers, header), set
		for _, retired := range header.retired {
			owners[retired.id] = set
		}
	}
	for _, line := range f.Lines {
		if set := owners[line.KeyID]; set != nil {
			set.Lines = append(set.Lines, line)
		}
	}
	return sets
}
