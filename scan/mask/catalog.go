package mask

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hush/vault/crash"
)

const (
	// eagerBytes is the total size of values up to which indexing them takes
	// less time than starting a command.
	eagerBytes = 2 << 10
	// hopefulBytes is the size up to which they are indexed for a command that
	// lasts a while, even if it may print next to nothing.
	hopefulBytes = 128 << 10
	// hopefulDelay is that while. Any sooner, it would slow a brief command down.
	hopefulDelay = 10 * time.Millisecond
	// briefBytes is the size up to which a whole stream gets an index of its own.
	briefBytes = 16 << 10
)

// A catalog prepares a list of secrets off the caller's path. Indexing a long
// list would cost a brief command more than all its other work, so that waits
// until some stream turns out not to be brief.
type catalog struct {
	// Each of these has more forms than the one before, and takes far longer.
	readable, encoded, withLists func() spellings

	index   func() *index
	indexed atomic.Bool // the index is built, or as good as
	size    int         // of all values
}

func newCatalog(secrets []Secret, fragments bool) *catalog {
	secrets = slices.Clone(secrets)
	c := &catalog{size: totalSize(secrets)}
	c.readable = sync.OnceValue(func() spellings { return spell(secrets, fragments, false) })
	c.encoded = sync.OnceValue(func() spellings { return spell(secrets, fragments, true) })
	c.withLists = sync.OnceValue(func() spellings { return c.encoded().withLists() })
	c.index = sync.OnceValue(func() *index {
		defer c.indexed.Store(true)
		return newIndex(c.withLists())
	})
	if !fragments || c.size <= eagerBytes {
		c.indexed.Store(true)
		crash.Go(func() { c.index() })
	} else {
		crash.Go(func() { c.readable() })
	}
	return c
}

// indexSoon builds the index after hopefulDelay, unless its timer is stopped.
// Most programs take long enough to start that their output then finds it ready.
func (c *catalog) indexSoon() *time.Timer {
	if c.indexed.Load() || c.size > hopefulBytes {
		return nil
	}
	return time.AfterFunc(hopefulDelay, crash.Guard(func() { c.index() }))
}

func totalSize(secrets []Secret) (size int) {
	for _, secret := range secrets {
		size += len(secret.Value)
	}
	return size
}

// indexFor returns an index that finds in the whole stream raw what the full one
// would. It leaves out the forms that share no anchor with the stream, by using
// a filter the other way round.
func (c *catalog) indexFor(raw *window) *index {
	var decoded view
	decoded.reset()
	decoded.decode(raw, noTraits(), true)
	size := len(raw.text) + len(decoded.text)
	present := newFilter(plan{shortest: anchorSize, longest: anchorSize, gram: 6, grams: size, long: size})
	for _, text := range [][]byte{raw.text, decoded.text} {
		present.grams.add(text, 0, len(text))
		for at := range len(text) - anchorSize + 1 {
			present.long.add(text, at)
		}
	}

	var all spellings
	switch {
	case mayHoldList(raw.text) || mayHoldList(decoded.text):
		all = c.withLists()
	case mayHoldEncoding(raw.text) || mayHoldEncoding(decoded.text):
		all = c.encoded()
	default:
		all = c.readable()
	}
	some := all
	some.forms = nil
	for _, f := range all.forms {
		last := int(f.at+f.size) - anchorSize
		if f.size < anchorSize || present.next(all.text, int(f.at), last+1) <= last {
			some.forms = append(some.forms, f)
		}
	}
	return newIndex(some)
}
