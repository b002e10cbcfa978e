package mask

import (
	"slices"
	"testing"
)

func TestCredentials(t *testing.T) {
	for value, want := range map[string][]string{
		"redis://:FAKEpw1@cache:6379/0":                            {"FAKEpw1"},
		"mysql://app:FAKE#p/w@rd@db/orders_production_2024":        {"FAKE#p/w@rd"},
		"postgres://app:FAKE?pw@db/app?user=a@b":                   {"FAKE?pw"},
		"mongodb://app:FAKE%40pw@a:1,b:2/app?authSource=admin":     {"FAKE%40pw", "FAKE@pw"},
		"postgres://app:app@db/app":                                {"app:app@"},
		"https://FAKE0123456789abcdef@o1.ingest.example.com/42":    {"FAKE0123456789abcdef"},
		"jdbc:postgresql://db/app?user=app&password=FAKEpw1":       {"FAKEpw1"},
		"https://example.com/@team/feed?sig=FAKEsig":               {"FAKEsig"},
		"https://example.com/hooks/fake-lower-case-words":          {"hooks/fake-lower-case-words"},
		"https://example.com/":                                     {"https://example.com/"},
		"host=db user=app password='FAKEpw1'":                      {"FAKEpw1"},
		"AccountName=store;AccountKey=FAKEa2V5==;Endpoint=a.b":     {"FAKEa2V5=="},
		"FAKE=random;text=here":                                    {"FAKE=random;text=here"},
		`{"auths":{"registry.example.com":{"auth":"FAKEYXBw"}}}`:   {"FAKEYXBw"},
		`{"user":"app","pin":90210,"x":"a FAKE phrase of words"}`:  {"90210", "a FAKE phrase of words"},
		`["FAKEkey0001","FAKEkey0002"]`:                            {"FAKEkey0001", "FAKEkey0002"},
		`{"db":"postgres://app:FAKEpw1@db/app"}`:                   {"FAKEpw1"},
		`{"a":1} FAKE`:                                             {`{"a":1} FAKE`},
		`-----BEGIN KEY-----\nFAKEbody\nmore\n-----END KEY-----\n`: {`FAKEbody\nmore`},
	} {
		if got := credentials(value); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}
