package catalog

import (
	"slices"
	"strings"

	"hush/vault/varname"
)

// IsWithheld reports what another tool prints in place of a value that it will
// not show, such as [SENSITIVE], *** or sk_live_••••1234.
func IsWithheld(name, value string) bool {
	word := strings.ToLower(strings.Trim(value, "[]<>()*_ "))
	marked := len(word) < len(value) || value == strings.ToUpper(value) && varname.Credential(name)
	words := []string{"sensitive", "sensitive value", "redacted", "masked", "hidden", "encrypted", "filtered", "withheld", "concealed", "concealed by 1password", "removed"}
	if marked && slices.Contains(words, word) {
		return true
	}
	if len(value) > 256 || strings.Contains(value, "\n") {
		return false
	}
	return len(value) >= 3 && strings.Trim(value, "*") == "" || strings.Contains(value, "•••") || strings.Contains(value, "●●●") ||
		strings.Contains(value, "****") && !strings.Contains(value, " ")
}

// IsBlank reports a value that must not take a stored secret's place: an empty
// one, an example's, or a command that would print the real one.
func IsBlank(value string) bool {
	lower := strings.ToLower(strings.TrimSpace(value))
	wrapped := func(opener, closer string) bool {
		return strings.HasPrefix(lower, opener) && strings.HasSuffix(lower, closer)
	}
	return strings.Trim(lower, "x.-_") == "" || wrapped("<", ">") && len(lower) < 64 || wrapped("$(", ")") || wrapped("${", "}") ||
		wrapped("your-", "") || wrapped("your_", "") || wrapped("", "-here") || wrapped("", "_here") || wrapped("", "...") || wrapped("", "xxxxxx")
}
