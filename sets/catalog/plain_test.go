package catalog

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// The lines in testdata are model-labelled.
func TestIsPlain(t *testing.T) {
	for file, want := range map[string]bool{"plain.txt": true, "secret.txt": false} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); IsPlain(name, value) != want {
				t.Errorf("%s: %s=%s", file, name, value)
			}
		}
	}
}

const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func randomText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestRandomTokensAreSecretUnderAnyName(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, alphabet := range []string{alphanumeric, alphanumeric + "+/", alphanumeric + "-_", "0123456789abcdef", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"} {
		for range 1000 {
			token := randomText(random, alphabet, 24+random.IntN(40))
			for _, line := range []string{"THING=", "APP_NAME=", "API_HOST=", "API_URL=https://example.com/", "API_URL=https://example.com/?name="} {
				if name, start, _ := strings.Cut(line, "="); IsPlain(name, start+token) {
					t.Errorf("plain: %s%s", line, token)
				}
			}
		}
	}
}

func TestWhatCanBeGuessed(t *testing.T) {
	for _, c := range []struct {
		values                []string
		guessable, enumerable bool
	}{
		{[]string{"app", "Sunshine", "SESSION", "postgres", "47110", "0000000000000000", "0x0000000000000000", "AAAAAAAAAAA=", "your-api-key", "CHANGE_ME", "sk-xxxxxxxxxxxx"}, true, true},
		{[]string{"471108", "471108154711", "hunter2", "qzkxwvbn", "fa4e0a1b"}, false, true},
		{[]string{"correcthorse", "FAKEpw9x", "fa4e0a1b2c", "4711081547110"}, false, false},
	} {
		for _, value := range c.values {
			if Guessable(value) != c.guessable || Enumerable(value) != c.enumerable {
				t.Errorf("%s: guessable %v, enumerable %v", value, Guessable(value), Enumerable(value))
			}
		}
	}
}
