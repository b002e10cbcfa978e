package mask

import (
	"slices"
	"strings"
	"testing"
)

const (
	apiKey      = "sk_test_FAKE4eC39HqLyjWDarjtT1zdp7dc"
	databaseURL = "postgres://app:FAKEpw9%2Fx7Qz@db.internal.example.com:5432/orders_production?sslmode=require"
	pemBody     = "FAKEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\nMzEfYyjiWA4R4/M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvu\nNMoSfm76oq=="
	pemKey      = "-----BEGIN PRIVATE KEY-----\n" + pemBody + "\n-----END PRIVATE KEY-----\n"
	jwtHeader   = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9"
	blob        = `{"type":"service_account","project_id":"orders-production-42","client_email":"ci@orders-production.example.com",` +
		`"token_uri":"https://oauth2.example.com/token","nested":{"client_secret":"FAKE-c5"},"private_key":"-----BEGIN PRIVATE KEY-----\nFAKEblobAQEFAASCBKcwgg77\nQm9vbXkz\n-----END PRIVATE KEY-----\n"}`
)

var samples = []Secret{
	{Name: "KEY", Value: apiKey},
	{Name: "DB", Value: databaseURL},
	{Name: "PEM", Value: pemKey},
	{Name: "BLOB", Value: blob},
	{Name: "PIN", Value: "4711"},
	{Name: "MID", Value: "nFAKE-pw42"},
	{Name: "M", Value: "mFAKE-pw9"},
	{Name: "HOOK", Value: "https://hooks.example.com/services/T0001/B0002/FAKExoxb8Zq1LmN4pR7sT0uV"},
	{Name: "ADO", Value: "Server=sql.internal.example.com;User Id=app;Password=FAKE!ado77;"},
	{Name: "STOCK", Value: "postgres://postgres:postgres@stock.example.com/app"},
	{Name: "JWT", Value: jwtHeader + ".eyJzdWIiOiJGQUtFIn0.FAKEsigSflKxwRJSMeKKF2QT4fwp"},
	{Name: "EMPTY", Value: ""},
}

func mask(m *Matcher, text string) string {
	masked, _ := m.Mask([]byte(text))
	return string(masked)
}

func TestWholeValueBecomesOneMarker(t *testing.T) {
	m := New(samples)
	for _, s := range samples[:len(samples)-1] {
		value := strings.TrimSpace(s.Value)
		masked, names := m.Mask([]byte("a " + value + " b " + value + "\n" + value))
		if want := "a " + Marker(s.Name) + " b " + Marker(s.Name) + "\n" + Marker(s.Name); string(masked) != want {
			t.Errorf("got %q, want %q", masked, want)
		}
		if !slices.Equal(names, []string{s.Name}) {
			t.Errorf("names of %s: %v", s.Name, names)
		}
	}
}

