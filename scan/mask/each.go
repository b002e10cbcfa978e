package mask

import "slices"

// maxSieved is the size of text beyond which indexing every form costs less than indexing the text.
const maxSieved = 256 << 10

// Each masks some texts as a [Finder] would, and returns the sorted names of
// what it masked. It is for a process that searches once, so one sieve serves all the texts.
func Each(secrets []Secret, texts []string) (masked, names []string) {
	m := newMatcher(Whole(secrets))
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size <= maxSieved {
		var v view
		var letters []byte
		all := false
		for _, text := range texts {
			v.build([]byte(text), true)
			letters, all = append(letters, v.letters...), all || len(text) >= briefSize || mayHoldEncoding(v.raw)
		}
		only := newSieve(m.credentials(), letters, all).index
		m.full = func() *index { return only }
	}
	m.hasFull.Store(true)
	for _, text := range texts {
		clean, found := m.Mask([]byte(text))
		masked, names = append(masked, string(clean)), append(names, found...)
	}
	slices.Sort(names)
	return masked, slices.Compact(names)
}
