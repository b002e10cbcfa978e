package vault

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hush/vault/problem"
	"hush/vault/setfile"
	"hush/vault/varname"
)

// redirects reports whether a pulled line could send another secret to a new
// place. An address that carries its own credential cannot, but only its value
// shows that. Where the key cannot be had unasked, the line passes for now and
// [opened.checkAddresses] has the last word.
func (s *Set) redirects(line *setfile.Line) bool {
	if !varname.Redirects(line.Name) {
		return false
	}
	if line.Kind != setfile.Secret || !namesConnectionString(line.Name) {
		return true
	}
	if value, ok := s.peek(line); ok {
		return !carriesCredential(line.Name, value)
	}
	s.unchecked = append(s.unchecked, line)
	return false
}

// peeker returns a function that opens set's lines if that needs no prompt.
func (v *Vault) peeker(set *Set) func(*setfile.Line) (string, bool) {
	var o *opened
	return func(line *setfile.Line) (string, bool) {
		if o == nil {
			o = &opened{vault: v, set: set}
			if v.Keys.Unprompted() {
				if id, err := v.Keys.Identity(); err == nil {
					o.id = id
					_ = o.unwrap() // without a key no line opens, and the set's next use says why
				}
			}
		}
		return o.peek(line)
	}
}

func (o *opened) peek(line *setfile.Line) (string, bool) {
	value, err := o.value(line)
	return value, err == nil
}

func (o *opened) checkAddresses() error {
	for _, line := range o.set.unchecked {
		if value, _ := o.peek(line); !carriesCredential(line.Name, value) {
			return problem.New(fmt.Sprintf("a pulled change to set %q %s", o.set.Name, redirectChange(line.Name)),
				"{} can accept or reject it", problem.InWindow("fix"))
		}
	}
	return nil
}

func redirectChange(name string) string {
	return "sets " + name + ", which can send other secrets elsewhere"
}

func namesConnectionString(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return slices.Contains([]string{"URL", "URI", "DSN"}, words[len(words)-1]) &&
		!slices.Contains(words, "BASE") && !slices.Contains(words, "ENDPOINT") && !slices.Contains(words, "PROXY")
}

// carriesCredential reports an address to which a client sends no credential but the one inside it.
func carriesCredential(name, value string) bool {
	address, err := url.Parse(value)
	if err != nil {
		return false
	}
	scheme, _, _ := strings.Cut(address.Scheme, "+") // as in postgresql+psycopg
	switch scheme {
	case "postgres", "postgresql", "postgis", "mysql", "mysql2", "mariadb", "mssql", "sqlserver", "mongodb",
		"redis", "rediss", "amqp", "amqps", "smtp", "smtps", "cloudinary":
		password, _ := address.User.Password()
		return password != ""
	case "https":
		name = strings.ToUpper(name)
		return strings.HasSuffix(name, "WEBHOOK_URL") || strings.HasSuffix(name, "SENTRY_DSN")
	}
	return false
}
