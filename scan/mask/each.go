package mask

import (
	"slices"
	"sync"

	"hush/vault/crash"
)

const (
	// sieveGram is how many letters of a form are looked up in the texts.
	sieveGram = 8
	// maxSieved is the size of text beyond which indexing every form costs less than indexing the text.
	maxSieved = 256 << 10
)

// Each masks some texts as a [Finder] would, and returns the sorted names of
// what it masked. It is for a process that searches once: most of that time would
// go on the index, so it leaves out the forms that the texts cannot hold.
func Each(secrets []Secret, texts []string) (masked, names []string) {
	credentials := credentialsOf(Whole(secrets))
	all := slices.ContainsFunc(texts, func(text string) bool { return len(text) > briefSize || mayHoldEncoding([]byte(text)) })
	sieve, half := gramsOf(texts), len(credentials)/2
	// Spelling is what is left, so two cores share it.
	first, second, done := speller{sieve: sieve}, speller{sieve: sieve}, make(chan struct{})
	crash.Go(func() {
		second.spell(credentials[half:], all)
		close(done)
	})
	first.spell(credentials[:half], all)
	<-done
	forms := slices.Concat(first.forms, second.forms)
	for i := range forms {
		forms[i].number = i
	}
	only := sync.OnceValue(func() *index { return newIndex(forms) })
	m := &Matcher{literal: only, full: only}
	m.hasFull.Store(true)
	for _, text := range texts {
		clean, found := m.Mask([]byte(text))
		masked, names = append(masked, string(clean)), append(names, found...)
	}
	slices.Sort(names)
	return masked, slices.Compact(names)
}

// gramsOf returns a filter of all that the texts' views hold, or nil if they are long.
func gramsOf(texts []string) *filter {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size > maxSieved {
		return nil
	}
	grams := newFilter(sieveGram, size+1)
	var v view
	for _, text := range texts {
		v.build([]byte(text), true)
		for at := range len(v.letters) - sieveGram + 1 {
			grams.add(load(v.letters, at))
		}
	}
	return &grams
}

// mayOccur reports whether a whole form's first anchor, or its end, is among the grams.
func (f *form) mayOccur(grams *filter) bool {
	return f.to-f.from < anchorSizes[0] || grams.has(load(f.letters, f.from+anchorLead)) || grams.has(load(f.letters, f.to-sieveGram))
}
