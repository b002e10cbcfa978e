package database

import (
	"cmp"
	"slices"
	"strings"
)

// names reports whether text, such as a scheme or a variable's name, names the kind.
func (k *Kind) names(text string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(k.Words, word) })
}

func (k *Kind) reads(conn *ConnString, name string) bool {
	switch {
	case conn.Scheme != "" && conn.Scheme != "ecto":
		return k.names(conn.Scheme)
	case conn.syntax == goSyntax:
		return k.names("mysql")
	}
	said := conn.settings()
	if conn.syntax == keywordSyntax {
		return k.names("postgres") && said["host"] != "" && said["user"] != "" && (said["database"] != "" || k.describes(said, name))
	}
	return k.describes(said, name)
}

// describes tells a group's kind by its driver, its name, its port or its host, in that order.
func (k *Kind) describes(s settings, name string) bool {
	host, port := splitHost(s["host"])
	port = cmp.Or(port, s["port"])
	named := cmp.Or(kindNamed(s["driver"]), kindNamed(name))
	if k.unstated && s["driver"] == "" && named == "" && mayBeSQL(name, port) {
		return true
	}
	if named == "" && port != "" {
		return k.anyPort || slices.Contains(k.Ports, port)
	}
	return k.names(cmp.Or(named, kindNamed(host)))
}

// mayBeSQL reports whether a name speaks of a database, and its port is not some server's usual one.
func mayBeSQL(name, port string) bool {
	usual := []string{"1433", "1521", "3306", "3307", "5432", "5433", "5984", "6379", "6380", "6432", "6543", "7687", "8123", "9000", "9042", "27017", "54322"}
	return slices.ContainsFunc(words(name), func(word string) bool { return word == "db" || word == "database" || word == "rds" }) && !slices.Contains(usual, port)
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
}

// kindNamed returns the last word of text that names a database of any kind, or a tool that stands before one.
func kindNamed(text string) string {
	for _, word := range slices.Backward(words(text)) {
		switch word {
		case "postgres", "postgresql", "postgis", "pgsql", "pg", "mysql", "mysqli", "mariadb", "redis", "valkey",
			"sqlite", "sqlsrv", "mssql", "sqlserver", "oracle", "mongo", "mongodb", "pgadmin", "commander", "exporter", "insight", "ui", "rest", "ssh":
			return word
		}
	}
	return ""
}
