package catalog

import (
	"slices"
	"strings"
	"sync"
)

const (
	dots = "••••••"
	// minHidden is how much must follow a prefix for it to be shown, so that a
	// short password that happens to start like a key gives nothing away.
	minHidden = 8
)

// kinds are starts that tell what sort of value follows, and nothing else.
var kinds = []string{
	"http://", "https://", "ws://", "wss://", "postgres://", "postgresql://", "mysql://", "mariadb://", "sqlserver://",
	"mongodb://", "mongodb+srv://", "redis://", "rediss://", "amqp://", "amqps://", "smtp://", "smtps://", "libsql://", "jdbc:",
	"op://", "-----BEGIN ", "AGE-SECRET-KEY-1",
}

// PublicPrefix returns the start that a provider gives to every credential of
// this kind, such as "sk_test_", or "". It comes from the catalogue, and is
// never a guess from the value's shape.
func PublicPrefix(value string) string {
	if value == "" {
		return ""
	}
	return longestPrefix(value, prefixesByFirstByte()[value[0]], "")
}

var prefixesByFirstByte = sync.OnceValue(func() *[256][]string {
	prefixes := &[256][]string{'d': {"django-insecure-"}}
	for i := range services {
		for _, prefix := range services[i].prefixes {
			prefixes[prefix[0]] = append(prefixes[prefix[0]], prefix)
		}
	}
	return prefixes
})

// Preview shows a provider's prefix or the kind of value, then always six dots.
func Preview(value string) string {
	return longestPrefix(value, kinds, PublicPrefix(value)) + dots
}

func longestPrefix(value string, prefixes []string, longest string) string {
	for _, prefix := range prefixes {
		if len(prefix) > len(longest) && len(value) >= len(prefix)+minHidden && strings.HasPrefix(value, prefix) {
			longest = prefix
		}
	}
	return longest
}

// IsReference reports whether a value is another tool's pointer to a secret,
// or its ciphertext, rather than the secret itself.
func IsReference(value string) bool {
	return startsWithAny(value, "op://", "sm://", "keeper://", "ref+", "vault:", "{{resolve:", "@Microsoft.KeyVault(", "ENC[", "encrypted:")
}

func startsWithAny(value string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
