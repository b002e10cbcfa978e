package mask

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hush/sets/catalog"
)

func TestCredentialsInACompoundValue(t *testing.T) {
	for value, want := range map[string]string{
		"redis://:FAKEpw1@cache:6379/0":                                                              "FAKEpw1",
		"mysql://app:FAKE#p/w@rd@db/orders_production_2024":                                          "FAKE#p/w@rd",
		"postgres://app:FAKE?pw@db/app?user=a@b":                                                     "FAKE?pw",
		"mongodb://app:FAKE%40pw@a:1,b:2/app?authSource=admin":                                       "FAKE%40pw|FAKE@pw",
		"postgres://app:app@db/app":                                                                  "app",
		"amqp://a:FAKEpw1@one,amqp://b:FAKEpw2@two":                                                  "FAKEpw1|FAKEpw2",
		"https://FAKE0123456789abcde@o1.ingest.example.com/42":                                       "FAKE0123456789abcde",
		"jdbc:postgresql://db/app?user=app&password=FAKEpw1":                                         "FAKEpw1",
		"jdbc:sqlserver://db:1433;user=sa;password=FAKE@pw1":                                         "FAKE@pw1",
		"https://example.com/@team/feed?sig=FAKEsig":                                                 "FAKEsig",
		"https://example.com/hooks/fake-lower-case-words":                                            "hooks/fake-lower-case-words",
		"https://example.com/":                                                                       "",
		"host=db user=app password='FAKEpw1'":                                                        "FAKEpw1",
		"AccountName=store;AccountKey=FAKEa2V5==;Endpoint=a.b":                                       "FAKEa2V5==",
		"Server=db;Password=FAKE;x;User Id=app":                                                      "FAKE;x",
		"Driver={ODBC Driver 18};Pwd={FAKE;a=b};Encrypt=yes":                                         "FAKE;a=b",
		"shop:FAKEb8G4@tcp(db1.c9ak1ciq32.example.com:3306)/shop?tls=true":                           "FAKEb8G4",
		"jdbc:oracle:thin:shop/FAKEsBMg@db:1521/x":                                                   "FAKEsBMg",
		"cache:6380,password=FAKE@n4B,ssl=True":                                                      "FAKE@n4B",
		"admin:FAKEjjaa":                                                                             "FAKEjjaa",
		"me@example.com:FAKEjjaa":                                                                    "FAKEjjaa",
		"-Xmx1g -Ddb.password=FAKEADmk -server":                                                      "FAKEADmk",
		"--user app --password FAKEADmk orders":                                                      "FAKEADmk",
		"api-key=FAKEaRWY,x=1":                                                                       "FAKEaRWY",
		"Bearer FAKE.aRWY":                                                                           "FAKE.aRWY",
		"Basic dXNlcjpGQUtFcHcx":                                                                     "dXNlcjpGQUtFcHcx|FAKEpw1",
		"db:\n  host: db.example.com\n  password: FAKE z9 # note\n":                                  "FAKE z9",
		"db:\n  password: |\n    FAKEz9\n  user: app":                                                "FAKEz9",
		"[default]\nregion = eu-west-1\naws_secret_access_key = FAKE/z9":                             "FAKE/z9",
		"machine example.com\nlogin app\npassword FAKEz9":                                            "FAKEz9",
		"<server><id>main</id><password>FAKEz9</password></server>":                                  "FAKEz9",
		`{"auths":{"registry.example.com":{"auth":"FAKEYXBw"}}}`:                                     "FAKEYXBw",
		`{"user":"app","pin":90210,"x":"a FAKE phrase of words"}`:                                    "90210|a FAKE phrase of words",
		"<user><password>#!?</password></user>":                                                      "#!?",
		`{"pw": "correcthorse"}`:                                                                     "correcthorse",
		`["FAKEkey0a01","FAKEkey0a02"]`:                                                              "FAKEkey0a01|FAKEkey0a02",
		`{"db":"postgres://app:FAKEpw1@db/app"}`:                                                     "FAKEpw1",
		`-----BEGIN KEY-----\nFAKEbody\nmore\n-----END KEY-----\n`:                                   "FAKEbody\nmore",
		"sessionid=FAKEq8Zr2LmE7; connect.sid=FAKEw4Tn6Yb1; csrftoken=FAKEc5; clientid=FAKEH3sJ9pWc": "FAKEq8Zr2LmE7|FAKEw4Tn6Yb1|FAKEc5",
		"db.example.com:5432:shop:app:FAKEpw1\n# replica\n*:*:*:reader:FAKEpw2":                      "FAKEpw1|FAKEpw2",
		"proxy.example.com:8080:app:FAKEpw1":                                                         "FAKEpw1",
		"{host: db.example.com, password: FAKEpw1}":                                                  "FAKEpw1",
		"{db: {user: app, password: 'FAKEpw1}'}}":                                                    "FAKEpw1}",
		"amqp://a:FAKEpw1@one//;amqp://b:FAKEpw2@two//":                                              "FAKEpw1|FAKEpw2",
		"-h db.example.com -u app -pFAKEp shop":                                                      "FAKEp",
		"-h cache.example.com -p 6380 -a FAKEpw1 --tls":                                              "FAKEpw1",
		"machine example.com login app password FAKEz9":                                              "FAKEz9",
		`{"kty":"EC","x":"FAKEq8Zr2LmE7","x5c":["FAKEH3sJ9pWc"],"d":"FAKEw4Tn6Yb1"}`:                 "FAKEw4Tn6Yb1",
		"-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n-----BEGIN KEY-----\nFAKEbody\n-----END KEY-----": "FAKEbody",
		"v1:1000:FAKEq8Zr2LmE7:FAKEpw1": "FAKEq8Zr2LmE7|FAKEpw1",
		// These have no public part.
		`CORP\app:FAKEpw1`:          `CORP\app:FAKEpw1|FAKEpw1`,
		"shopadmin%FAKEpw9x":        "shopadmin%FAKEpw9x|FAKEpw9x",
		"FAKE=random;text=here":     "FAKE=random;text=here|FAKE=random|text=here",
		"FAKEHHYndtb2,FAKEvBn3cHy6": "FAKEHHYndtb2,FAKEvBn3cHy6|FAKEHHYndtb2|FAKEvBn3cHy6",
		"7012345678:FAKEHHYndtb2":   "7012345678:FAKEHHYndtb2|FAKEHHYndtb2",
		"<pin-1>, <pin-2>...":       "<pin-1>, <pin-2>...",
		"my secret garden path":     "my secret garden path",
		"aB3:FAKE9Kd2@Q7pL!z$":      "aB3:FAKE9Kd2@Q7pL!z$|FAKE9Kd2|FAKE9Kd2@Q7pL!z$",
	} {
		var got []string
		for _, c := range split(nil, strings.TrimSpace(value), false) {
			if c.rule == inPieces && !c.binary && !slices.Contains(got, c.text) {
				got = append(got, c.text)
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func TestARandomPasswordHasNoPublicPart(t *testing.T) {
	rng := rand.New(rand.NewPCG(27, 28))
	for range rounds(20000) {
		password := randomText(rng, alphanumeric+punctuation[1:], pieceSize+rng.IntN(40))
		masked := password
		for _, c := range split(nil, password, false) {
			if c.rule == inPieces {
				masked = strings.Replace(masked, c.text[c.from:], "\n", 1)
			}
		}
		for rest := range strings.Lines(masked) {
			if len(rest) > pieceSize {
				t.Errorf("%q of %q is taken as public", rest, password)
			}
		}
	}
}

// Each size of anchor takes a pass over all output.
func TestRandomKeysNeedNoShortAnchor(t *testing.T) {
	secrets := []Secret{{Name: "LIKE_A_LOGIN", Value: "njo/FAKE3ujpmNpQIJIJnqBfa3KkW3R6hg2GpH/wYucU="}, {Name: "FEW_LETTERS", Value: "fa4e2122232425262728292a2b2c2d2e61626364"}}
	for _, table := range New(secrets).full().tables[tableFor(4):] {
		if len(table.entries) > 0 {
			t.Errorf("there are anchors of %d letters", table.size)
		}
	}
}

func TestAnyJumbleOfSyntaxIsMaskedWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(29, 30))
	pieces := []string{
		"password", "Bearer ", "--token", "user", "a", "Xq7", "https://", "://", "jdbc:oracle:thin:", "eyJ", "-----BEGIN ", "-----END ", "-----", "LS0tLS1CRUdJTi", "é", "…",
		"=", ":", ": ", "@", "/", "?", "#", "&", ";", ",", " ", "\n", `"`, "'", "{", "}", "[", "]", "<", ">", "|", ".", `\`, "%", "FAKEq7mW2xKp", ".example.com",
	}
	for range rounds(5000) {
		var value string
		for range 1 + rng.IntN(12) {
			value += pieces[rng.IntN(len(pieces))]
		}
		value = strings.TrimSpace(value)
		m := New([]Secret{{Name: "KEY", Value: value}, {Name: "KEY", Value: value, Whole: true}})
		m.full()
		if masked := mask(m, "( "+value+" )"); !catalog.Guessable(value) && !strings.Contains(masked, "[redacted:KEY]") {
			t.Errorf("%q became %q", value, masked)
		}
	}
}

func TestAKeyInHexIsNoLogin(t *testing.T) {
	if key := split(nil, "fa:43:0A:1B:2C:3D:4E:5F", false)[0]; key.rule != inPieces {
		t.Error("its start is taken as a host and a port")
	}
}
