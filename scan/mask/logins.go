package mask

import (
	"strings"

	"hush/sets/catalog"
)

// These logins have no label: only its place says which word is the password.

// addressedLogins reads lines of host:port:user:password, with or without a database before the user, as in .pgpass.
func (s *splitter) addressedLogins(text string) bool {
	var logins [][]string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fields := strings.SplitN(line, ":", 5)
		if len(fields) < 4 || !isPort(fields[1]) || fields[0] != "*" && !catalog.IsPlain("HOST", fields[0]) {
			return false
		}
		logins = append(logins, fields[2:])
	}
	for _, login := range logins {
		last := len(login) - 1
		s.tokens(strings.Join(login[:last], " ") + " ")
		s.password("", login[last])
	}
	return len(logins) > 0
}

// isPort leaves out two digits, which may be a byte of a key in hex.
func isPort(text string) bool {
	return text == "*" || len(text) >= 3 && len(text) <= 5 && strings.Trim(text, "0123456789") == ""
}

// clientFlags reads the password of mysql's -pPASSWORD and redis-cli's -a PASSWORD.
// Other programs give those letters other meanings, so a host must be named too.
func (s *splitter) clientFlags(text string) {
	text = " " + text
	if !strings.HasPrefix(text, " -") || !strings.Contains(text, " -h") {
		return
	}
	_, rest, found := strings.Cut(text, " -a ")
	if !found && strings.Contains(text, " -u") {
		_, rest, _ = strings.Cut(text, " -p")
	}
	if rest != "" && rest[0] != ' ' && rest[0] != '-' {
		password, _ := readValue("", " "+rest)
		s.password("", password)
	}
}

// sambaLogin reads user%password.
func (s *splitter) sambaLogin(text string) {
	user, password, _ := strings.Cut(text, "%")
	name := user[strings.LastIndexByte(user, '\\')+1:]
	if len(name) >= minPart && len(password) >= minToken && catalog.IsWordy(name) && catalog.ReadsAsWords(name) && !strings.ContainsAny(text, " \n") {
		s.secret(password)
	}
}
