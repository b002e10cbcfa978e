package catalog

import (
	"strings"
	"unicode"
)

// minKeyBody is how much follows the prefix of a provider's key. An AWS key ID, which is no secret, has less.
const minKeyBody = 20

// KeyIn returns the [Preview] of the first provider's key or private key in prose, or "".
func KeyIn(text string) string {
	const ageKey = "AGE-SECRET-KEY-1"
	isPEM := strings.Contains(text, "PRIVATE KEY-----")
	// A key may follow an escape, or a script that has no spaces.
	text = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", "%3D", " ", "%3d", " ", "%20", " ", "%22", " ").Replace(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return isSymbol(r) && !strings.ContainsRune("_-.", r) }) {
		word = strings.Trim(word, ".-")
		if len(word) <= minKeyBody || isPublishable(word) {
			continue
		}
		prefix := longestPrefix(word, []string{ageKey}, PublicPrefix(word))
		if prefix == "" && !isPEM || !isRandom(word[len(prefix):]) {
			continue
		}
		if prefix == "" {
			prefix = "-----BEGIN "
		}
		return prefix + dots
	}
	return ""
}

// isRandom tells a key's body from a name or a placeholder that starts like a key, such as npm_package_version.
func isRandom(body string) bool {
	mixed := strings.ContainsAny(body, digits) || strings.ContainsFunc(body, unicode.IsUpper) && strings.ContainsFunc(body, unicode.IsLower)
	return len(body) >= minKeyBody && mixed && !IsWordy(body) && !Guessable(body) && !strings.Contains(body, "EXAMPLE")
}
