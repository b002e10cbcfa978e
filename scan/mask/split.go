package mask

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hush/sets/catalog"
	"hush/vault/varname"
)

const (
	// maxNesting bounds how deep values may lie in one another, so that the work stays linear.
	maxNesting = 4
	// minToken is the length from which a random-looking word is a credential with no label to say so.
	minToken = 8
)

// A splitter finds the credentials in one value. They are whatever has a
// credential's label, stands where a login's password does, or looks random.
type splitter struct {
	found    []credential
	unheld   bool
	depth    int
	labelled int // how many credentials had a label or a place in a login
	pairs    int // how many labels were words
}

// split appends the value itself, then the credentials inside it and in what it decodes to.
func split(found []credential, value string, unheld bool) []credential {
	s := splitter{found: found, unheld: unheld}
	s.secret(value)
	return s.found
}

func (s *splitter) add(text string, rule rule) *credential {
	s.found = append(s.found, credential{text: text, to: len(text), rule: rule, unheld: s.unheld})
	return &s.found[len(s.found)-1]
}

// secret adds a text that is known to be secret. Unless it has a structure that
// shows which parts are, all of it is.
func (s *splitter) secret(text string) {
	if text == "" || catalog.IsPublicKey(text) {
		return
	}
	at := len(s.found)
	s.add(text, inPieces).from = len(catalog.PublicPrefix(text))
	if s.depth == maxNesting {
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	switch {
	case strings.HasPrefix(text, "eyJ") && strings.Count(text, ".") == 2 && !strings.ContainsAny(text, " ,\n"):
		s.jwt(at)
	case catalog.IsDomain(text): // others share all of it but its first label
		s.found[at].rule = asWhole
		if label, _, _ := strings.Cut(text, "."); !catalog.Enumerable(label) {
			s.add(label, inPieces)
		}
	case s.decoded(text):
	case !strings.ContainsAny(text, " \n:=/,;|<\""):
		s.sambaLogin(text)
	case s.compound(text):
		s.found[at].rule = asWhole
	}
}

// compound adds the credentials in text, and reports whether the rest is public.
// A random password can look like a login or a pair by chance, but its rest is not readable.
func (s *splitter) compound(text string) bool {
	switch {
	case strings.Contains(text, "-----BEGIN "):
		s.pem(text)
		return true
	case isURL(text):
		s.urls(text)
		return true
	case strings.Contains(text, `"kty"`) && isJSON(text):
		s.fields(publicMembers().ReplaceAllString(text, ""))
		return true
	case s.addressedLogins(text):
		return true
	}
	first, labelled, pairs := len(s.found), s.labelled, s.pairs
	if rest, isLogin := s.login(text); isLogin {
		s.fields(rest)
	} else {
		s.fields(text)
	}
	if s.labelled == labelled {
		s.unlabelled(text)
		s.clientFlags(text)
	}
	if strings.Contains(text, "\n") || len(text) > 1024 {
		return s.labelled > labelled || s.pairs > pairs+1 || isJSON(text)
	}
	rest := text
	for _, c := range s.found[first:] {
		rest = strings.Replace(rest, c.text, "", 1)
	}
	return isJSON(text) || s.labelled > labelled && isReadable(rest)
}

func isJSON(text string) bool {
	return (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text))
}

// isReadable accepts the likes of a host and a path, or text with a good share of ordinary words.
func isReadable(text string) bool {
	if strings.Trim(text, "0123456789:") == "" { // a token's own number, as in Telegram's
		return text == ""
	}
	if len(text) >= minToken && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789 -_./:@=,()?&") == "" {
		return true
	}
	share := 0
	for _, word := range varname.Words(text) {
		if len(word) >= 4 && (catalog.Guessable(word) || varname.Password(word)) {
			share += len(word)
		}
	}
	return 4*share >= len(text) && !strings.ContainsAny(text, "!#$%*^`|~\\")
}

