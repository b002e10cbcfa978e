package catalog

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"hush/vault/varname"
)

const (
	maxShort    = 16  // bytes of a value whose name tells nothing
	maxSetting  = 512 // bytes of any plain value but a public key
	maxSegment  = 24  // bytes between two slashes of a URL
	maxCodeName = 10  // bytes of a key file's name that is no word
)

// IsPlain reports whether a variable is a setting that need not be masked. In
// doubt it is not. Import asks it of each variable, and the masker of each field in a value.
func IsPlain(name, value string) bool {
	role := varname.RoleOf(name)
	// Wherever these stand, they say what the value is: MAIL_SUBJECTS_INVITE.
	if role == varname.RoleUnknown && hasAny(varname.Words(name), "SUBJECT", "SUBJECTS", "TEMPLATE", "TEMPLATES", "TRANSPORT") {
		role = varname.RoleSetting
	}
	switch {
	case value == "":
		return role != varname.RoleCredential && !varname.DatabaseURL(name)
	case IsPublicKey(value):
		return true
	case len(value) > maxSetting, Exposed(name, value):
		return false
	case isForBrowser(name), IsKeyword(value), isStockPassword(value):
		return true
	case isPublishable(value):
		return hasAny(varname.Words(name), "PUBLIC", "PUBLISHABLE", "PUB", "PUBKEY", "PKEY", "PK")
	case PublicPrefix(value) != "":
		return false
	case role == varname.RoleCredential:
		return isKeyFile(value) || namesHeader(name, value)
	case role == varname.RoleUnknown && strings.HasSuffix(name, "_KEY") && strings.Contains(value, " "):
		return false // COOKIE_KEY is a field's name or a passphrase
	case role == varname.RoleAddress && value[0] == '^' && strings.HasSuffix(value, "$"): // a pattern of allowed origins
		return isText(value) && !strings.Contains(value, "@")
	case strings.Contains(value, "://") || strings.HasPrefix(value, "file:") || role == varname.RoleAddress:
		hook := strings.Contains(strings.ToUpper(name), "HOOK")
		items := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' && strings.Contains(value, "://") })
		return all(items, func(item string) bool { return isPlainAddress(strings.Trim(item, ` "[]`), hook) })
	case role == varname.RoleIdentifier && len(value) <= 64 && !strings.ContainsAny(value, "@+=/"):
		return true
	case role == varname.RoleSetting || role == varname.RoleIdentifier:
		return all(strings.Split(value, ","), isEmail) || isKeyFile(value) || isText(withoutDrive(value)) && !isLogin(name, value)
	}
	isPhone := value[0] == '+' && len(value) <= maxShort && strings.Trim(value[1:], digits) == ""
	isSign := len(value) < 4 && !strings.ContainsFunc(value, isAlphanumeric)
	return isShort(value) || isEmail(value) || isHandle(value) || isPath(value) || isPhone || isSign || isSettingPair(value) ||
		isText(value) && isCode(value) && !hasCredentialWord(value)
}

// isSettingPair accepts a value that is itself one setting: serverName=shop.
func isSettingPair(value string) bool {
	label, setting, _ := strings.Cut(value, "=")
	return isWords(label, "_.", false) && varname.RoleOf(label) == varname.RoleSetting && setting != "" && isShort(setting)
}

// isText accepts words, numbers and a few short codes between any punctuation,
// unless some word gives a credential: --password x.
func isText(value string) bool {
	odd := 0
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		stem := strings.TrimRightFunc(word, unicode.IsUpper) // FastAPI
		if isWords(word, "", true) || len(word) <= maxDigits && isWords(strings.TrimLeft(word, digits), "", true) || len(word)-len(stem) <= 4 && len(stem) >= 4 && isOrdinaryWord(stem) {
			continue
		}
		odd += len(word)
		if odd > 6 {
			return false
		}
	}
	hasLabels := strings.ContainsAny(value, "=:") || strings.Contains(" "+value, " -")
	return !hasLabels || !hasCredentialWord(value)
}

