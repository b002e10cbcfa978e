package database

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"hush/runner/deliver"
	"hush/vault/secret"
)

// Reasons for no stand-in that others tell apart.
const (
	NoHost        = "no host is stored with it"
	NeedsEncoding = "its password has characters that need percent-encoding"
)

// settings are what the stored values say of a database, by canonical key.
type settings map[string]string

// canonical gives one spelling to a parameter, or to a variable's name without its prefix.
func canonical(key string) string {
	key = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
	switch key {
	case "pass", "passwd", "pwd":
		return "password"
	case "username", "userid", "uid":
		return "user"
	case "hostname", "server", "addr", "address", "endpoint", "datasource":
		return "host"
	case "tcpport":
		return "port"
	case "dbname", "db", "databasename":
		return "database"
	case "unixsocket", "socketpath":
		return "socket"
	case "uri", "dsn", "jdbcurl", "connectionstring":
		return "url"
	case "connection", "dialect", "adapter", "client", "engine", "type", "vendor":
		return "driver"
	}
	return key
}

// first returns the first of these settings that is not empty.
func (s settings) first(keys ...string) string {
	for _, key := range keys {
		if s[key] != "" {
			return s[key]
		}
	}
	return ""
}

// Target is the stored server and login.
type Target struct {
	Host, Port     string
	User, Database string
	Password       secret.Value
	TLS            TLS
	// Driver is the scheme or driver that the stored values name, in lower case.
	Driver string

	settings settings
}

// Setting returns a stored parameter by its key, in lower case and without separators.
func (t Target) Setting(key string) string { return t.settings[key] }

// Address returns the server's host and port.
func (t Target) Address() string { return net.JoinHostPort(t.Host, t.Port) }

// place takes no database for the whole server.
func (t Target) place(database string) deliver.Place {
	server := cmp.Or(t.User, "default") + "@" + t.Address()
	if database == "" {
		return deliver.Place{Address: server, Server: server}
	}
	return deliver.Place{Address: server + "/" + database, Server: server}
}

// splitHost takes the port out of "host:port", and the brackets off an IPv6 address.
func splitHost(address string) (host, port string) {
	if host, port, err := net.SplitHostPort(address); err == nil && !strings.Contains(port, ",") {
		return host, port
	}
	return strings.Trim(address, "[]"), ""
}

func (s settings) target(kind *Kind) (_ Target, unfit string) {
	host, port := splitHost(s["host"])
	t := Target{
		Host: strings.ToLower(host), Port: cmp.Or(port, s["port"], kind.Ports[0]),
		User: s["user"], Database: s.first("database", "name"), Password: secret.New(s["password"]),
		Driver: strings.ToLower(s["driver"]), settings: s,
	}
	number, err := strconv.ParseUint(t.Port, 10, 16)
	switch {
	case s["password"] == "" || s["password"] == "null": // Laravel's word for none
		return t, "it has no password to hide"
	case s["socket"] != "" || strings.HasPrefix(s["host"], "/") || strings.Contains(t.Driver, "socket") || strings.Contains(t.Driver, "unix"):
		return t, "its server is reached through a Unix socket"
	case strings.Contains(s["host"], ",") || s["hostaddr"] != "" || mentions(t.Driver, "sentinel", "cluster", "replication", "loadbalance", "srv") || strings.HasPrefix(t.Host, "clustercfg."):
		return t, "it names several servers"
	case host == "":
		return t, NoHost
	case t.User == "" && !kind.Anonymous:
		return t, "no user is stored with it"
	case t.Port == "":
		return t, "neither a port nor a driver, such as DB_CONNECTION=postgres, is stored with it"
	case err != nil || number == 0 || !validHost(t.Host) || !printable(t.User) || !printable(t.Database) || strings.Contains(s["password"], "\x00"):
		return t, "its address cannot be read"
	}
	t.Port = strconv.FormatUint(number, 10)
	t.TLS, unfit = s.tls(kind)
	return t, unfit
}

func validHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || len(host) <= 253 && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// printable reports whether a user's or database's name can be shown on a card as it is.
func printable(name string) bool {
	return len(name) <= 128 && !strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) || r == '\ufffd' })
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