// field judges one labelled value, as import judges a variable.
func (s *splitter) field(label, value string) {
	role := varname.RoleOf(label)
	switch {
	case value == "" || catalog.IsKeyword(value):
	case role == varname.RoleCredential:
		s.labelled++
		s.secret(value)
	case catalog.IsPlain(label, value):
	case role == varname.RoleUnknown && !isPublicID(label, value) && !isURL(value) || catalog.PublicPrefix(value) != "":
		if len(value) >= minToken {
			s.secret(value)
		}
	case s.depth < maxNesting && strings.ContainsAny(value, "=@?") || isURL(value):
		s.depth++
		s.compound(value)
		s.depth--
	}
}

// isPublicID accepts a label such as clientId. A session's ID is its credential; Oracle's SID is a short name.
func isPublicID(label, value string) bool {
	label = strings.ToUpper(label)
	session := strings.Contains(label, "SESS") || strings.HasSuffix("."+label, ".SID") && len(value) > minToken
	return strings.HasSuffix(label, "ID") && !session
}

// tokens adds what looks random in text that has no label.
func (s *splitter) tokens(text string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"',;|[]{}<>`, r) }) {
		switch {
		case isURL(word):
			s.urls(word)
		case len(word) >= minToken && len(word) < len(text) && !catalog.IsWordy(word) && !catalog.IsPlain("HOST", word):
			s.secret(word)
		}
	}
}

// unlabelled reads "user:password", and a list of keys.
func (s *splitter) unlabelled(text string) {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' })
	if len(items) > 1 && !strings.ContainsAny(text, " \n\"") && !slices.ContainsFunc(items, func(item string) bool { return len(item) < minToken }) {
		for _, item := range items {
			s.secret(item)
		}
	} else if user, password := cutUser(text); user != "" && !strings.ContainsAny(text, " \n") {
		s.password(user, password)
	}
}

// login reads "user:password@rest", as MySQL's driver and, with a slash, Oracle's write it.
func (s *splitter) login(text string) (rest string, ok bool) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "jdbc:oracle:thin:"), "jdbc:oracle:oci:")
	at := userInfoEnd(text)
	if at < 0 || strings.ContainsAny(text, " \n") {
		return "", false
	}
	user, password := cutUser(text[:at])
	before := splitter{unheld: true, depth: maxNesting}
	if user != "" {
		before.fields(password)
	}
	if user == "" || before.labelled > 0 && before.pairs > 0 { // cache:6380,password=a@b
		return "", false
	}
	s.password(user, password)
	if len(text)-at <= minToken && !strings.ContainsAny(text[at:], "(/:") { // the @ may be the password's own
		s.secret(text[len(user)+1:])
	}
	return strings.NewReplacer("(", " ", ")", " ", "/", " ", "?", " ").Replace(text[at+1:]), true
}

// cutUser splits text after a user's name or e-mail address, or returns nothing.
func cutUser(text string) (user, rest string) {
	at := strings.IndexAny(text, ":/")
	if at <= 0 || at > 128 || text[at] == '/' && (text[:at] != strings.ToLower(text[:at]) || at < 2) ||
		strings.ContainsFunc(text[:at], func(r rune) bool { return !isLabelByte(byte(r)) && r != '@' && r != '+' && r != '\\' }) {
		return "", ""
	}
	return text[:at], text[at+1:]
}

func (s *splitter) password(user, password string) {
	s.labelled++
	if len(user) >= 16 && !catalog.IsWordy(user) || password == "" && !catalog.IsWordy(user) {
		s.secret(user)
	}
	s.secret(password)
}

// sides adds the pieces into which a parser of URLs splits a password, and that it shows apart.
func (s *splitter) sides(password string) {
	for side := range strings.FieldsFuncSeq(password, func(r rune) bool { return r == '/' || r == '?' || r == '#' }) {
		if side != password && !s.unheld && len(password) <= maxLabel && !catalog.Guessable(side) {
			s.add(side, asWord)
		}
	}
}

