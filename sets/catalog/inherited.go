package catalog

import (
	"net/url"
	"strings"
	"unicode"

	"hush/vault/varname"
)

// LooksSecret reports whether a variable that nobody has classified, such as
// one that a command inherits, looks like a credential. In doubt it does not.
func LooksSecret(name, value string) bool {
	if len(value) < 8 || IsPlain(name, value) || startsWithAny(value, "/", "~/") && strings.Count(value, "/") > 1 && !strings.ContainsAny(value, "+=") {
		return false
	}
	if address, err := url.Parse(value); err == nil && address.User != nil {
		_, hasPassword := address.User.Password()
		return hasPassword || strings.HasPrefix(address.Scheme, "http")
	}
	isKey := varname.Credential(name) && hasAny(varname.Words(name), "KEY", "AUTH", "PAT", "CREDENTIALS")
	// Python's and other images name their release key GPG_KEY.
	return PublicPrefix(value) != "" || varname.Password(name) || isKey && name != "GPG_KEY" && !IsWordy(value) ||
		strings.Contains(name, "WEBHOOK") || strings.Contains(value, "PRIVATE KEY-----") ||
		strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") == 2 || // a JWT
		name == "BW_SESSION" || strings.HasPrefix(name, "OP_SESSION_") || name == "DOCKER_AUTH_CONFIG" || setsPassword(value)
}

// setsPassword reports a list of options or a document with a field such as -Ddb.password=VALUE.
func setsPassword(value string) bool {
	for at := range len(value) {
		if value[at] != '=' && value[at] != ':' {
			continue
		}
		label := strings.TrimRight(value[max(at-32, 0):at], `"'`)
		label = label[len(strings.TrimRightFunc(label, unicode.IsLetter)):]
		given := strings.TrimLeft(value[at+1:min(at+8, len(value))], `"' `)
		if len(label) > 3 && given != "" && !strings.ContainsAny(given[:1], "$/") && varname.Password(label) {
			return true
		}
	}
	return false
}
