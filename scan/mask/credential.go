package mask

import (
	"strings"

	"hush/sets/catalog"
)

// A rule says when a credential's text counts as a match.
type rule uint8

const (
	inPieces  rule = iota // whole, or any pieceSize characters of it
	asWhole               // only whole: it is mostly public, or the reader does not hold it
	asWord                // only whole, as it is, and not inside a longer word
	inContext             // only where the text says that it is a credential
)

// A credential is a text to look for: a stored value, or a part of one.
type credential struct {
	text     string
	from, to int // text[from:to] is the secret part; the rest is masked only along with it
	rule     rule
	unheld   bool     // see [Secret.Whole]
	compact  bool     // it has no public part, so it is worth joining across the rows of a dump
	binary   bool     // what a value decodes to, where that is not text
	storedAs string   // the encoding in which it is stored, and so looked for already
	names    []string // first those whose value is this very text
}

// credentialsOf returns each text to look for once, the values before their parts.
func credentialsOf(secrets []Secret) []credential {
	plain := map[string]bool{}
	for _, secret := range secrets {
		if secret.Plain {
			plain[secret.Value] = true
		}
	}
	values, names := make([]credential, 0, 2*len(secrets)), make([]string, len(secrets))
	var parts, found []credential
	for i, secret := range secrets {
		if secret.Plain {
			continue
		}
		value := strings.TrimSpace(secret.Value)
		names[i], found = secret.Name, split(found[:0], value, secret.Whole)
		for _, c := range searchable(found, plain) {
			c.names = names[i : i+1 : i+1]
			if c.text == value {
				values = append(values, c)
			} else {
				parts = append(parts, c)
			}
		}
	}
	return merge(append(values, parts...))
}

// searchable applies the rules for guessable texts to one value and its parts.
func searchable(found []credential, plain map[string]bool) []credential {
	kept, secrets, safe := found[:0], 0, 0
	for _, c := range found {
		text := c.text[c.from:c.to]
		if c.rule == inPieces {
			secrets++
			c.compact = true
		}
		guessable := !c.unheld && catalog.Guessable(text)
		switch {
		case c.unheld && (plain[c.text] || catalog.Enumerable(text)), c.binary && guessable:
			continue
		case plain[c.text] || guessable:
			c.rule = inContext
		case c.unheld && c.rule == inPieces:
			c.rule, c.from, c.to = asWhole, 0, len(c.text)
			safe++
		case c.rule == inPieces && catalog.DescribesSecret(text):
			c.rule, c.compact = asWhole, false
		}
		kept = append(kept, c)
	}
	// A URL is no harder to guess than the password in it.
	if len(kept) > 0 && kept[0].unheld && secrets > 0 && safe == 0 {
		return nil
	}
	return kept
}

// merge gives a text that several secrets share all their names.
func merge(all []credential) []credential {
	type key struct {
		text   string
		rule   rule
		unheld bool
	}
	merged, seen := all[:0], make(map[key]int, len(all))
	for _, c := range all {
		i, known := seen[key{c.text, c.rule, c.unheld}]
		if !known {
			seen[key{c.text, c.rule, c.unheld}] = len(merged)
			merged = append(merged, c)
		} else if names := merged[i].names; names[len(names)-1] != c.names[0] {
			merged[i].names = append(merged[i].names, c.names[0])
		}
	}
	return merged
}
