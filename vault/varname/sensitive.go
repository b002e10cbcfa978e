package varname

import (
	"slices"
	"strings"
)

// Sensitive guesses from a name alone that its value is a credential. With no
// value to look at, it is stricter than [Credential], and counts the addresses
// that usually have a password in them.
func Sensitive(name string) bool {
	words := Words(name)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case has("PUBLIC", "PUBLISHABLE", "ENABLE", "ENABLED", "DISABLE", "DISABLED", "ALLOW", "USE", "REQUIRE", "SKIP"):
		return false
	case RoleOf(name) == RoleAddress:
		return has("DSN") || has("URL", "URI") &&
			has("DATABASE", "DB", "POSTGRES", "POSTGRESQL", "PG", "MYSQL", "MONGO", "MONGODB", "REDIS", "AMQP", "BROKER", "SMTP", "DIRECT", "WEBHOOK")
	}
	return strings.Contains(strings.Join(words, ""), "CONNECTIONSTRING") || Credential(name) && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"PASS", "PWD", "PAT", "SALT", "PEPPER", "MNEMONIC", "PASSWD"}, word) ||
			slices.ContainsFunc([]string{"SECRET", "PASSWORD", "PASSPHRASE", "TOKEN", "CREDENTIALS", "KEY", "KEYS"}, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}
