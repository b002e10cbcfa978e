package catalog

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"hush/vault/varname"
)

const (
	maxShort   = 16  // bytes of a value whose name tells nothing
	maxSetting = 512 // bytes of any plain value but a public key
	maxSegment = 24  // bytes between two slashes of a URL
	maxWord    = 20
	maxDigits  = 10
)

// IsPlain reports whether a variable is a setting that need not be masked.
// In doubt it is not.
func IsPlain(name, value string) bool {
	words := splitName(name)
	role := varname.RoleOf(name)
	switch {
	case value == "":
		return role != varname.RoleCredential
	case IsPublicKey(value), anyOf(words, "PUBLIC PUBLISHABLE PUB PUBKEY") && startsWithAny(value, "pk_test_", "pk_live_", "sb_publishable_"):
		return true
	case len(value) > maxSetting, PublicPrefix(value) != "":
		return false
	case IsKeyword(value), isStockPassword(value), isPlaceholder(value):
		return true
	case role == varname.RoleCredential:
		return isKeyFile(value)
	case strings.Contains(value, "://") || strings.HasPrefix(value, "file:") || role == varname.RoleAddress:
		hook := strings.Contains(strings.ToUpper(name), "HOOK")
		return all(strings.Split(value, ","), func(item string) bool { return isPlainAddress(strings.TrimSpace(item), hook) })
	case role == varname.RoleSetting:
		return isWords(withoutDrive(value), ` -_./\,+*~`, true) || isShort(value) || isEmail(value)
	}
	return isShort(value) || isEmail(value) || isPath(value)
}

// isShort accepts the likes of 3000, production, us-east-1 and 127.0.0.1:8080.
func isShort(value string) bool {
	if host, port, found := strings.Cut(value, ":"); found && isNumber(port) {
		value = host
	}
	return len(value) <= maxShort && isWords(value, " -_./,*", false) && !slices.ContainsFunc(splitName(value), varname.CredentialWord)
}

// isEmail accepts an address, with or without a name before it.
func isEmail(value string) bool {
	user, domain, _ := strings.Cut(strings.TrimSuffix(value, ">"), "@")
	return isWords(user, " <-_.+", true) && strings.Contains(domain, ".") && isHost(domain)
}

func isPath(value string) bool {
	return startsWithAny(value, "/", "./", "../", "~/") && isWords(value, " -_./~", true)
}

// isKeyFile accepts the path of a key, which is often given in place of the key.
func isKeyFile(value string) bool {
	return oneOf(path.Ext(value), ".json .pem .key .crt .p8 .p12 .pfx") && strings.Contains(value, "/") && isWords(value, " -_./~", true)
}

func withoutDrive(value string) string {
	if len(value) > 2 && (value[1:3] == `:\` || value[1:3] == ":/") {
		return value[2:]
	}
	return value
}

// IsPublicKey reports whether a value is only public keys or certificates, as they are or in base64.
func IsPublicKey(value string) bool {
	value = strings.TrimSpace(value)
	if strings.HasPrefix(value, "LS0tLS1CRUdJTi") {
		decoded, err := base64.StdEncoding.DecodeString(value)
		return err == nil && IsPublicKey(string(decoded))
	}
	if strings.HasPrefix(value, "age1") && len(value) >= 62 && value == strings.ToLower(value) && !strings.ContainsFunc(value, isSymbol) ||
		startsWithAny(value, "ssh-ed25519 AAAA", "ssh-rsa AAAA", "ecdsa-sha2-nistp") {
		return !strings.Contains(value, "\n")
	}
	if !strings.HasPrefix(value, "-----BEGIN ") || strings.Contains(value, "PRIVATE") {
		return false
	}
	for rest := []byte(strings.ReplaceAll(value, `\n`, "\n")); len(rest) > 0; rest = bytes.TrimSpace(rest) {
		var block *pem.Block
		if !bytes.HasPrefix(rest, []byte("-----BEGIN ")) {
			return false
		}
		block, rest = pem.Decode(rest)
		if block == nil || block.Type != "CERTIFICATE" && !strings.HasSuffix(block.Type, "PUBLIC KEY") {
			return false
		}
	}
	return true
}

// isWords reports whether text is only words, numbers and the like of v2 or
// 15m, between separators. With numbered, a word may end in digits: redis7.
func isWords(text, separators string, numbered bool) bool {
	for text != "" {
		end := 0
		for end < len(text) && (varname.IsWordByte(text[end]) && text[end] != '_' || strings.IndexByte(separators, text[end]) < 0) {
			end++
		}
		piece := text[:end]
		letters := strings.TrimRight(piece, digits)
		if piece != "" && !isNumber(piece) && !isAbbreviation(piece) && !(isWord(letters) && (letters == piece || numbered && len(piece)-len(letters) <= 4)) {
			return false
		}
		text = text[min(end+1, len(text)):]
	}
	return true
}

const digits = "0123456789"

func isNumber(text string) bool {
	return text != "" && len(text) <= maxDigits && strings.Trim(text, digits) == ""
}

// isAbbreviation accepts a few letters in one case beside a number: 4o, 512MB, utf8, HS256, k8s.
func isAbbreviation(text string) bool {
	if len(text) > 6 {
		return text == "utf8mb4"
	}
	letters := strings.Trim(text, digits)
	return len(letters) <= 3 && strings.Trim(strings.ToLower(letters), digits+"abcdefghijklmnopqrstuvwxyz") == ""
}

// isWord accepts what could be spoken: word, WORD, Word and TwoWords.
func isWord(text string) bool {
	if text == "" || len(text) > maxWord {
		return false
	}
	mixed := strings.ContainsFunc(text, unicode.IsLower)
	consonants, sinceCapital := 0, 2
	for _, r := range text {
		consonants++
		if r > unicode.MaxASCII || strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			consonants = 0
		}
		if !unicode.In(r, unicode.Letter, unicode.Mark) || consonants > 5 || mixed && unicode.IsUpper(r) && sinceCapital < 2 {
			return false
		}
		if sinceCapital++; unicode.IsUpper(r) {
			sinceCapital = 1
		}
	}
	return !mixed || !strings.ContainsFunc(text[1:], unicode.IsUpper) || len(varname.Words(text)) <= 3
}

func all(items []string, ok func(string) bool) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !ok(item) })
}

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
	words := varname.Words(name)
	isKey := varname.Credential(name) && slices.ContainsFunc([]string{"KEY", "AUTH", "PAT", "CREDENTIALS"}, func(word string) bool { return slices.Contains(words, word) })
	// Python's and other images name their release key GPG_KEY.
	return PublicPrefix(value) != "" || varname.Password(name) || isKey && name != "GPG_KEY" && !IsWordy(value) ||
		strings.Contains(name, "WEBHOOK") || strings.Contains(value, "PRIVATE KEY-----")
}

// IsKeyword accepts a boolean, and the ways to say that there is no value.
func IsKeyword(value string) bool {
	if len(value) > len("undefined") {
		return false
	}
	switch strings.ToLower(value) {
	case "true", "false", "yes", "no", "on", "off", "0", "1", "null", "none", "nil", "undefined", "enabled", "disabled":
		return true
	}
	return false
}
