package setfile

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Lengths of ids, in hex digits.
const (
	shortID = 16 // a version or a key, which only a holder of the key can use
	longID  = 32 // a set or a header, which anyone could try to match
)

// fields reads "name=text" fields in a fixed order, and keeps the first error.
type fields struct {
	rest string
	err  error
}

func (f *fields) word() (word string) {
	word, f.rest, _ = strings.Cut(f.rest, " ")
	return word
}

func (f *fields) has(name string) bool {
	return len(f.rest) > len(name) && f.rest[len(name)] == '=' && strings.HasPrefix(f.rest, name)
}

func (f *fields) check(name string, ok bool) {
	if !ok && f.err == nil {
		f.err = fmt.Errorf("the %s field is missing or damaged", name)
	}
}

func (f *fields) optional(name string) string {
	if !f.has(name) {
		return ""
	}
	text := f.word()[len(name)+1:]
	f.check(name, text != "")
	return text
}

func (f *fields) required(name string) string {
	text := f.optional(name)
	f.check(name, text != "")
	return text
}

func (f *fields) id(name string, length int) string {
	id := f.required(name)
	f.check(name, isID(id, length))
	return id
}

func (f *fields) ids(name string, length, limit int) []string {
	ids := f.list(name, limit)
	for _, id := range ids {
		f.check(name, isID(id, length))
	}
	return ids
}

func (f *fields) list(name string, limit int) []string {
	text := f.optional(name)
	if text == "" {
		return nil
	}
	items := strings.SplitN(text, ",", limit+1)
	f.check(name, len(items) <= limit)
	return items
}

// records reads a repeated field whose text has a fixed number of parts.
func (f *fields) records(name string, parts, limit int) (records [][]string) {
	for f.has(name) && f.err == nil {
		record := f.list(name, parts)
		f.check(name, len(record) == parts && len(records) < limit)
		if f.err == nil {
			records = append(records, record)
		}
	}
	return records
}

func (f *fields) unescape(name, escaped string, limit int) string {
	text, err := url.QueryUnescape(escaped)
	f.check(name, err == nil && len(text) <= limit)
	return text
}

func (f *fields) generation(name, digits string) int {
	number, err := strconv.Atoi(digits)
	f.check(name, err == nil && number >= 1 && number <= maxGeneration && digits == strconv.Itoa(number))
	return number
}

func (f *fields) end() error {
	f.check("last", f.rest == "")
	return f.err
}

// field returns " name=text", or nothing when text is empty.
func field(name string, parts ...string) string {
	if text := strings.Join(parts, ","); text != "" {
		return " " + name + "=" + text
	}
	return ""
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

func isID(text string, length int) bool {
	for _, digit := range []byte(text) {
		if (digit < '0' || digit > '9') && (digit < 'a' || digit > 'f') {
			return false
		}
	}
	return len(text) == length
}

func randomID(length int) string {
	id := make([]byte, length/2)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

var encoding = base64.RawStdEncoding.Strict()

func encode(data []byte) string { return encoding.EncodeToString(data) }

// decode appends to buffer. It returns nothing for damaged text, which then fails authentication.
func decode(buffer []byte, text string) []byte {
	data, err := encoding.AppendDecode(buffer, []byte(text))
	// The decoder skips carriage returns, which would give one value many spellings.
	if err != nil || strings.Contains(text, "\r") {
		return nil
	}
	return data
}

// newest returns the first limit distinct items.
func newest[T comparable](limit int, items []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] && len(kept) < limit {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
