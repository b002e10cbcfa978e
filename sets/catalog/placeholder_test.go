package catalog

import "testing"

func TestWhatMustNotReplaceASecret(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {
			"", "<your key>", "changeme", "TODO", "undefined", "Encrypted", "[secure]", "[REDACTED:api-key]", "sk-xxxx",
			"sk-...abcd", "sk_live_***", "ab***cd", "…", "$API_KEY", "{{ api_key }}", "op://vault/item/field",
			"postgres://app:[YOUR-PASSWORD]@db.test/shop", "redis://:xxxxx@db.test", "mysql://app:${DB_PASS}@db.test", "[NOT SET]", "DATA+OMITTED", "None",
		},
		false: {"FAKE-pw...with-more-after", "$FAKEpw9x", "$2b$10$FAKEfake", "hunter2", "FAKE*pw*9x", "postgres", "postgres://app:FAKE-pw9@db.test", "redis://app:@db.test", `["FAKE"]`},
	} {
		for _, value := range values {
			if got := IsWithheld("API_KEY", value) || IsBlank(value); got != want {
				t.Errorf("%q: got %v", value, got)
			}
		}
	}
}
