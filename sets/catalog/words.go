package catalog

import (
	"slices"
	"strings"
	"unicode"

	"hush/vault/varname"
)

const (
	maxWord   = 20
	maxDigits = 10
)

// IsWordy reports whether text is only words and numbers between common
// separators, as prose, paths and names in code are.
func IsWordy(text string) bool { return isWords(text, " -_./:,@+=;&?()[]\t\r\n", true) }

// isWords reports whether text is only words, numbers and the like of v2 or
// 15m, between separators. With numbered, a word may end in digits: redis7.
func isWords(text, separators string, numbered bool) bool {
	for text != "" {
		end := 0
		for end < len(text) && (varname.IsWordByte(text[end]) && text[end] != '_' || strings.IndexByte(separators, text[end]) < 0) {
			end++
		}
		piece := text[:end]
		letters := strings.TrimRight(piece, digits)
		spoken := (letters == piece || numbered && len(piece)-len(letters) <= 4) && isWord(letters)
		if piece != "" && !spoken && !isNumber(piece) && !isAbbreviation(piece) {
			return false
		}
		text = text[min(end+1, len(text)):]
	}
	return true
}

const digits = "0123456789"

func isNumber(text string) bool {
	return text != "" && len(text) <= maxDigits && strings.Trim(text, digits) == ""
}

// isAbbreviation accepts a few letters in one case beside a number: 4o, 512MB, utf8, HS256, k8s.
func isAbbreviation(text string) bool {
	if len(text) > 6 {
		return text == "utf8mb4" || text == "ed25519"
	}
	letters := strings.Trim(text, digits)
	return len(letters) <= 3 && strings.Trim(strings.ToLower(letters), digits+"abcdefghijklmnopqrstuvwxyz") == ""
}

// isWord accepts what could be spoken: word, WORD, Word and TwoWords.
func isWord(text string) bool {
	if text == "" || len(text) > maxWord {
		return false
	}
	mixed := strings.ContainsFunc(text, unicode.IsLower)
	consonants, sinceCapital := 0, 2
	for _, r := range text {
		consonants++
		if r > unicode.MaxASCII || strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			consonants = 0
		}
		if !unicode.In(r, unicode.Letter, unicode.Mark) || consonants > 5 || mixed && unicode.IsUpper(r) && sinceCapital < 2 {
			return false
		}
		sinceCapital++
		if unicode.IsUpper(r) {
			sinceCapital = 1
		}
	}
	return !mixed || !strings.ContainsFunc(text[1:], unicode.IsUpper) || len(varname.Words(text)) <= 3
}

func all(items []string, ok func(string) bool) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !ok(item) })
}