func TestMask(t *testing.T) {
	m := New(samples)
	lines := strings.Split(pemBody, "\n")
	for _, c := range []struct{ name, in, want string }{
		{"cut short", apiKey[:20] + "...", "[redacted:KEY]..."},
		{"middle", "<" + apiKey[9:25] + ">", "<[redacted:KEY]>"},
		{"adjacent", apiKey + apiKey, "[redacted:KEY][redacted:KEY]"},
		{"highlighted", "\x1b[01;31m\x1b[Ksk_\x1b[m\x1b[K" + apiKey[3:] + "\n", "\x1b[01;31m\x1b[K[redacted:KEY]\x1b[m\n"},
		{"in a title", "\x1b]0;" + apiKey + "\a", "\x1b]0;[redacted:KEY]\a"},
		{"folded and indented", apiKey[:10] + "\r\n    " + apiKey[10:] + "\n", "[redacted:KEY]\n"},
		{"indented with tabs", apiKey[:10] + "\n\t\t" + apiKey[10:], "[redacted:KEY]"},
		{"after a backslash", `HOST\nFAKE-pw42`, `HOST\[redacted:MID]`},
		{"after half a colour code", "\x1b[" + apiKey + " \x1b[3mFAKE-pw9", "\x1b[[redacted:KEY] \x1b[3[redacted:M]"},
		{"after a percent sign", "9%4711.", "9%[redacted:PIN]."},
		{"word", "pin=4711, \x1b[1m4711\x1b[0m x\\n4711", "pin=[redacted:PIN], \x1b[1m[redacted:PIN]\x1b[0m x\\n[redacted:PIN]"},
		{"short in base64", "NDcxMQ== NDcxMQo=", "[redacted:PIN] [redacted:PIN]"},
		{"password", "FAKEpw9/x7Qz or FAKEpw9%2Fx7Qz", "[redacted:DB] or [redacted:DB]"},
		{"password at another host", "postgres://app:FAKEpw9%2Fx7Qz@replica/x", "postgres://app:[redacted:DB]@replica/x"},
		{"stock password in place", "pg://postgres:postgres@other", "pg://[redacted:STOCK]other"},
		{"key by line", "1: -----BEGIN PRIVATE KEY-----\n2: " + lines[1] + "\n3: " + lines[2], "1: -----BEGIN PRIVATE KEY-----\n2: [redacted:PEM]\n3: [redacted:PEM]"},
		{"key on a terminal", strings.ReplaceAll(pemKey, "\n", "\r\n"), "[redacted:PEM]\r\n"},
		{"fields of a blob", "FAKE-c5 FAKEblobAQEFAASCBKcwgg77 Qm9vbXkz", "[redacted:BLOB] [redacted:BLOB] [redacted:BLOB]"},
		{"webhook token", "FAKExoxb8Zq1LmN4pR7sT0uV", "[redacted:HOOK]"},
		{"connection string", "bad password FAKE!ado77", "bad password [redacted:ADO]"},
	} {
		if got := mask(m, c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPassphraseFoldedAtASpace(t *testing.T) {
	m := New([]Secret{{Name: "PHRASE", Value: "FAKE horse of glue"}})
	for _, folded := range []string{"FAKE\nhorse of glue", "FAKE horse\r\n    of glue", "FAKE horse of\nglue"} {
		if got := mask(m, "a "+folded+" b"); got != "a [redacted:PHRASE] b" {
			t.Errorf("%q became %q", folded, got)
		}
	}
}

func TestAPasswordThatAURLParserSplits(t *testing.T) {
	m := New([]Secret{{Name: "DB", Value: "postgres://app:FAKEp%40ss/w0rd+x9@db/shop"}})
	got := mask(m, "netloc='app:FAKEp%40ss', path='/w0rd+x9@db/shop'")
	if want := "netloc='app:[redacted:DB]', path='/[redacted:DB]@db/shop'"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrdinaryOutputIsUnchanged(t *testing.T) {
	m := New(samples)
	for _, text := range []string{
		"", "sk_test_ keys start with sk_test_", "sk_test_OTHERkeyOfTheSameProvider", apiKey[:15],
		"connecting to db.internal.example.com:5432/orders_production?sslmode=require as app",
		"postgres://app:***@db.internal.example.com:5432/orders_production", "postgres is ready",
		"-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n",
		`{"type":"service_account","project_id":"orders-production-42"} ci@orders-production.example.com https://oauth2.example.com/token`,
		"POST https://hooks.example.com/services/", "Server=sql.internal.example.com;User Id=app", jwtHeader + ".other",
		"147110 x4711 4711x", "4\n7\n1\n1\n", "100% \\ & &amp \x1b[ \x00\xff \\u12",
	} {
		if got := mask(m, text); got != text {
			t.Errorf("got %q, want %q", got, text)
		}
	}
}

func TestValuesThatShareText(t *testing.T) {
	m := New([]Secret{
		{Name: "A", Value: "FAKE-shared-prefix-0001"}, {Name: "B", Value: "FAKE-shared-prefix-0002"}, {Name: "LONGER", Value: "FAKE-shared-prefix-0001-and-more"},
		{Name: "COPY", Value: "FAKE-shared-prefix-0001"}, {Name: "NEXT", Value: "prefix-0002-FAKE-overlapping"}, {Name: "INNER", Value: "shared-pre"},
	})
	for in, want := range map[string]string{
		"FAKE-shared-prefix-0001":                  "[redacted:A]",
		"FAKE-shared-prefix-0002":                  "[redacted:B]",
		"FAKE-shared-prefix-0001-and-more":         "[redacted:LONGER]",
		"FAKE-shared-prefix-0002-FAKE-overlapping": "[redacted:B][redacted:NEXT]",
		"unshared-pre":                             "un[redacted:INNER]",
	} {
		if got := mask(m, in); got != want {
			t.Errorf("%s: got %q, want %q", in, got, want)
		}
	}
}
