package varname

import (
	"slices"
	"strings"
)

// Redirects reports whether a variable changes where a program's connections
// go or whom they trust: a proxy, a base URL, a server's host or a TLS switch.
func Redirects(name string) bool {
	if Routes(name) {
		return true
	}
	switch strings.ToUpper(name) {
	case "PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE", "PGSERVICEFILE", "PGSYSCONFDIR", "PGSSLMODE", "PGSSLROOTCERT", "PGREQUIRESSL",
		"PGREQUIREAUTH", "PGCHANNELBINDING", "MYSQL_UNIX_PORT", "MYSQL_HOME", "CURL_HOME", "WGETRC", "RES_OPTIONS", "LOCALDOMAIN",
		"SPRING_APPLICATION_JSON", "SPRING_CONFIG_LOCATION", "DOTENV_CONFIG_PATH":
		return true
	case "HOST", "HOSTNAME", "PORT", "URL": // where the program itself listens
		return false
	}
	words := Words(name)
	if len(words) < 2 || describesTheSession(words) {
		return false
	}
	last, before := words[len(words)-1], words[len(words)-2]
	switch {
	case slices.Contains(addressWords, last), slices.Contains(words, "ENDPOINT"):
		return true
	case hasSuffixedAddress(words) && !Credential(name):
		return true
	case last == "DOMAIN" || last == "ORIGIN":
		return !hasAny(words, inboundWords)
	case last == "API":
		return !hasAny(words[:1], switchWords)
	case last == "BASE":
		return before != "KEY"
	case last == "ROOT":
		return before == "API" || before == "URL"
	case slices.Contains([]string{"PORT", "SOCKET", "NODE", "NODES", "SECURE", "ENCRYPT", "ENCRYPTION", "SCHEME"}, last):
		return hasAny(words, serverWords)
	case last == "PROXY":
		return before != "TRUST" && before != "BEHIND"
	}
	return hasAny(words, tlsWords)
}

// hasSuffixedAddress reports a name such as DB_HOST_TEST, but not SIGNED_URL_TTL.
func hasSuffixedAddress(words []string) bool {
	inner, last := words[1:len(words)-1], words[len(words)-1:]
	isAddress := hasAny(inner, []string{"URL", "URI", "DSN", "HOST", "HOSTNAME"}) ||
		hasAny(inner, []string{"PORT", "BASE", "SERVER", "SCHEME"}) && hasAny(words, serverWords)
	return isAddress && !hasAny(last, []string{"TTL", "TIMEOUT", "EXPIRY", "EXPIRES", "EXPIRATION", "SECONDS", "LENGTH", "VERSION"})
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// DatabaseURL reports a name whose value is usually a database's login.
func DatabaseURL(name string) bool {
	words := Words(name)
	return hasAny(words, []string{"URL", "URI", "DSN", "STRING"}) && (hasAny(words, databaseWords) || hasAny(words, []string{"DIRECT", "BROKER"}))
}

var (
	addressWords  = []string{"URL", "URLS", "URI", "BASEURL", "DSN", "HOST", "HOSTS", "HOSTNAME", "ADDR", "ADDRESS", "SERVER", "SERVERS", "BROKER", "BROKERS", "ENDPOINTS", "REGISTRY", "ISSUER", "AUTHORITY"}
	databaseWords = []string{"DB", "DATABASE", "PG", "POSTGRES", "POSTGRESQL", "MYSQL", "MARIADB", "REDIS", "MONGO", "MONGODB"}
	serverWords   = slices.Concat(databaseWords, []string{"ES", "ELASTIC", "ELASTICSEARCH", "OPENSEARCH", "SMTP", "MAIL", "API", "PROXY"})
	// inboundWords name whom a program serves, and switchWords what it turns on.
	inboundWords = []string{"COOKIE", "SESSION", "CORS", "CSRF", "ALLOW", "ALLOWED"}
	switchWords  = []string{"USE", "ENABLE", "DISABLE", "MOCK"}
	tlsWords     = []string{"TLS", "SSL", "SSLMODE", "INSECURE", "CACERT", "CAFILE"}
)

// describesTheSession reports the addresses that a desktop, terminal or agent
// sets for itself. They differ between sessions and carry no secret anywhere.
func describesTheSession(words []string) bool {
	return slices.Contains([]string{"DBUS", "AT", "DEBUGINFOD", "STARSHIP", "VSCODE", "CLAUDE", "CODEX", "SSH", "XDG", "WSL", "KITTY", "NVIM", "CONDA", "CMAKE"}, words[0])
}

// Routes reports whether a variable applies to a program's connections at
// large: a proxy, a list of CAs, or a runtime's own TLS switch.
func Routes(name string) bool {
	switch strings.ToUpper(name) {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "FTP_PROXY", "GRPC_PROXY", "NODE_USE_ENV_PROXY",
		"NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY", "HOSTALIASES",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "DENO_CERT",
		"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE",
		"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSLKEYLOGFILE",
		"NODE_TLS_REJECT_UNAUTHORIZED", "GIT_SSL_NO_VERIFY", "PYTHONHTTPSVERIFY", "NPM_CONFIG_STRICT_SSL":
		return true
	}
	return false
}