// isLogin spots user:password and user/password@host.
func isLogin(name, value string) bool {
	if strings.Contains(value, " ") {
		return false
	}
	if login, host, found := strings.Cut(value, "@"); found && !strings.HasPrefix(host, "sha256:") {
		return strings.ContainsAny(login, ":/")
	}
	return strings.Contains(value, ":") && hasAny(varname.Words(name), "USER", "USERNAME")
}

// isCode accepts what is written like a path, an identifier or a list of them, and not like a passphrase or a login.
func isCode(value string) bool {
	kinds := 0
	for _, separator := range "_./," {
		if strings.ContainsRune(value, separator) {
			kinds++
		}
	}
	return isWords(value, " -_./,", true) && (kinds > 1 || kinds == 1 && strings.ContainsAny(value, "-") && strings.ContainsAny(value, "./"))
}

// isShort accepts the likes of 3000, production, us-east-1 and 127.0.0.1:8080.
func isShort(value string) bool {
	if host, port, found := strings.Cut(value, ":"); found && isNumber(port) {
		value = host
	}
	if unit := strings.TrimLeft(value, digits); unit != value && len(value)-len(unit) <= 4 && isOrdinaryWord(unit) {
		value = unit // 24hour
	}
	return len(value) <= maxShort && isWords(value, " -_./,*", false) && (!hasCredentialWord(value) || isOrdinaryWord(value))
}

func hasCredentialWord(text string) bool {
	return slices.ContainsFunc(varname.Words(text), varname.CredentialWord)
}

// isEmail accepts an address, with or without a name before it.
func isEmail(value string) bool {
	user, domain, _ := strings.Cut(strings.TrimSuffix(value, ">"), "@")
	return isWords(user, " <-_.+", true) && strings.Contains(domain, ".") && isHost(domain)
}

// isHandle accepts a user or room on a chat server, such as @alerts:matrix.example.org.
func isHandle(value string) bool {
	name, server, _ := strings.Cut(value[1:], ":")
	return startsWithAny(value, "@", "!", "#") && name != "" && strings.Contains(server, ".") && isHost(server)
}

func isPath(value string) bool {
	return startsWithAny(value, "/", "./", "../", "~/") && isWords(value, " -_./~", true)
}

// isKeyFile accepts the path of a key, which is often given in place of the key.
func isKeyFile(value string) bool {
	folder, file := path.Split(value)
	stem, extensions, _ := strings.Cut(file, ".")
	isCodeName := len(stem) <= maxCodeName && !strings.ContainsFunc(stem, isSymbol) // jwtRS256
	return slices.Contains([]string{".json", ".pem", ".key", ".pub", ".crt", ".p8", ".p12", ".pfx"}, path.Ext(file)) && folder != "" &&
		isWords(folder+extensions, " -_./~", true) && (isCodeName || isWords(stem, " -_~", true))
}

// namesHeader accepts AUTH_HEADER=X-Api-Key, AUTH_USER_HEADER=remote-user and SESSION_COOKIE=shop_session.
func namesHeader(name, value string) bool {
	if (strings.HasSuffix(name, "_HEADER") || strings.HasSuffix(name, "_COOKIE")) && isWords(value, "-_", false) &&
		!strings.ContainsAny(value, digits) && hasAny(varname.Words(value), varname.Words(name)[0]) && !strings.Contains(name, "SECRET") {
		return true
	}
	value = strings.ToLower(value)
	carried, ok := strings.CutSuffix(name, "_HEADER")
	return ok && isWords(value, "-", false) &&
		(value == "authorization" || strings.HasPrefix(value, "x-") || varname.RoleOf(carried) == varname.RoleSetting && strings.Contains(value, "-"))
}

func withoutDrive(value string) string {
	if len(value) > 2 && (value[1:3] == `:\` || value[1:3] == ":/") {
		return value[2:]
	}
	return value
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

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
