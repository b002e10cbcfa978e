package catalog

import (
	"slices"
	"strings"

	"hush/vault/varname"
)

// IsWithheld reports what another tool prints in place of a value that it will
// not show, such as [SENSITIVE], *** or sk_live_••••1234.
func IsWithheld(name, value string) bool {
	if len(value) > 256 || strings.Contains(value, "\n") {
		return false
	}
	word := strings.ToLower(strings.Trim(value, "[]<>()*_ "))
	marked := len(word) < len(value) || value == strings.ToUpper(value) && varname.Credential(name)
	return marked && meansWithheld(word) || strings.HasPrefix(value, "[REDACTED") && strings.HasSuffix(value, "]") ||
		len(value) >= 3 && strings.Trim(value, "*") == "" || strings.Contains(value, "****") && !strings.Contains(value, " ") ||
		strings.Contains(value, "•••") || strings.Contains(value, "●●●") || strings.Contains(value, "∗∗∗")
}

func meansWithheld(word string) bool {
	return slices.Contains([]string{
		"sensitive", "sensitive value", "redacted", "masked", "hidden", "encrypted", "filtered", "withheld", "concealed", "concealed by 1password", "removed", "secure",
	}, word)
}

// IsBlank reports a value that must not take a stored secret's place: an empty one,
// an example's, a shortened one, or what another tool would turn into the real one.
func IsBlank(value string) bool {
	value = strings.TrimSpace(value)
	lower := strings.ToLower(value)
	wrapped := func(opener, closer string) bool {
		return strings.HasPrefix(lower, opener) && strings.HasSuffix(lower, closer)
	}
	isVariable := strings.HasPrefix(value, "$") && value == strings.ToUpper(value) && isWords(value[1:], "_", true)
	switch {
	case strings.Trim(lower, "x.-_") == "", isPlaceholder(value), isShortened(value), meansWithheld(lower):
		return true
	case isVariable, IsReference(value), wrapped("$(", ")"), wrapped("${", "}"), wrapped("{{", "}}"), wrapped("<", ">") && len(lower) < 64:
		return true
	case wrapped("[", "]") && len(value) > 2 && isWords(value[1:len(value)-1], " -_", false), hasBlankPassword(value):
		return true
	}
	return slices.Contains([]string{"todo", "tbd", "fixme", "null", "none", "nil", "undefined", "data+omitted", "hidden_due_to_security_reasons"}, lower) ||
		wrapped("your-", "") || wrapped("your_", "") || wrapped("", "-here") || wrapped("", "_here") ||
		wrapped("", "...") || wrapped("", "xxxxxx") || wrapped("", "-xxx") || wrapped("", "_xxx") || wrapped("", "xxxx") && len(lower) < 16
}

// hasBlankPassword accepts a template such as postgres://app:[YOUR-PASSWORD]@host, which url.Parse would refuse.
func hasBlankPassword(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	_, password, _ := strings.Cut(rest[:max(strings.LastIndexByte(rest, '@'), 0)], ":")
	return password != "" && !strings.Contains(password, "://") && IsBlank(password)
}

// isShortened accepts a key as a dashboard shows it: sk-...abcd, sk_live_***.
func isShortened(value string) bool {
	return slices.ContainsFunc([]string{"...", "…", "***", "···"}, func(gap string) bool {
		start, end, found := strings.Cut(value, gap)
		return found && len(start) <= 20 && len(strings.TrimLeft(end, gap)) <= 4
	})
}
