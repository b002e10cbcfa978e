package catalog

import (
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"hush/vault/hosts"
	"hush/vault/varname"
)

// isPlainAddress accepts a host, or a URL with no credential in it. The
// address of a webhook is itself the credential, unless it is local.
func isPlainAddress(text string, hook bool) bool {
	if !strings.Contains(text, "://") && !strings.HasPrefix(text, "file:") {
		return !hook && (isHost(text) || isShort(text) || isPath(text) || isWords(text, "-_.", true) || isWords(text, ".:", false) && text[0] <= '9')
	}
	parsed, err := url.Parse(strings.Replace(strings.TrimPrefix(text, "jdbc:"), "://*.", "://", 1))
	if err != nil || parsed.Hostname() != "" && !isHostName(parsed.Hostname()) {
		return false
	}
	local := isLocal(parsed.Hostname())
	if !local && (hook || strings.Contains(strings.ToLower(parsed.Host+parsed.Path), "hook")) {
		return false
	}
	return isPlainUser(parsed, local) && isPlainPath(parsed.Opaque+parsed.Path) && isPlainQuery(parsed.RawQuery) && isShort(parsed.Fragment)
}

func isPlainUser(address *url.URL, local bool) bool {
	if address.User == nil {
		return true
	}
	// Over HTTP and Redis a lone user name is usually a token.
	password, _ := address.User.Password()
	if password == "" && startsWithAny(address.Scheme, "http", "ws", "redis", "nats") {
		return false
	}
	return isWords(address.User.Username(), "-_.", true) && (password == "" || local && isStockPassword(password))
}

// isPlainPath allows /oauth/token, but not /token/abc or /my-token-abc.
func isPlainPath(path string) bool {
	labelled := false
	for segment := range strings.SplitSeq(path, "/") {
		if labelled && segment != "" || len(segment) > maxSegment || PublicPrefix(segment) != "" || !isWords(segment, "-_.~", true) {
			return false
		}
		words := varname.Words(segment)
		labelled = hasAny(words, "KEY", "APIKEY", "TOKEN", "SECRET", "INVITE", "SHARE")
		if labelled && (len(words) > 2 || strings.ContainsAny(segment, digits)) {
			return false
		}
	}
	return true
}

func isPlainQuery(query string) bool {
	fields, err := url.ParseQuery(query)
	for name, values := range fields {
		// A name such as k or t may well be a token's.
		harmless := slices.Contains([]string{"v", "w", "db", "authSource", "authMechanism"}, name) ||
			len(name) > 2 && isWords(name, "-_.", true) && !hasCredentialWord(name)
		if !harmless || !all(values, isShort) {
			return false
		}
	}
	return err == nil
}

// isHost accepts an IP address or a dotted name, with or without a port.
func isHost(text string) bool {
	if host, port, err := net.SplitHostPort(text); err == nil && isNumber(port) {
		text = host
	}
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	last := text[strings.LastIndexByte(text, '.')+1:]
	return isHostName(text) && text == strings.ToLower(text) && isWords(last, "-_", last == text)
}

// IsDomain accepts a host's name of three labels or more, under a common top-level domain.
func IsDomain(text string) bool {
	return slices.Contains([]string{".com", ".net", ".org", ".io", ".co", ".dev"}, path.Ext(text)) && strings.Count(text, ".") > 1 && isHost(text)
}

func isHostName(text string) bool {
	_, err := hosts.Clean([]string{text})
	return err == nil && text != "" && !strings.ContainsAny(text, " ,/")
}

// isLocal accepts this machine, and a container beside it.
func isLocal(host string) bool {
	return hosts.Loopback(host) || !strings.ContainsAny(host, ".:") || host == "0.0.0.0" || host == "host.docker.internal" ||
		strings.HasSuffix(host, ".localhost")
}
