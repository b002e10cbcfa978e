package catalog

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"net/url"
	"slices"
	"strings"

	"hush/vault/varname"
)

// IsPublicKey reports whether a value is only public keys or certificates, as they are or in base64.
func IsPublicKey(value string) bool {
	value = strings.TrimSpace(value)
	if strings.HasPrefix(value, "LS0tLS1CRUdJTi") {
		decoded, err := base64.StdEncoding.DecodeString(value)
		return err == nil && IsPublicKey(string(decoded))
	}
	if strings.HasPrefix(value, "age1") && len(value) >= 62 && value == strings.ToLower(value) && !strings.ContainsFunc(value, isSymbol) ||
		startsWithAny(value, "ssh-ed25519 AAAA", "ssh-rsa AAAA", "ecdsa-sha2-nistp") {
		return !strings.Contains(value, "\n")
	}
	if !strings.HasPrefix(value, "-----BEGIN ") || strings.Contains(value, "PRIVATE") {
		return false
	}
	for rest := []byte(strings.ReplaceAll(value, `\n`, "\n")); len(rest) > 0; rest = bytes.TrimSpace(rest) {
		var block *pem.Block
		if !bytes.HasPrefix(rest, []byte("-----BEGIN ")) {
			return false
		}
		block, rest = pem.Decode(rest)
		if block == nil || block.Type != "CERTIFICATE" && !strings.HasSuffix(block.Type, "PUBLIC KEY") {
			return false
		}
	}
	return true
}

// isForBrowser reports whether a framework puts the variable into the code that it sends to every visitor.
// PUBLIC_API_TOKEN may as well be the token of a public API.
func isForBrowser(name string) bool {
	return withoutBundlerPrefix(name) != name && (!strings.HasPrefix(name, "PUBLIC_") || !varname.Password(name))
}

// Exposed reports whether a variable is sent to every visitor's browser, though its value is private.
func Exposed(name, value string) bool {
	if !isForBrowser(name) || value == "" || IsKeyword(value) || isPublishable(value) || IsPublicKey(value) {
		return false
	}
	if parts := strings.Split(value, "."); len(parts) == 3 && strings.HasPrefix(value, "eyJ") {
		// Of Supabase's keys, the anonymous one is meant for browsers.
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		if bytes.Contains(claims, []byte(`"role"`)) {
			return !bytes.Contains(claims, []byte(`"anon"`))
		}
	}
	words := varname.Words(name)
	_, variable, known := lookup(name)
	address, err := url.Parse(value)
	if err == nil && address.User != nil {
		_, hasPassword := address.User.Password()
		return hasPassword
	}
	// Google's keys for maps and Firebase start like its private ones.
	return PublicPrefix(value) != "" && !strings.HasPrefix(value, "AIza") || strings.Contains(value, "PRIVATE KEY") || strings.Contains(value, "hooks.") ||
		varname.Credential(name) && (known && !variable.setting && !slices.Contains(words, "ANON") ||
			hasAny(words, "SECRET", "PASSWORD", "PASS", "PRIVATE", "ADMIN", "MASTER", "ROLE"))
}

func isPublishable(value string) bool {
	return startsWithAny(value, "pk_test_", "pk_live_", "sb_publishable_") && !strings.ContainsAny(value, " ,\n")
}
