package database

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"hush/runner/deliver"
)

// variables are the stored values that describe one login: a connection
// string, a group such as DB_HOST and DB_PASSWORD, or some of each.
type variables struct {
	group
	settings settings
	// These are replaced for the command. Any may be missing.
	url, host, port, user deliver.Value
	passwords, tls        []deliver.Value
	conn                  *ConnString
}

// group is what the names of a login's variables have in common, as in DB_*_TEST.
type group struct{ prefix, suffix string }

// groupOf splits a name round the first of these words that it has.
func groupOf(name string, words ...string) (group, bool) {
	for _, word := range words {
		if prefix, suffix, found := strings.Cut(name, word); found && prefix != "" && (suffix == "" || suffix[0] == '_') {
			return group{prefix, suffix}, true
		}
	}
	return group{}, false
}

func passwordGroup(name string) (group, bool) {
	g, found := groupOf(name, "PASSWORD", "PASSWD", "PASS", "PWD")
	return g, found && !mentions(g.suffix, "URL", "URI", "FILE", "HASH")
}

// members returns the group's values that are not empty, by canonical key.
func (g group) members(beside deliver.Values) map[string][]deliver.Value {
	members := map[string][]deliver.Value{}
	if g.prefix == "" {
		return members
	}
	start, _ := slices.BinarySearchFunc(beside, g.prefix, func(value deliver.Value, name string) int { return cmp.Compare(value.Name, name) })
	for _, value := range beside[start:] {
		rest, inGroup := strings.CutPrefix(value.Name, g.prefix)
		if !inGroup {
			break
		}
		if key, ok := strings.CutSuffix(rest, g.suffix); ok && value.Text.Len() > 0 {
			members[canonical(key)] = append(members[canonical(key)], value)
		}
	}
	return members
}

// find reports whether the secret is a connection string or a password of this kind.
func (k *Kind) find(secret deliver.Value, beside deliver.Values) (*variables, bool) {
	if g, isPassword := passwordGroup(secret.Name); isPassword {
		return k.findGroup(secret, g, beside)
	}
	conn := parseConnString(secret.Text.Reveal())
	if conn == nil || !k.reads(conn, secret.Name) {
		return nil, false
	}
	v := &variables{url: secret, conn: conn, settings: conn.settings()}
	v.group, _ = groupOf(secret.Name, "JDBC_URL", "URL", "URI", "DSN")
	members := v.members(beside)
	if passwords := members["password"]; len(passwords) > 0 && members["host"] == nil {
		if whole, ok := k.findGroup(passwords[0], v.group, beside); ok && whole.url.Name == secret.Name {
			return whole, true
		}
	}
	v.addTLS(k, members, beside)
	return v, true
}

func (k *Kind) findGroup(password deliver.Value, g group, beside deliver.Values) (*variables, bool) {
	members := g.members(beside)
	v := &variables{group: g, settings: settings{}, passwords: []deliver.Value{password}}
	for _, key := range []string{"host", "port", "user", "database", "name", "socket", "driver", "hostaddr", "options"} {
		if values := members[key]; values != nil {
			v.settings[key] = values[0].Text.Reveal()
		}
	}
	if members["host"] != nil {
		v.host = members["host"][0]
		if scheme, host, found := strings.Cut(v.settings["host"], "://"); found && (scheme == "tls" || scheme == "tcp") { // as in PHP
			v.settings["scheme"], v.settings["host"] = scheme, host
		}
	} else if members["url"] != nil {
		v.addURL(members["url"][0], password)
	}
	if v.conn != nil && !k.reads(v.conn, v.url.Name) || v.conn == nil && !k.describes(v.settings, g.prefix+g.suffix) {
		return nil, false
	}
	if members["port"] != nil && v.conn == nil {
		v.port = members["port"][0]
	}
	if users := members["user"]; users != nil && !users[0].Plain {
		v.user = users[0]
	}
	for _, other := range members["password"] {
		if other.Name != password.Name && other.Text.Equal(password.Text) {
			v.passwords = append(v.passwords, other)
		}
	}
	v.settings["password"] = password.Text.Reveal()
	v.addTLS(k, members, beside)
	return v, true
}

// addURL takes the server from a connection string, unless that has another password.
func (v *variables) addURL(url, password deliver.Value) {
	conn := parseConnString(url.Text.Reveal())
	if conn == nil {
		return
	}
	said := conn.settings()
	if said["password"] == "" || said["password"] == password.Text.Reveal() {
		maps.DeleteFunc(said, func(_, value string) bool { return value == "" })
		delete(v.settings, "port")
		maps.Copy(v.settings, said)
		v.url, v.conn = url, conn
	}
}

// addTLS takes the TLS settings that a connection string leaves open.
func (v *variables) addTLS(k *Kind, members map[string][]deliver.Value, beside deliver.Values) {
	if v.conn != nil {
		v.settings["driver"] = v.conn.Scheme
	}
	v.tls = append(v.settings.fillTLS(members), v.settings.fillTLS(group{prefix: k.TLSGroup}.members(beside))...)
	// The command keeps these as they are, since its other connections obey them too.
	v.settings.fillTLS(group{prefix: k.TLSPrefix}.members(beside))
}

// fillTLS returns the members that are TLS settings. None weakens the mode that is stated already.
func (s settings) fillTLS(members map[string][]deliver.Value) (found []deliver.Value) {
	if len(members) == 0 {
		return nil
	}
	floor, _ := s.statedMode()
	for key, values := range members {
		if !tlsSetting(key) {
			continue
		}
		found = append(found, values...)
		if text := values[0].Text.Reveal(); !slices.Contains(modeKeys, key) || parseMode(text) >= floor {
			s[key] = cmp.Or(s[key], text)
		}
	}
	return found
}

func (v *variables) target(k *Kind) (Target, string) {
	if v.conn == nil {
		v.settings["driver"] = cmp.Or(v.settings["driver"], kindNamed(v.prefix))
		return v.settings.target(k)
	}
	if v.conn.unclear {
		return Target{}, NeedsEncoding
	}
	for _, p := range v.conn.params {
		if key := canonical(p.key); key != "password" && !strings.HasPrefix(key, "allow") && mentions(key, "password", "secret", "token", "apikey") {
			return Target{}, "it holds a second credential"
		}
	}
	return v.settings.target(k)
}

// give points the command's variables at the stand-in.
func (v *variables) give(run *deliver.Run, k *Kind, host, port, password string) {
	for _, value := range v.passwords {
		run.Setenv(value.Name, password)
	}
	if v.user.Name != "" {
		run.Setenv(v.user.Name, UserAlias)
	}
	for _, value := range v.tls {
		switchOff(run, value)
	}
	if v.conn != nil {
		conn := v.conn.redirect(host, port, password)
		if k.Adjust != nil {
			k.Adjust(conn)
		}
		run.Setenv(v.url.Name, conn.text())
	}
	if v.host.Name == "" {
		return
	}
	if _, inHost := splitHost(v.settings["host"]); inHost != "" {
		host = net.JoinHostPort(host, port)
	}
	run.Setenv(v.host.Name, host)
	run.Setenv(cmp.Or(v.port.Name, v.prefix+"PORT"+v.suffix), port)
	if v.prefix == "MYSQL_" {
		run.Setenv("MYSQL_TCP_PORT", port) // what the mysql client reads
	}
}
