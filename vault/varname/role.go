package varname

import (
	"slices"
	"strings"
	"unicode"
)

// Role is what a name says about its value.
type Role int

// The roles of a name.
const (
	RoleUnknown    Role = iota
	RoleCredential      // API_KEY, DB_PASS
	RoleAddress         // API_URL, DB_HOST
	RoleSetting         // APP_NAME, TOKEN_TTL, SORT_KEY
)

// Credential reports whether a name says that its value is a credential. It
// also judges the names of fields, flags and headers: apiKey, db.password, x-api-key.
func Credential(name string) bool { return RoleOf(name) == RoleCredential }

// Password reports whether a name leaves no doubt that its value is a
// credential, as DB_PASSWORD and apiKey do, and key, session and code do not.
func Password(name string) bool {
	words := Words(name)
	return Credential(name) && slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{"PASS", "PASSWORD", "PASSWD", "PASSPHRASE", "PASSCODE", "PWD", "PW", "PIN", "SECRET", "TOKEN", "APIKEY"},
			func(end string) bool { return word == end || len(end) > 4 && strings.HasSuffix(word, end) })
	}) || len(words) > 1 && words[len(words)-1] == "KEY" && slices.Contains([]string{"API", "ACCESS", "PRIVATE"}, words[len(words)-2])
}

// RoleOf goes by the last word of a name, which says what the value is, and
// only then by the others.
func RoleOf(name string) Role {
	words := Words(name)
	if len(words) == 0 {
		return RoleUnknown
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case slices.Contains([]string{"SECRET", "PRIVATE", "SIGNED"}, before) && slices.Contains([]string{"URL", "URI", "PATH", "ENDPOINT"}, last):
		return RoleCredential
	case endsAddress(last):
		return RoleAddress
	case slices.Contains([]string{"PASS", "PASSWORD", "SECRET", "TOKEN", "KEY"}, before) &&
		slices.Contains([]string{"ROOT", "USER", "DATABASE", "SERVER", "PROJECT", "ENV", "IN"}, last):
		return RoleCredential // DB_PASSWORD_ROOT says whose it is, not what it is
	case endsSetting(last, before), last == "TOKENS" && (slices.Contains(words, "MAX") || slices.Contains(words, "MIN")):
		return RoleSetting
	case slices.ContainsFunc(words, CredentialWord):
		return RoleCredential
	case last == "ID" && slices.Contains([]string{"PROJECT", "MODEL", "BUNDLE", "TENANT"}, before):
		return RoleSetting
	}
	return RoleUnknown
}

func endsAddress(last string) bool {
	switch last {
	case "URL", "URLS", "URI", "DSN", "ENDPOINT", "HOST", "HOSTS", "HOSTNAME", "DOMAIN", "SERVER", "SERVERS", "BROKERS", "ADDR",
		"ORIGIN", "ORIGINS", "ISSUER", "AUDIENCE", "PROXY":
		return true
	}
	return false
}

func endsSetting(last, before string) bool {
	switch last {
	case "NAME", "TITLE", "USER", "USERNAME", "EMAIL", "FROM", "SENDER", "DATABASE", "SCHEMA", "TABLE", "BUCKET", "QUEUE", "TOPIC",
		"CHANNEL", "INDEX", "NAMESPACE", "REALM", "PROJECT", "PATH", "FILE", "DIR", "DIRECTORY", "FOLDER", "ROOT", "REGION", "ZONE",
		"LOCATION", "LOCALE", "TZ", "TIMEZONE", "ENV", "ENVIRONMENT", "MODE", "LEVEL", "FORMAT", "MODEL", "MODULE", "VERSION", "IMAGE",
		"TYPE", "DRIVER", "PROVIDER", "METHOD", "ALGORITHM", "ALG", "PREFIX", "SCOPE", "SCOPES", "PORT", "SOCK", "SOCKET", "SOURCE",
"CONTEXT", "CLUSTER", "KIND", "COMMAND",
		"TTL", "TIME", "TIMEOUT", "LIFETIME", "EXPIRY", "EXPIRES", "EXPIRATION", "IN", "AGE", "MS", "SECONDS", "MINUTES", "HOURS", "DAYS",
		"LENGTH", "SIZE", "LIMIT", "ROUNDS":
		return true
	case "CODE":
		return slices.Contains([]string{"COUNTRY", "CURRENCY", "LANGUAGE"}, before)
	}
	return false
}

// CredentialWord reports whether one of a name's [Words] speaks of a credential.
func CredentialWord(word string) bool {
	switch word {
	case "PSW", "PSWD", "PIN", "PUK", "OTP", "TOTP", "MFA", "PAT", "PSK", "SK", "JWT", "HMAC", "BEARER", "AUTHORIZATION", "CRED", "CREDS",
		"LOGIN", "PRIVATE", "SALT", "PEPPER", "SEED", "MNEMONIC", "PHRASE", "SIGNATURE", "SIG", "HASH", "NONCE", "IV", "COOKIE", "SESSION",
		"LICENSE", "LICENCE", "CARD", "CVV", "CVC", "SSN", "IBAN", "ANSWER", "COMMUNITY":
		return true
	}
	return slices.ContainsFunc([]string{"SECRET", "PASSW", "PASSPHRASE", "TOKEN", "CREDENTIAL"}, func(part string) bool { return strings.Contains(word, part) }) ||
		slices.ContainsFunc([]string{"KEY", "KEYS", "PASS", "PWD", "PW", "CODE", "AUTH"}, func(end string) bool { return strings.HasSuffix(word, end) })
}

// Words returns the words of SNAKE_CASE, dotted.names and camelCase, in capitals and without digits.
func Words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
