package catalog

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"hush/vault/varname"
)

// Guessable reports whether a secret is so like ordinary text that masking it
// everywhere would damage the output and give it away: a word, a number under
// 6 digits, one repeated character, or a sample file's placeholder.
func Guessable(value string) bool {
	return len(value) < 16 && utf8.RuneCountInString(value) < 4 || len(value) < 6 && isNumber(value) ||
		repeatsOneCharacter(value) || isOrdinaryWord(value) || isStockPassword(value) || isPlaceholder(value)
}

// minBits puts a value beyond hours of guessing at the speed of a search.
const minBits = 40

// Enumerable reports whether someone who may test guesses could try every value like this one.
func Enumerable(value string) bool {
	if guessable := Guessable(value); guessable || len(value) >= 32 {
		return guessable
	}
	size := utf8.RuneCountInString(value)
	if size < 8 {
		return true
	}
	alphabet := 10
	if strings.Trim(strings.ToLower(value), digits+"abcdef") == "" && strings.Trim(value, digits) != "" {
		alphabet = 16
	} else if strings.Trim(value, digits) != "" {
		alphabet = 0
		for _, class := range [...]struct {
			has  func(rune) bool
			size int
		}{{unicode.IsLower, 26}, {unicode.IsUpper, 26}, {unicode.IsDigit, 10}, {isSymbol, 32}} {
			if strings.ContainsFunc(value, class.has) {
				alphabet += class.size
			}
		}
	}
	return float64(size)*math.Log2(float64(alphabet)) < minBits
}

func isSymbol(r rune) bool { return r > unicode.MaxASCII || !isAlphanumeric(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// repeatsOneCharacter ignores the dashes of a UUID, the padding of base64 and the 0x of hex.
func repeatsOneCharacter(value string) bool {
	value = strings.TrimPrefix(value, "0x")
	first, _ := utf8.DecodeRuneInString(value)
	return !strings.ContainsFunc(value, func(r rune) bool { return r != first && r != '-' && r != '=' })
}

// followers lists, for each letter, those that commonly follow it in English.
var followers = [26]string{
	"bcdfghijklmnprstuvwxyz", "abeijlmorstuy", "acehiklorstuy", "adegilmorsuvy", "abcdefghijklmnopqrstuvwxyz", "aefilorstuy",
	"aeghilmnorsuy", "aeilmnortuy", "abcdefgklmnopqrstvxz", "aeou", "aeilnosy", "abcdefgiklmopstuvy", "abefimnopsuy",
	"acdefghijklmnostuvy", "abcdefgijklmnoprstuvwxy", "aehiloprstuy", "u", "abcdefgiklmnoprstuvwy", "acehiklmnopqstuwy",
	"abcefhilmnoprstuwy", "abcdefgilmnoprstx", "aeio", "aehilnors", "aceipt", "abceilmnoprstw", "aeioz",
}

// isOrdinaryWord accepts what is spelled like one English word. Twelve letters
// or more are usually several words run together.
func isOrdinaryWord(value string) bool {
	if len(value) >= 12 {
		return false
	}
	word := strings.ToLower(value)
	if word == "" || value[1:] != word[1:] && value != strings.ToUpper(value) || !strings.ContainsAny(word, "aeiouy") {
		return false
	}
	for i := range len(word) {
		if word[i]-'a' >= 26 || i > 0 && strings.IndexByte(followers[word[i-1]-'a'], word[i]) < 0 {
			return false
		}
	}
	return true
}

// ReadsAsWords reports whether a value is a number, or mostly spelled like
// English, so that its letters could well occur in ordinary text.
func ReadsAsWords(value string) bool {
	value = value[:min(len(value), 128)]
	if strings.Trim(value, digits+"-. ") == "" {
		return true
	}
	if value == strings.ToUpper(value) {
		value = strings.ToLower(value)
	}
	common, rare := 0, 0
	for i := 1; i < len(value); i++ {
		first := value[i-1] | 0x20
		if first-'a' >= 26 || value[i]-'a' >= 26 {
			continue
		}
		if strings.IndexByte(followers[first-'a'], value[i]) >= 0 {
			common++
		} else {
			rare++
		}
	}
	return 2*common >= len(value)-1 && rare*7 <= common
}

// isStockPassword accepts the defaults of local servers.
func isStockPassword(value string) bool {
	switch value {
	case "postgres", "postgresql", "mysql", "mariadb", "mongo", "mongodb", "redis", "rabbitmq", "elastic", "minio", "minioadmin", "neo4j",
		"root", "admin", "administrator", "guest", "user", "password", "pass", "secret", "test", "testing", "dev", "development", "local", "docker",
		"changeme", "changethis", "example":
		return true
	}
	return false
}

// isPlaceholder accepts the likes of your-api-key, CHANGE_ME, <token> and sk-xxxxxxxx.
func isPlaceholder(value string) bool {
	if len(value) > 128 {
		return false
	}
	if strings.Count(value, "x")+strings.Count(value, "X") >= len(value)*2/3 {
		return true
	}
	if strings.ContainsAny(strings.TrimRight(value, digits), digits) || !isWords(value, " -_.,<>", true) {
		return false
	}
	words := varname.Words(value)
	return value[0] == '<' || hasAny(words, "YOUR", "CHANGEME", "CHANGETHIS", "REPLACEME", "PLACEHOLDER") && (len(words) < 4 || hasCredentialWord(value)) ||
		hasAny(words, "CHANGE", "REPLACE") && hasAny(words, "ME", "THIS", "WITH")
}

// DescribesSecret reports whether a value is a name for a secret, such as
// github-client-secret. Pieces of it are all over the code that reads the secret.
func DescribesSecret(value string) bool {
	return len(value) <= 64 && !strings.ContainsAny(value, digits) && isWords(value, "-_", false) &&
		hasAny(varname.Words(value), "SECRET", "KEY", "TOKEN", "PASSWORD", "ID")
}
