package catalog

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"hush/vault/varname"
)

// Guessable reports whether a secret is so like ordinary text that masking it
// everywhere would damage the output and give it away: a word, a number under
// 6 digits, one repeated character, or a sample file's placeholder.
func Guessable(value string) bool {
	return len(value) < 16 && utf8.RuneCountInString(value) < 4 || len(value) < 6 && isNumber(value) ||
		repeatsOneCharacter(value) || isOrdinaryWord(value) || isSpokenWord(value) || isStockPassword(value) || isPlaceholder(value)
}

// minBits puts a value beyond hours of guessing at the speed of a search.
const minBits = 40

// Enumerable reports whether someone who may test guesses could try every value like this one.
func Enumerable(value string) bool {
	if guessable := Guessable(value); guessable || len(value) >= 32 {
		return guessable
	}
	size := utf8.RuneCountInString(value)
	if size < 8 || mayBeInDictionary(value) {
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

const (
	// longWord is the length from which letters are usually several words run together, unless they end as one word does.
	longWord    = 12
	longestWord = 18
)

// isOrdinaryWord accepts a short word whose every pair of letters is common in English.
func isOrdinaryWord(value string) bool {
	return len(value) < longWord && asWord(value, 0) != ""
}

// isSpokenWord also accepts a compound, which has a rare pair at its seam, and a
// long word. Random letters often have just one rare pair, but seldom make syllables.
func isSpokenWord(value string) bool {
	word := asWord(value, 1)
	return word != "" && (len(word) < longWord || hasEnding(word, derivations)) && syllables().MatchString(word)
}

// mayBeInDictionary is wider than isSpokenWord: a wrong yes only keeps a value out of searches.
func mayBeInDictionary(value string) bool {
	word := asWord(value, 1)
	return word != "" && (len(word) < longWord || hasEnding(word, derivations) || hasEnding(word, commonEndings))
}

// asWord returns value in lower case if it is written as a word, WORD or Word, with at most so many rare pairs of letters.
func asWord(value string, rare int) string {
	if value == "" || len(value) > longestWord {
		return ""
	}
	word := strings.ToLower(value)
	if value[1:] != word[1:] && value != strings.ToUpper(value) || !strings.ContainsAny(word, "aeiouy") {
		return ""
	}
	for i := range len(word) {
		if word[i]-'a' >= 26 {
			return ""
		}
		if i > 0 && strings.IndexByte(followers[word[i-1]-'a'], word[i]) < 0 {
			rare--
		}
	}
	if rare < 0 {
		return ""
	}
	return word
}

// Derivations make long words. The common endings are those of many short words too, and so of passphrases.
const (
	derivations   = "tion sion ment ness ship ity ities able ible ally ator ance ence ical ional tive sive ous ize ized ism ture ogy"
	commonEndings = "ing ed er or al ly ive ant ent ncy ate ist ic ary ory ure est ful less ian ies sses phy"
)

func hasEnding(word, endings string) bool {
	for ending := range strings.FieldsSeq(endings) {
		if strings.HasSuffix(word, ending) || strings.HasSuffix(word, ending+"s") {
			return true
		}
	}
	return false
}

// syllables matches vowels between the consonants that can start and end an English syllable.
var syllables = sync.OnceValue(func() *regexp.Regexp {
	const (
		start  = `(s?[cpt]h?[lr]?|[bfg][lr]?|dr?|[dstg]w|s[chklmnq]|shr|w[hr]|[grk]h|[kg]n|ps|[hjklmnqrsvwz])`
		vowels = `([aeiouy]{1,2}|[eiu]ou|eau|[aeo]y[aeiou]|u[aei][aeiou])`
		end    = `([lrwn]?([bdfgklmnptvxz]|[cst]h?|tch|[cs]k|s[pt]|[cfpx]t|m[bpn]|ght?|ph|ss|ff)?s?)`
	)
	return regexp.MustCompile(`^` + start + `?` + vowels + `((` + end + start + `|x)` + vowels + `)*` + end + `$`)
})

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
