package database

import (
	"cmp"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/vault/secret"
)

// Login is all that a command-line client must be told to reach a database.
type Login struct {
	Target
	// Socket replaces the host and the port, unless it is empty.
	Socket string
	// Each is a path, PEM text or empty.
	CA, Cert string
	Key      secret.Value
}

// Login returns the login of this kind that a value belongs to, with or without a password.
func (k *Kind) Login(value deliver.Value, beside deliver.Values) (Login, bool) {
	if value.Text.Len() == 0 || value.Text.Len() > maxText {
		return Login{}, false
	}
	v, ok := k.find(value, beside)
	if !ok && !k.Anonymous { // the choice of a SQL client says which kind, unless another group does
		chosen := *k
		chosen.unstated = true
		v, ok = chosen.find(value, beside)
		ok = ok && !slices.ContainsFunc(beside, k.isPassword)
	}
	if !ok {
		return Login{}, false
	}
	target, _ := v.target(k)
	if target.settings == nil || v.conn == nil && (target.Host == "" && target.User == "" || target.User == "" && !k.Anonymous) {
		return Login{}, false
	}
	if target.Password.Reveal() == "null" {
		target.Password = secret.Value{}
	}
	target.TLS, _ = v.settings.tls(k)
	login := Login{Target: target, Socket: v.settings["socket"], CA: target.TLS.ca, Cert: target.TLS.cert, Key: target.TLS.key}
	switch host := v.settings["host"]; {
	case strings.HasPrefix(host, "/"):
		login.Socket = host
	case strings.Contains(host, ","):
		login.Host = host
	case v.conn == nil:
		login.Host = cmp.Or(login.Host, "localhost")
	}
	return login, true
}

// isPassword goes by the name alone, as of PGPASSWORD or MYSQL_PWD.
func (k *Kind) isPassword(value deliver.Value) bool {
	g, found := passwordGroup(value.Name)
	return found && k.names(g.prefix)
}

// LoginIn is [Kind.Login] for what a command has in its environment, where a
// stand-in may have taken the stored values' place.
func (k *Kind) LoginIn(env map[string]string, name string) (Login, bool) {
	var values deliver.Values
	for name, text := range env {
		values = append(values, deliver.Value{Name: name, Text: secret.New(text)})
	}
	slices.SortFunc(values, func(a, b deliver.Value) int { return cmp.Compare(a.Name, b.Name) })
	value, _ := values.Get(name)
	onAnyPort := *k
	onAnyPort.anyPort = true
	return onAnyPort.Login(value, values)
}
