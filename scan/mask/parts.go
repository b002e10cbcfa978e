package mask

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// credentials returns what is secret in a value. The rest of it, such as a host
// or the armour of a key, stays readable unless the whole value is printed. A
// value of no known structure is a credential throughout.
func credentials(value string) []string {
	if found := structuredCredentials(value); len(found) > 0 {
		return found
	}
	if isURL(value) {
		// Nothing stands out, so anything after the host may be the secret.
		_, rest, _ := strings.Cut(value, "://")
		if _, path, _ := strings.Cut(rest, "/"); len(path) >= anchorSize {
			return []string{path}
		}
	}
	return []string{value}
}

func structuredCredentials(value string) []string {
	trimmed := strings.TrimSpace(value)
	var tree any
	switch {
	case (strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")) && decodeJSON(trimmed, &tree):
		return jsonCredentials("", tree)
	case strings.Contains(value, "-----BEGIN "):
		return pemCredentials(value)
	case isURL(trimmed):
		return urlCredentials(trimmed)
	case strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") == 2:
		// All tokens of one JWT algorithm share their header.
		_, rest, _ := strings.Cut(value, ".")
		_, signature, _ := strings.Cut(rest, ".")
		return append(distinctive(rest), distinctive(signature)...)
	case strings.Count(value, "=") >= 2:
		return connectionCredentials(value)
	}
	return nil
}

func decodeJSON(text string, tree *any) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(tree) == nil && decoder.InputOffset() == int64(len(text))
}

func jsonCredentials(key string, node any) (found []string) {
	switch node := node.(type) {
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(node)) {
			found = append(found, jsonCredentials(inner, node[inner])...)
		}
	case []any:
		for _, item := range node {
			found = append(found, jsonCredentials(key, item)...)
		}
	case json.Number:
		if namesCredential(key) {
			return distinctive(node.String())
		}
	case string:
		return fieldCredentials(key, node)
	}
	return found
}

// fieldCredentials judges one named field. In doubt a long one is secret.
func fieldCredentials(key, value string) []string {
	if found := structuredCredentials(value); len(found) > 0 {
		return found
	}
	switch {
	case namesCredential(key):
		return distinctive(value)
	case namesPublicField(key) || isURL(value):
		return nil
	case len(value) >= anchorSize || len(value) >= minUnbounded && looksRandom(value):
		return []string{value}
	}
	return nil
}

// pemCredentials returns everything between the -----BEGIN and -----END lines,
// and any text around them.
func pemCredentials(value string) (found []string) {
	for piece := range strings.SplitSeq(value, "-----") {
		isArmour := (strings.HasPrefix(piece, "BEGIN ") || strings.HasPrefix(piece, "END ")) && !strings.Contains(piece, "\n")
		piece = strings.TrimSuffix(strings.TrimPrefix(piece, `\n`), `\n`)
		if piece = strings.TrimSpace(piece); !isArmour && len(piece) >= minUnbounded {
			found = append(found, piece)
		}
	}
	return found
}

func isURL(value string) bool {
	scheme, _, ok := strings.Cut(value, "://")
	notScheme := func(r rune) bool {
		return r > unicode.MaxASCII || !isWordByte(byte(r)) && !strings.ContainsRune("+-.:", r)
	}
	return ok && scheme != "" && !strings.ContainsFunc(scheme, notScheme) && !strings.Contains(value, "\n")
}

// urlCredentials does not use url.Parse, which refuses the URLs that people
// write by hand: passwords with a bare # / or %, and lists of hosts.
func urlCredentials(value string) (found []string) {
	scheme, rest, _ := strings.Cut(value, "://")
	if at := userInfoEnd(rest); at >= 0 {
		userInfo := rest[:at]
		user, password, _ := strings.Cut(userInfo, ":")
		rest = rest[at+1:]
		if isToken(user) || password == "" && looksRandom(user) {
			found = distinctive(user)
		}
		if own := distinctive(password); own != nil && !strings.Contains(scheme+" "+user+" "+rest, password) {
			found = append(found, own...)
		} else if password != "" {
			// A password like "test" is only recognisable in its place.
			found = append(found, userInfo+"@")
		}
	}
	pathEnd := strings.IndexAny(rest+"?", "?;#")
	hasLogin := len(found) > 0 // then the path names a database
	for _, segment := range strings.Split(rest[:pathEnd], "/")[1:] {
		if !hasLogin && isToken(segment) {
			found = append(found, segment)
		}
	}
	for _, pair := range strings.FieldsFunc(rest[pathEnd:], func(r rune) bool { return strings.ContainsRune("?;#&", r) }) {
		if key, field, ok := strings.Cut(pair, "="); ok {
			found = append(found, fieldCredentials(key, field)...)
		} else if isToken(pair) {
			found = append(found, pair)
		}
	}
	for _, part := range found {
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part {
			found = append(found, decoded)
		}
	}
	return found
}

