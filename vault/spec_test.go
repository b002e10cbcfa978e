package vault_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
)

// The code below follows docs/format.md, and uses nothing of hush's.

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unbase64(text string) []byte { return sure(base64.RawStdEncoding.DecodeString(text)) }

// fieldsOf returns the parts of each field of this name.
func fieldsOf(row, name string) (found [][]string) {
	for word := range strings.SplitSeq(row, " ") {
		if text, ok := strings.CutPrefix(word, name+"="); ok {
			found = append(found, strings.Split(text, ","))
		}
	}
	return found
}

func verifies(publicKey, message, signature string) bool {
	half := strings.ToUpper(publicKey[strings.LastIndex(publicKey, "_")+1:])
	return ed25519.Verify(sure(base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(half)), []byte(message), unbase64(signature))
}

func derive(setKey []byte) (aead cipher.AEAD, id string) {
	derived := sure(hkdf.Key(sha256.New, setKey, nil, "hush/1 set key", 40))
	return sure(cipher.NewGCM(sure(aes.NewCipher(derived[:32])))), hex.EncodeToString(derived[32:])
}

// readByHand checks a file whose header follows parent's, and returns its values.
func readByHand(t *testing.T, keyFile, file, parent string) values {
	t.Helper()
	key := sure(age.ParseIdentities(strings.NewReader(keyFile)))[0].(*age.X25519Identity)
	signing := ed25519.NewKeyFromSeed(sure(hkdf.Key(sha256.New, []byte(key.String()), nil, "hush/1 signing key", 32)))
	public := "hush_" + key.Recipient().String() + "_" + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(signing[32:]))

	header, lines, _ := strings.Cut(file, "\n")
	setID := fieldsOf(header, "set")[0][0]
	signed, signature, _ := strings.Cut(header, " signature=")
	same(t, []bool{verifies(fieldsOf(header, "signer")[0][0], "hush/1 header\n"+signed, signature)}, true)
	appointed := fieldsOf(header, "appointed")[0]
	same(t, []bool{verifies(appointed[2], "hush/1 admin\n"+setID+" "+appointed[0]+" "+appointed[1], appointed[3])}, true)
	parentSigned, _, _ := strings.Cut(parent, " signature=")
	sum := sha256.Sum256([]byte(parentSigned))
	same(t, fieldsOf(header, "replaces")[0][:1], hex.EncodeToString(sum[:16]))

	members := fieldsOf(header, "member")
	me := members[slices.IndexFunc(members, func(member []string) bool { return member[2] == public })]
	aead, keyID := derive(sure(io.ReadAll(sure(age.Decrypt(bytes.NewReader(unbase64(me[3])), key)))))
	same(t, fieldsOf(header, "key")[0], keyID)
	open := func(label, sealed string) []byte {
		data := unbase64(sealed)
		return sure(aead.Open(nil, data[:12], data[12:], []byte("hush/1 "+setID+"\n"+label)))
	}
	retired := fieldsOf(header, "retired")[0]
	_, retiredID := derive(open("retired="+retired[0], retired[1]))
	same(t, fieldsOf(parent, "key")[0], retiredID)

	got := values{}
	for line := range strings.Lines(lines) {
		if strings.HasPrefix(line, "=======") {
			continue
		}
		label, sealed, _ := strings.Cut(strings.TrimSpace(line), " sealed=")
		value := open(label+" sealed=", sealed)
		if words := strings.Fields(label); words[1] == "secret" || words[1] == "plain" {
			got[words[0]] = string(value)
		}
	}
	return got
}

func TestFormatDocSufficesToReadAFrozenFile(t *testing.T) {
	t.Parallel()
	parent, _, _ := strings.Cut(vector(t, "v1/files/three-members.hush"), "\n")
	got := readByHand(t, vector(t, "v1/key.txt"), vector(t, "v1/files/re-keyed-by-a-new-admin.hush"), parent)
	same(t, []string{got["API_KEY"], got["PORT"]}, "FAKE-rotated", "4000")
}

func TestFormatDocSufficesToReadWhatIsWrittenToday(t *testing.T) {
	t.Parallel()
	m := library(t, values{"A": "FAKE-a"})
	ci, err := m.AddCI("ci", m.set())
	m.ok(err)
	m.ok(second(m.AddCI("leaver", m.set())))
	m.ok(m.MakeAdmin(m.set(), "leaver"))
	parent := m.line("@hush")
	m.expel("leaver")
	same(t, []string{readByHand(t, ci, m.file(), parent)["A"]}, "FAKE-a")
}
