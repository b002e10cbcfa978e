package varname

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Role is what a name says about its value.
type Role int

// The roles of a name.
const (
	RoleUnknown    Role = iota
	RoleCredential      // API_KEY, DB_PASS
	RoleAddress         // API_URL, DB_HOST
	RoleSetting         // APP_NAME, TOKEN_TTL, SORT_KEY
	RoleIdentifier      // TENANT_ID, which may look random
)

// Credential reports whether a name says that its value is a credential. It
// also judges the names of fields, flags and headers: apiKey, db.password, x-api-key.
func Credential(name string) bool { return RoleOf(name) == RoleCredential }

// Password reports whether a name leaves no doubt that its value is a
// credential, as DB_PASSWORD and apiKey do, and key, session and code do not.
func Password(name string) bool {
	words := Words(name)
	return Credential(name) && slices.ContainsFunc(words, isPasswordWord) ||
		len(words) > 1 && words[len(words)-1] == "KEY" && slices.Contains([]string{"API", "ACCESS", "PRIVATE"}, words[len(words)-2])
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
		slices.Contains([]string{"ROOT", "USER", "DATABASE", "SERVER", "PROJECT", "ENV", "IN", "DB", "CLIENT", "BACKEND", "CLUSTER", "MESSAGE", "FLAG", "MAX", "LOG", "DEBUG"}, last):
		return RoleCredential // DB_PASSWORD_ROOT says whose it is, not what it is
	case endsSetting(last, before), last == "TOKENS" && slices.ContainsFunc(words, isCount):
		return RoleSetting
	case last == "ID" && identifies(before), last == "ALPHABET":
		return RoleIdentifier
	case last == "KEY" && namesIndex(before):
		return RoleUnknown
	case CredentialWord(last), slices.ContainsFunc(words, isPasswordWord), slices.ContainsFunc(words, isKeyWord),
		saysNothing(last) && slices.ContainsFunc(words, CredentialWord):
		return RoleCredential
	}
	return RoleUnknown
}

// saysNothing accepts the last words that leave a name's meaning to those before: LICENSE_NUMBER, BASIC_AUTH_PROD.
func saysNothing(last string) bool {
	switch last {
	case "ID", "NUMBER", "HEADER", "VALUE", "STRING", "DATA", "BASE", "B", "V", "HEX", "ADMIN", "OLD", "NEW", "PREVIOUS",
		"PROD", "PRODUCTION", "LIVE", "STAGING", "DEV", "DEVELOPMENT", "TEST", "LOCAL":
		return true
	}
	return false
}

// identifies accepts the things whose ID is no secret.
func identifies(word string) bool {
	switch word {
	case "PROJECT", "MODEL", "BUNDLE", "TENANT", "ORG", "ORGANIZATION", "SUBSCRIPTION", "ACCOUNT", "TEAM", "WORKSPACE", "ZONE", "POOL",
		"PRICE", "PRODUCT", "PLAN", "MEASUREMENT", "ANALYTICS", "GUILD", "CHANNEL", "SITE", "WEBSITE", "DISTRIBUTION":
		return true
	}
	return false
}

// namesIndex accepts the words after which a key is usually a field's name.
func namesIndex(word string) bool {
	switch word {
	case "SORT", "PARTITION", "RANGE", "FOREIGN", "ROUTING", "CACHE", "COOKIE", "STORAGE", "GROUP", "LOOKUP", "INDEX", "ORDER", "PROJECT", "SHARD", "LOCK":
		return true
	}
	return false
}

// isKeyWord accepts the words, besides a password's, that make a name a credential's wherever they stand: SALT_V2, KEY_PROD.
func isKeyWord(word string) bool {
	switch word {
	case "KEY", "KEYS", "CREDENTIAL", "CREDENTIALS", "CREDS", "SALT", "PEPPER", "MNEMONIC", "PHRASE", "SEED", "PSK", "PAT", "CARD", "ANSWER":
		return true
	}
	return false
}

func isPasswordWord(word string) bool {
	switch word {
	case "PASS", "PWD", "PW", "PSW", "PSWD", "PIN", "APIKEY", "PASSCODE", "REQUIREPASS":
		return true
	}
	return strings.Contains(word, "SECRET") || strings.Contains(word, "PASSW") || strings.Contains(word, "PASSPHRASE") || strings.Contains(word, "TOKEN")
}

func isCount(word string) bool { return word == "MAX" || word == "MIN" || word == "NUM" }

func endsAddress(last string) bool {
	switch last {
	case "URL", "URLS", "URI", "DSN", "ENDPOINT", "HOST", "HOSTS", "HOSTNAME", "HOSTNAMES", "DOMAIN", "DOMAINS", "SERVER", "SERVERS", "BROKERS", "ADDR",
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
		"INTERVAL", "DURATION", "RETENTION", "ATTEMPTS", "COUNT", "PRICE", "COST", "ENABLED", "DISABLED", "REQUIRED", "STRATEGY", "SCHEME", "POLICY",
		"DB", "CLIENT", "ADAPTER", "DIALECT", "ENGINE", "BACKEND", "CLASS", "ACL", "CLAIM", "FIELD", "ATTRIBUTE", "FILTER", "PATTERN", "SEPARATOR", "DELIMITER", "SUFFIX", "TAG",
		"PROMPT", "PROMPTS", "MESSAGE", "SUBJECT", "BODY", "RATELIMIT", "DESCRIPTION", "LABEL", "LOCALES", "FLAG", "FLAGS", "SCHEDULE", "CRON", "COLOR", "THEME",
		"LENGTH", "SIZE", "LIMIT", "ROUNDS", "BITS", "MIN", "MAX", "BUDGET", "EXPIRE", "VALIDITY",
		"EMAILS", "ALIAS", "HASHER", "TOKENIZER", "CHARSET", "COLLATION", "LOG", "DEBUG":
		return true
	case "CODE":
		return slices.Contains([]string{"COUNTRY", "CURRENCY", "LANGUAGE", "POSTAL", "STATUS"}, before)
	case "OPTIONS":
		return before == "NODE"
	}
	return before == "PER" && slices.Contains([]string{"SECOND", "MINUTE", "HOUR", "DAY"}, last)
}

// CredentialWord reports whether one of a name's [Words] speaks of a credential.
func CredentialWord(word string) bool {
	switch word {
	case "PUK", "OTP", "TOTP", "MFA", "SK", "JWT", "HMAC", "BEARER", "AUTHORIZATION", "CRED", "LOGIN", "PRIVATE", "SIGNATURE", "SIG", "HASH",
		"NONCE", "IV", "COOKIE", "SESSION", "LICENSE", "LICENCE", "CVV", "CVC", "SSN", "IBAN", "COMMUNITY":
		return true
	}
	return isPasswordWord(word) || isKeyWord(word) ||
		slices.ContainsFunc([]string{"KEY", "KEYS", "PASS", "PWD", "PW", "CODE", "AUTH"}, func(end string) bool { return strings.HasSuffix(word, end) })
}

// Words returns the words of SNAKE_CASE, dotted.names and camelCase, in capitals and without digits.
func Words(name string) []string {
	var words []string
	start := -1
	for at := 0; at <= len(name); at++ {
		isLetter := at < len(name) && (name[at]|0x20-'a' < 26 || name[at] >= utf8.RuneSelf)
		if start >= 0 && (!isLetter || name[at]-'A' < 26 && name[at-1]-'a' < 26) {
			words, start = append(words, strings.ToUpper(name[start:at])), -1
		}
		if isLetter && start < 0 {
			start = at
		}
	}
	return words
}
