package catalog

import (
	"slices"
	"strings"
	"unicode"
)

// role is what a variable's name says about its value.
type role int

const (
	unknown    role = iota
	credential      // API_KEY, DB_PASS
	address         // API_URL, DB_HOST
	setting         // APP_NAME, TOKEN_TTL
)

// Words that end a name and say what the value is, whatever comes before.
const (
	addressWords = "URL URLS URI DSN ENDPOINT HOST HOSTS HOSTNAME DOMAIN SERVER SERVERS BROKERS ADDR ORIGIN ORIGINS ISSUER AUDIENCE PROXY"
	settingWords = "NAME TITLE USER USERNAME EMAIL FROM SENDER DATABASE SCHEMA TABLE BUCKET QUEUE TOPIC CHANNEL INDEX NAMESPACE REALM PROJECT " +
		"PATH FILE DIR DIRECTORY FOLDER ROOT REGION ZONE LOCATION LOCALE TZ TIMEZONE ENV ENVIRONMENT MODE LEVEL FORMAT MODEL MODULE VERSION IMAGE " +
		"TYPE DRIVER PROVIDER METHOD ALGORITHM ALG PREFIX SCOPE SCOPES PORT " +
		"TTL TIMEOUT LIFETIME EXPIRY EXPIRES EXPIRATION IN AGE MS SECONDS MINUTES HOURS DAYS LENGTH SIZE LIMIT ROUNDS"
)

func roleOf(words []string) role {
	if len(words) == 0 {
		return unknown
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch {
	case oneOf(before, "SECRET PRIVATE SIGNED") && oneOf(last, "URL URI PATH ENDPOINT"):
		return credential
	case oneOf(last, addressWords):
		return address
	case oneOf(before, "PASS PASSWORD SECRET TOKEN KEY") && oneOf(last, "ROOT USER DATABASE SERVER PROJECT ENV IN"):
		return credential // DB_PASSWORD_ROOT says whose it is, not what it is
	case oneOf(last, settingWords),
		last == "TOKENS" && anyOf(words, "MAX MIN"),
		last == "CODE" && oneOf(before, "COUNTRY CURRENCY LANGUAGE"):
		return setting
	case slices.ContainsFunc(words, isCredentialWord):
		return credential
	case last == "ID" && oneOf(before, "PROJECT MODEL BUNDLE"):
		return setting
	}
	return unknown
}

func isCredentialWord(word string) bool {
	for _, part := range []string{"SECRET", "PASSW", "PASSPHRASE", "TOKEN", "CREDENTIAL"} {
		if strings.Contains(word, part) {
			return true
		}
	}
	for _, end := range []string{"KEY", "KEYS", "PASS", "PWD", "PW", "CODE", "AUTH"} {
		if strings.HasSuffix(word, end) {
			return true
		}
	}
	return oneOf(word, "PSW PSWD PIN PUK OTP TOTP MFA PAT PSK SK JWT HMAC BEARER AUTHORIZATION CRED CREDS LOGIN PRIVATE SALT PEPPER SEED MNEMONIC PHRASE "+
		"SIGNATURE SIG HASH NONCE IV COOKIE SESSION LICENSE LICENCE CARD CVV CVC SSN IBAN ANSWER COMMUNITY")
}

// splitName returns the words of SNAKE_CASE, dotted.names and camelCase, in capitals and without digits.
func splitName(name string) []string {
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

// oneOf reports whether word is in a space-separated list.
func oneOf(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if candidate == word {
			return true
		}
	}
	return false
}

func anyOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, list) })
}
