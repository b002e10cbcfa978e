package database

import (
	"net"
	"net/url"
	"slices"
	"strings"
)

type syntax int

const (
	urlSyntax       syntax = iota // postgres://user:password@host:5432/shop?key=value
	goSyntax                      // user:password@tcp(host:3306)/shop?key=value
	keywordSyntax                 // host=db user=app password='a b'
	semicolonSyntax               // Host=db;Username=app;Password=x
)

// ConnString is a connection string in any of the syntaxes that drivers read.
// What is not changed keeps its stored spelling.
type ConnString struct {
	// Scheme is as stored, such as "jdbc:postgresql" or "mysql+pymysql". It may be empty.
	Scheme string

	syntax syntax
	// A URL's parts, still escaped. path has its slash.
	user, password, address, path string
	params                        []param
	// unclear is true where a password's own characters may have been taken for separators.
	unclear bool
}

// param is one key and its value, decoded, and the two as they were written.
type param struct{ key, value, raw string }

// parseConnString returns nil for text that is no connection string.
func parseConnString(text string) *ConnString {
	text = strings.TrimSpace(text)
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL || strings.ContainsAny(scheme, "=@ ") {
		scheme, rest, isURL = "", text, false
	}
	switch {
	case strings.Contains(rest, "@tcp(") || strings.Contains(rest, "@unix("):
		return parseGoDSN(scheme, rest)
	case isURL:
		return parseURL(scheme, rest)
	case strings.Count(text, "=") >= 3:
		return parsePairs(text)
	}
	return nil
}

func parseURL(scheme, rest string) *ConnString {
	c := &ConnString{Scheme: scheme, address: rest}
	tail := ""
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		c.address, tail = rest[:end], rest[end:]
	}
	at := strings.LastIndexByte(c.address, '@')
	if at >= 0 {
		c.user, c.password, _ = strings.Cut(c.address[:at], ":")
		c.address = c.address[at+1:]
	}
	c.parseTail(tail)
	c.unclear = strings.Contains(tail, "#") || strings.Contains(c.path, "@") || at >= 0 && strings.Contains(tail, "@") ||
		strings.Contains(c.address, ":") && slices.ContainsFunc(c.params, param.mayEndLogin)
	return c
}

// mayEndLogin reports an @ that may be the one before the host, where the ? was a password's own.
func (p param) mayEndLogin() bool {
	key := canonical(p.key)
	return strings.Contains(p.raw, "@") && key != "user" && key != "password"
}

func parseGoDSN(scheme, rest string) *ConnString {
	c := &ConnString{Scheme: scheme, syntax: goSyntax}
	at := max(strings.LastIndex(rest, "@tcp("), strings.LastIndex(rest, "@unix("))
	c.user, c.password, _ = strings.Cut(rest[:at], ":")
	_, rest, _ = strings.Cut(rest[at:], "(")
	c.address, rest, _ = strings.Cut(rest, ")")
	c.parseTail(rest)
	return c
}

func (c *ConnString) parseTail(tail string) {
	var query string
	c.path, query, _ = strings.Cut(tail, "?")
	for raw := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(raw, "="); key != "" {
			c.params = append(c.params, param{unescape(key), unescape(value), raw})
		}
	}
}

// parsePairs reads libpq's keywords, or the semicolons of ADO.NET and PDO.
func parsePairs(text string) *ConnString {
	c := &ConnString{syntax: keywordSyntax}
	separators := " \t\r\n"
	if first := strings.IndexByte(text, '='); strings.HasSuffix(strings.TrimSpace(firstValue(text[first+1:])), ";") {
		c.syntax, separators = semicolonSyntax, ";"
	}
	if scheme, rest, found := strings.Cut(text, ":"); found && !strings.Contains(scheme, "=") {
		c.Scheme, text = scheme, rest
	}
	for {
		text = strings.TrimLeft(text, separators+" ")
		if text == "" {
			return c
		}
		key, rest, found := strings.Cut(text, "=")
		if !found || strings.ContainsAny(strings.TrimSpace(key), separators) {
			return nil
		}
		value, rest := c.cutValue(strings.TrimLeft(rest, " "), separators)
		c.params = append(c.params, param{strings.TrimSpace(key), value, text[:len(text)-len(rest)]})
		text = rest
	}
}

