package identity

import (
	"fmt"
	"strings"
	"testing"
)

func generate(t *testing.T) *Identity {
	id, err := Generate()
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestParseTakesAKeyAsPeopleSaveIt(t *testing.T) {
	id := generate(t)
	for _, form := range []string{"%s", " %s \n", "\ufeff%s\r\n", "# created: today\r\n# public key: age1\r\n%s\r\n"} {
		if got, err := Parse(fmt.Sprintf(form, id.Secret())); err != nil || got.Public() != id.Public() {
			t.Errorf("%q: %v", form, err)
		}
	}
	for _, text := range []string{"", id.Secret()[:70], string(id.Public()), id.Secret() + "\n" + generate(t).Secret()} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), id.Secret()[16:40]) {
			t.Errorf("got %v", err)
		}
	}
	if got := fmt.Sprintf("%v %+v", id, id); got != "hush identity hush identity" {
		t.Error("the key is formatted")
	}
}

func TestParsePublic(t *testing.T) {
	id := generate(t)
	key := string(id.Public())
	if got, err := ParsePublic(" " + key + "\r\n"); err != nil || !id.Owns(got) || generate(t).Owns(got) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{"", key[:len(key)-1], key + "a", key[len(publicPrefix):], id.Public().Recipient(), strings.ToUpper(key), key[:90] + "\n" + key[90:], id.Secret()} {
		if _, err := ParsePublic(text); err == nil || strings.Contains(err.Error(), id.Secret()) {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func TestSignAndEncrypt(t *testing.T) {
	id, other, message := generate(t), generate(t), []byte("FAKE")
	signature := id.Sign("header", message)
	if !id.Public().Verify("header", message, signature) || id.Public().Verify("admin", message, signature) ||
		other.Public().Verify("header", message, signature) || PublicKey("hush_").Verify("header", message, signature) {
		t.Error("a signature holds for one key and one purpose")
	}
	sealed, err := id.Public().Encrypt(message)
	if err != nil {
		t.Fatal(err)
	}
	if plain, err := id.Decrypt(sealed); err != nil || string(plain) != "FAKE" {
		t.Errorf("got %q, %v", plain, err)
	}
	if _, err := other.Decrypt(sealed); err == nil {
		t.Error("another key opens it")
	}
}
