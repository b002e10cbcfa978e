package mask

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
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
	{Name: "PIN", Value: "471108"},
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
		{"elided twice", apiKey[:20] + "..." + apiKey[24:31] + "...", "[redacted:KEY]...[redacted:KEY]..."},
		{"middle", "<" + apiKey[9:25] + ">", "<[redacted:KEY]>"},
		{"adjacent", apiKey + apiKey, "[redacted:KEY][redacted:KEY]"},
		{"highlighted", "\x1b[01;31m\x1b[Ksk_\x1b[m\x1b[K" + apiKey[3:] + "\n", "\x1b[01;31m\x1b[K[redacted:KEY]\x1b[m\n"},
		{"in a title", "\x1b]0;" + apiKey + "\a", "\x1b]0;[redacted:KEY]\a"},
		{"folded and indented", apiKey[:10] + "\r\n    " + apiKey[10:] + "\n", "[redacted:KEY]\n"},
		{"indented with tabs", apiKey[:10] + "\n\t\t" + apiKey[10:], "[redacted:KEY]"},
		{"after a backslash", `HOST\nFAKE-pw42`, `HOST\[redacted:MID]`},
		{"after half a colour code", "\x1b[" + apiKey + " \x1b[3mFAKE-pw9", "\x1b[[redacted:KEY] \x1b[3[redacted:M]"},
		{"after a percent sign", "9%471108.", "9%[redacted:PIN]."},
		{"word", "pin=471108, \x1b[1m471108\x1b[0m x\\n471108", "pin=[redacted:PIN], \x1b[1m[redacted:PIN]\x1b[0m x\\n[redacted:PIN]"},
		{"short in base64", "NDcxMTA4 NDcxMTA4Cg==", "[redacted:PIN] [redacted:PIN]Cg=="},
		{"password", "FAKEpw9/x7Qz or FAKEpw9%2Fx7Qz", "[redacted:DB] or [redacted:DB]"},
		{"password at another host", "postgres://app:FAKEpw9%2Fx7Qz@replica/x", "postgres://app:[redacted:DB]@replica/x"},
		{"stock password in place", "pg://postgres:postgres@other", "pg://postgres:[redacted:STOCK]@other"},
		{"key by line", "1: -----BEGIN PRIVATE KEY-----\n2: " + lines[1] + "\n3: " + lines[2], "1: -----BEGIN PRIVATE KEY-----\n2: [redacted:PEM]\n3: [redacted:PEM]"},
		{"key on a terminal", strings.ReplaceAll(pemKey, "\n", "\r\n"), "[redacted:PEM]\r\n"},
		{"fields of a blob", "FAKE-c5 FAKEblobAQEFAASCBKcwgg77 or Qm9vbXkz", "[redacted:BLOB] [redacted:BLOB] or [redacted:BLOB]"},
		{"webhook token", "FAKExoxb8Zq1LmN4pR7sT0uV", "[redacted:HOOK]"},
		{"connection string", "bad password FAKE!ado77", "bad password [redacted:ADO]"},
	} {
		if got := mask(m, c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWordsBesideACutValueAreNotItsOtherEnd(t *testing.T) {
	m := New([]Secret{{Name: "KEY", Value: "tFAKE7mW2xKp9LqARsB8cZ5nHe"}})
	for text, want := range map[string]string{
		"tFAKE7mW2xKp9L... is the value": "[redacted:KEY]... is the value",
		"the key: ...9LqARsB8cZ5nHe":     "the key: ...[redacted:KEY]",
		"tFAKE7m[11 chars]B8cZ5nHe":      "[redacted:KEY][11 ch[redacted:KEY]",
		"tFAKE7mW2xKp9L...He is it":      "[redacted:KEY]...[redacted:KEY] is it",
	} {
		if got := mask(m, text); got != want {
			t.Errorf("got %q, want %q", got, want)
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

func TestAnotherCaseOfAnotherScript(t *testing.T) {
	const value = "пароль-фейк-2031-Секрет"
	m := New([]Secret{{Name: "KEY", Value: value}})
	for _, text := range []string{strings.ToUpper(value), strings.ToLower(value)} {
		if got := mask(m, "<"+text+">"); got != "<[redacted:KEY]>" {
			t.Errorf("%s became %q", text, got)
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
		"14711080 x471108 471108x", "4\n7\n1\n1\n0\n8\n", "47 11 08", "100% \\ & &amp \x1b[ \x00\xff \\u12",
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

func TestTheMarkerNamesTheVeryValue(t *testing.T) {
	m := New([]Secret{{Name: "URL", Value: "postgres://app:FAKEpw9x7Qz1@db/app"}, {Name: "PASSWORD", Value: "FAKEpw9x7Qz1"}})
	if got := mask(m, "FAKEpw9x7Qz1 postgres://app:FAKEpw9x7Qz1@db/app"); got != "[redacted:PASSWORD] [redacted:URL]" {
		t.Errorf("got %q", got)
	}
}

func TestGuessableSecretsAreMaskedOnlyAsCredentials(t *testing.T) {
	for _, value := range []string{"app", "sunshine", "4711", "0000000000000000", "shop_dev1", "your-api-key"} {
		m := New([]Secret{{Name: "DB_LOGIN", Value: value}, {Name: "DB_NAME", Value: "shop_dev1", Plain: true}})
		for _, text := range []string{
			"DB_LOGIN=%s", "password: %s\n", `{"apiKey":"%s"}`, `{\"token\": \"%s\"}`, "mysql://root:%s@db", "%s", "a\n  %s\r\nb", "--password %s x", "\x1b[1mpwd\x1b[0m = %s;",
			"password=b'%s'", "password=SecretStr('%s')", `DB_LOGIN: Some(Secret("%s"))`, "('DB_LOGIN', '%s')", "| DB_LOGIN | %s |", "│ DB_LOGIN │ %s │", "DB_LOGIN\t%s", "Set DB_LOGIN=%s.",
		} {
			if got := mask(m, fmt.Sprintf(text, value)); got != fmt.Sprintf(text, "[redacted:DB_LOGIN]") {
				t.Errorf("%s is in %q", value, got)
			}
		}
		for _, text := range []string{
			"src/%s/page.tsx", "the %s is up", "name: %s\n", "key=%s", "token = %s.get()", "password=%s1", "%s %[1]s\n", "no password %s",
			`token = getenv("%s")`, `token = Env.get("%s")`, `["password", "%s"]`, "| password | %s |", "without DB_LOGIN, %s stops", "DB_LOGIN %s",
		} {
			if text = fmt.Sprintf(text, value); mask(m, text) != text {
				t.Errorf("%q became %q", text, mask(m, text))
			}
		}
	}
}

func TestWordsNeedTheirPunctuation(t *testing.T) {
	m := New([]Secret{{Name: "JWT", Value: "development-secret-key-1"}, {Name: "ID", Value: "20240115"},
		{Name: "RULE", Value: "---"}, {Name: "APP", Value: "SomeRandomString"}, {Name: "HOST", Value: "fa4e0a1b2c3d4.apps.example.com"},
		{Name: "ONE", Value: "00000000000000000000000000000001"}})
	const text = "---\nthe Random part\nString a random string, other.apps.example.com, Starting development server, developmentSecretKey, 2024-01-15, 0000000000000000000000"
	if got := mask(m, text+" development-secret"); got != text+" [redacted:JWT]" {
		t.Errorf("got %q", got)
	}
}

func TestWhatAValueDecodesTo(t *testing.T) {
	key := []byte("\xf0\x01FAKE\x9f\xee\xdd\xccbinary\xbb\xaa\xfe\xabkey\xe0\xe1\xe3")
	secrets := []Secret{{Name: "DOC", Value: base64.StdEncoding.EncodeToString([]byte(blob))}, {Name: "HEX", Value: hex.EncodeToString(key)}}
	for text, want := range map[string]string{
		blob: "DOC", "FAKEblobAQEFAASCBKcwgg77\nQm9vbXkz": "DOC", string(key): "HEX", base64.StdEncoding.EncodeToString(key): "HEX", fmt.Sprintf("%+q", key): "HEX",
	} {
		if _, names := New(secrets).Mask([]byte(text)); !slices.Equal(names, []string{want}) || find(t, NewFinder(secrets), strings.NewReader(text)) != want+":1" {
			t.Errorf("%q: masked %v", text, names)
		}
	}
}

func TestPublicKeysAreNotMasked(t *testing.T) {
	_, edwards, _ := ed25519.GenerateKey(nil)
	curve, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	factors, _ := rsa.GenerateKey(rand.Reader, 1024)
	for _, key := range []crypto.Signer{edwards, curve, factors} {
		openSSH, _ := ssh.MarshalPrivateKey(key, "me@example.com")
		pkcs8, _ := x509.MarshalPKCS8PrivateKey(key)
		pkix, _ := x509.MarshalPKIXPublicKey(key.Public())
		sshKey, _ := ssh.NewPublicKey(key.Public())
		public := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: pkix})) + string(ssh.MarshalAuthorizedKey(sshKey)) + hex.EncodeToString(pkix)
		for _, block := range []*pem.Block{openSSH, {Type: "PRIVATE KEY", Bytes: pkcs8}} {
			private := string(pem.EncodeToMemory(block))
			m := New([]Secret{{Name: "KEY", Value: private}, {Name: "PUB", Value: string(ssh.MarshalAuthorizedKey(sshKey))}})
			if got := mask(m, public); got != public {
				t.Errorf("%T, %s: %s", key, block.Type, got)
			}
			for line := range strings.Lines(private) {
				if got := mask(m, "> "+line); len(line) > minToken && line[0] != '-' && got != "> [redacted:KEY]\n" {
					t.Errorf("%T, %s: a line became %q", key, block.Type, got)
				}
			}
			if _, names := m.Mask([]byte(hex.EncodeToString(block.Bytes))); len(names) == 0 {
				t.Errorf("%T, %s: not masked in hex", key, block.Type)
			}
		}
	}
}

func TestAListingOfAKeyThatIsNotHeldShowsNothingPrivate(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	openSSH, _ := ssh.MarshalPrivateKey(key, "me@example.com")
	private := string(pem.EncodeToMemory(openSSH))
	var listing strings.Builder
	for i, line := range strings.Split(private, "\n")[:6] { // without its end, so not the whole key
		fmt.Fprintf(&listing, "id_ed25519:%d:%s\n", i+1, line)
	}
	finder := NewFinder([]Secret{{Name: "KEY", Value: private}})
	masked, body := finder.Mask(listing.String()), strings.Join(strings.Split(private, "\n")[1:], "")
	seed := bytes.Index(openSSH.Bytes, key.Seed()) * 4 / 3
	for at := seed; at+pieceSize <= seed+42; at++ {
		if strings.Contains(masked, body[at:at+pieceSize+1]) {
			t.Fatalf("the private part shows in:\n%s", masked)
		}
	}
	if !strings.Contains(masked, ":2:"+body[:64]) {
		t.Errorf("a line that anyone could guess was masked:\n%s", masked)
	}
	var lines []int
	_ = finder.Find(strings.NewReader("\n"+private), func(_ string, line int) { lines = append(lines, line) })
	if !slices.Equal(lines, []int{2}) {
		t.Errorf("the whole key was found on lines %v", lines)
	}
}

func TestADocumentKeepsItsKeywords(t *testing.T) {
	const config = "apiVersion: v1\nclusters:\n- cluster:\n    server: https://k8s.example.com:6443\n  name: production-cluster\n" +
		"current-context: production-cluster-admin\nkind: Config\nusers:\n- name: production-admin\n  user:\n    token: %s\n"
	m := New([]Secret{{Name: "KUBECONFIG", Value: fmt.Sprintf(config, "FAKEq7mW2xKp9LtV4c")}})
	if other := fmt.Sprintf(config, "other"); mask(m, other+"FAKEq7mW2xKp") != other+"[redacted:KUBECONFIG]" {
		t.Errorf("got %q", mask(m, other+"FAKEq7mW2xKp"))
	}
}

func TestASecretThatIsNotHeldCannotBeGuessed(t *testing.T) {
	secrets := Whole([]Secret{
		{Name: "KEY", Value: apiKey}, {Name: "PIN", Value: "47110815"}, {Name: "WORD", Value: "sunshine"}, {Name: "URL", Value: "redis://:471108@cache.example.com"},
	})
	m := New(append(secrets, Secret{Name: "HELD", Value: "FAKEq7mW2xKp9LtV4c"}))
	guesses := apiKey[:len(apiKey)-1] + " " + apiKey[1:] + " " + strings.ToUpper(apiKey) + " pin=47110815 password=sunshine redis://:471108@cache.example.com "
	if got := mask(m, guesses+apiKey+" FAKEq7mW2xKp"); got != guesses+"[redacted:KEY] [redacted:HELD]" {
		t.Errorf("got %q", got)
	}
	if names := NewFinder(secrets).Names(); !slices.Equal(names, []string{"KEY"}) {
		t.Errorf("a finder looks for %v", names)
	}
}

func TestInherited(t *testing.T) {
	var names []string
	for _, secret := range Inherited([]string{
		"OTHER_API_KEY=FAKEq7mW2xKp9LtV4c", "THING=ghp_FAKEq7mW2xKp9LtV4c", "DATABASE_URL=postgres://app:FAKEpw@db/app",
		"PWD=/home/me/a1b2c3d4e5", "SSH_AUTH_SOCK=/tmp/ssh-XXq7mW2x/agent.12", "XDG_SESSION_ID=c2", "TERM_SESSION_ID=w0t0p0:FA4E-0000", "LS_COLORS=rs=0:di=01;34",
		"GIT_ASKPASS=/opt/a1b2c3d4/askpass.sh", "GIT_CONFIG_KEY_0=credential.helper", "GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D", "DESKTOP_SESSION=ubuntu-wayland",
	}) {
		names = append(names, secret.Name)
	}
	if want := []string{"OTHER_API_KEY", "THING", "DATABASE_URL"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}