func isURL(text string) bool {
	scheme, _, ok := strings.Cut(text[:min(len(text), 64)], "://")
	return ok && scheme != "" && !strings.Contains(text, "\n") &&
		!strings.ContainsFunc(scheme, func(r rune) bool { return !isLabelByte(byte(r)) && r != '+' && r != ':' })
}

// urls reads one URL, or several with commas, semicolons or spaces between them.
func (s *splitter) urls(text string) {
	start := 0
	for at := range len(text) {
		if (text[at] == ',' || text[at] == ';' || text[at] == ' ') && isURL(text[at+1:min(len(text), at+64)]) {
			s.url(text[start:at])
			start = at + 1
		}
	}
	s.url(text[start:])
}

// url does not use url.Parse, which refuses the URLs that people write by hand:
// passwords with a bare # / or %, and lists of hosts.
func (s *splitter) url(text string) {
	first := len(s.found)
	scheme, rest, _ := strings.Cut(text, "://")
	if at := userInfoEnd(rest); at >= 0 && !strings.Contains(strings.Split(rest[:at], ":")[0], "/") && !hasLabelledPair(rest[:at]) {
		user, password, _ := strings.Cut(rest[:at], ":")
		s.password(user, password)
		s.sides(password)
		rest = rest[at+1:]
	}
	end := strings.IndexAny(rest+"?", "?;#")
	_, path, _ := strings.Cut(rest[:end], "/")
	hasLogin := len(s.found) > first // then the path names a database
	for segment := range strings.SplitSeq(path, "/") {
		if !hasLogin && len(segment) >= pieceSize && !catalog.IsWordy(segment) {
			s.secret(segment)
		}
	}
	for pair := range strings.FieldsFuncSeq(rest[end:], func(r rune) bool { return strings.ContainsRune("?;#&", r) }) {
		if label, value, ok := strings.Cut(pair, "="); ok {
			s.field(label, value)
		} else {
			s.tokens(" " + pair)
		}
	}
	if len(s.found) == first && len(path) >= 16 && strings.HasPrefix(scheme, "http") && !catalog.IsPlain("", text) {
		s.add(path, inPieces) // nothing stands out, so any of it may be the secret
	}
	for _, c := range s.found[first:] {
		if decoded, err := url.PathUnescape(c.text); err == nil && decoded != c.text && c.rule == inPieces && !c.binary {
			s.secret(decoded)
		}
	}
}

// hasLabelledPair spots an @ that is not a login's, as in "db;user=sa;password=a@b".
func hasLabelledPair(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "password=") && strings.ContainsAny(text, ";?")
}

// userInfoEnd finds the @ before the host: the last one that is not in a query.
func userInfoEnd(text string) int {
	first := strings.IndexByte(text, '@')
	if first < 0 {
		return -1
	}
	query := first + strings.IndexByte(text[first:]+"?", '?')
	if strings.Contains(text[query:], "@") && !strings.Contains(text[query:], "=") {
		query = len(text)
	}
	return strings.LastIndexByte(text[:query], '@')
}

// decoded adds what a text in hex or base64 stands for, and reports whether that is text too.
func (s *splitter) decoded(text string) bool {
	if len(text) < pieceSize || catalog.PublicPrefix(text) != "" {
		return false
	}
	at, storedAs := len(s.found), "hex"
	data, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	if err != nil {
		storedAs = "base64"
		encoding := base64.RawStdEncoding
		if strings.ContainsAny(text, "-_") {
			encoding = base64.RawURLEncoding
		}
		data, err = encoding.Strict().DecodeString(strings.TrimRight(strings.TrimPrefix(text, "base64:"), "="))
	}
	if err != nil {
		return false
	}
	plain := string(data)
	isText := utf8.ValidString(plain) && !strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
	if isText {
		s.secret(strings.TrimSpace(plain))
	} else if len(data) >= 16 && !catalog.IsWordy(text) {
		s.add(plain, inPieces).binary = true
	}
	if len(s.found) > at {
		s.found[at].storedAs = storedAs
	}
	return isText
}