// userInfoEnd finds the @ before the host: the last one that is not in a query.
func userInfoEnd(rest string) int {
	if first := strings.IndexByte(rest, '@'); first >= 0 {
		if slash := strings.IndexByte(rest, '/'); slash >= 0 && slash < first && !strings.Contains(rest[:slash], ":") {
			return -1
		}
		query := first + strings.IndexByte(rest[first:]+"?", '?')
		if strings.Contains(rest[query:], "@") && !strings.Contains(rest[query:], "=") {
			query = len(rest)
		}
		return strings.LastIndexByte(rest[:query], '@')
	}
	return -1
}

// connectionCredentials reads "Server=db;Password=x" and "host=db password=x".
// If any piece is not a pair, this is no connection string.
func connectionCredentials(value string) (found []string) {
	separator := " "
	if strings.Contains(value, "\n") {
		separator = "\n"
	} else if strings.Contains(value, ";") {
		separator = ";"
	}
	pairs := strings.Split(strings.Trim(value, separator), separator)
	if len(pairs) < 2 {
		return nil
	}
	named := false
	for _, pair := range pairs {
		key, field, ok := strings.Cut(pair, "=")
		if !ok || len(key) > 2*anchorSize {
			return nil
		}
		key = strings.TrimSpace(key)
		named = named || namesCredential(key)
		found = append(found, fieldCredentials(key, strings.Trim(field, " \r'\""))...)
	}
	if !named {
		return nil
	}
	return found
}

// shortLines returns the lines of a credential that are too short to be found
// as a fragment when they are printed one by one, such as the last of a key.
func shortLines(credential string) (lines []string) {
	if !strings.Contains(credential, "\n") {
		return nil
	}
	for line := range strings.Lines(credential) {
		if line = strings.TrimSpace(line); len(line) < anchorSize && (len(line) >= minUnbounded || looksRandom(line)) {
			lines = append(lines, distinctive(line)...)
		}
	}
	return lines
}

// passwordHalves returns the two sides of a bare / ? or # in a URL's password,
// where a parser that ends the host there splits it.
func passwordHalves(value, credential string) []string {
	at := strings.IndexAny(credential, "/?#")
	if at < 0 || !isURL(value) || !strings.Contains(value, ":"+credential+"@") {
		return nil
	}
	return append(distinctive(credential[:at]), distinctive(credential[at+1:])...)
}

// distinctive returns part, unless masking it alone would hit ordinary output.
func distinctive(part string) []string {
	switch strings.ToLower(part) {
	case "admin", "changeme", "default", "example", "false", "guest", "local", "none", "null", "pass", "password",
		"postgres", "root", "secret", "test", "true", "user":
		return nil
	}
	if len(part) < 4 {
		return nil
	}
	return []string{part}
}

func looksRandom(text string) bool {
	upper := text != "" && strings.ContainsFunc(text[1:], unicode.IsUpper)
	return strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit) ||
		upper && strings.ContainsFunc(text, unicode.IsLower)
}

func isToken(text string) bool { return len(text) >= anchorSize && looksRandom(text) }

func namesCredential(key string) bool {
	key = strings.ToLower(key)
	if endsWithAny(key, "uri", "url", "type", "endpoint", "name", "method", "mode", "source") {
		return false
	}
	words := []string{"pass", "pwd", "secret", "token", "private", "credential", "signature", "authorization", "session"}
	return endsWithAny(key, "key", "keyid", "key_id", "auth", "sig", "pin") ||
		slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) })
}

func namesPublicField(key string) bool {
	return endsWithAny(strings.ToLower(key), "id", "type", "email", "uri", "url", "host", "server", "source", "endpoint", "suffix", "name",
		"user", "region", "domain", "project", "bucket", "database", "catalog", "scope", "scopes", "mode", "method", "protocol", "version")
}

func endsWithAny(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}
