// Package varname decides what a variable's name means, for import, masking,
// grants and pulled changes alike.
package varname

import "strings"

// MaxLength is the longest name, in bytes.
const MaxLength = 256

// Valid reports whether name can name a secret: letters, digits and "_", and
// after the first character also "." and "-".
func Valid(name string) bool {
	return name != "" && len(name) <= MaxLength && Length(name) == len(name)
}

// Assigned returns the name that a line of a .env file sets, or "". Its value need not be well formed.
func Assigned(line string) string {
	name, _, assigns := strings.Cut(strings.TrimPrefix(strings.TrimLeft(line, " \t\ufeff"), "export "), "=")
	name = strings.TrimSpace(name)
	if !assigns || !Valid(name) {
		return ""
	}
	return name
}

// Length returns the length of the name that text starts with.
func Length(text string) int {
	for i := range len(text) {
		if c := text[i]; !IsWordByte(c) && (i == 0 || c != '.' && c != '-') {
			return i
		}
	}
	return len(text)
}

// IsWordByte reports whether c is a letter, a digit or "_".
func IsWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Steers reports whether a variable loads code or redirects connections.
func Steers(name string) bool { return LoadsCode(name) || Redirects(name) }