// firstValue returns the first value in text, with the semicolon that ends it, if one does.
func firstValue(text string) string {
	value, _, _ := strings.Cut(text, "=")
	return value[:strings.LastIndexByte(value, ';')+1]
}

func (c *ConnString) cutValue(text, separators string) (value, rest string) {
	var decoded []byte
	quoted := strings.HasPrefix(text, "'") || c.syntax == semicolonSyntax && strings.HasPrefix(text, `"`)
	i := 0
	if quoted {
		separators, i = text[:1], 1
	}
	for ; i < len(text); i++ {
		ends := strings.IndexByte(separators, text[i]) >= 0
		escapes := c.syntax == keywordSyntax && text[i] == '\\' ||
			c.syntax == semicolonSyntax && quoted && ends && strings.HasPrefix(text[i+1:], separators)
		switch {
		case escapes && i+1 < len(text):
			i++
		case ends && quoted:
			return string(decoded), text[i+1:]
		case ends:
			return strings.TrimSpace(string(decoded)), text[i:]
		}
		decoded = append(decoded, text[i])
	}
	c.unclear = c.unclear || quoted
	return string(decoded), ""
}

// unescape leaves a stray % as it is, as most drivers do.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// settings returns all that the string says. As in libpq, a parameter wins over a URL's own part.
func (c *ConnString) settings() settings {
	host, port := splitHost(unescape(c.address))
	all := settings{"user": c.user, "password": c.password, "host": host, "port": port, "database": unescape(strings.TrimPrefix(c.path, "/"))}
	if c.syntax == urlSyntax || c.Scheme != "" {
		all["user"], all["password"] = unescape(c.user), unescape(c.password)
	}
	for _, p := range c.params {
		all[canonical(p.key)] = p.value
	}
	return all
}

// Set adds a parameter, whose value needs no escape, if the syntax is libpq's or a URL.
func (c *ConnString) Set(key, value string) {
	if c.syntax != semicolonSyntax {
		c.params = append(c.params, param{key, value, key + "=" + value})
	}
}

// redirect returns the string with another address and password, and no TLS settings.
func (c ConnString) redirect(host, port, password string) *ConnString {
	stored := c.params
	c.params = nil
	if c.password != "" {
		c.password = password
	}
	for _, p := range stored {
		switch key := canonical(p.key); {
		case key == "password":
			p.raw = p.key + "=" + password
		case key == "host":
			p.raw = p.key + "=" + host
		case key == "port":
			p.raw = p.key + "=" + port
		case tlsSetting(key) || mentions(key, "ssl", "tls"):
			continue
		}
		c.params = append(c.params, p)
	}
	c.address = net.JoinHostPort(host, port)
	hasPort := slices.ContainsFunc(stored, func(p param) bool { return canonical(p.key) == "port" })
	if c.syntax >= keywordSyntax && !hasPort {
		c.params = append(c.params, param{"port", port, "port=" + port})
	}
	return &c
}

func (c *ConnString) text() string {
	var params []string
	for _, p := range c.params {
		params = append(params, p.raw)
	}
	scheme, login, address, query := c.Scheme, c.user, c.address, ""
	switch {
	case scheme != "" && c.syntax >= keywordSyntax:
		scheme += ":"
	case scheme != "":
		scheme += "://"
	}
	switch c.syntax {
	case keywordSyntax:
		return scheme + strings.Join(params, " ")
	case semicolonSyntax:
		return scheme + strings.Join(params, ";")
	case goSyntax:
		address = "tcp(" + address + ")"
	}
	if c.password != "" {
		login += ":" + c.password
	}
	if login != "" {
		login += "@"
	}
	if len(params) > 0 {
		query = "?" + strings.Join(params, "&")
	}
	return scheme + login + address + c.path + query
}
