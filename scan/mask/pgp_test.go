package mask

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pgpPacket(tag byte, body ...[]byte) []byte {
	all := slices.Concat(body...)
	return append([]byte{0x81 | tag<<2, byte(len(all) >> 8), byte(len(all))}, all...)
}

func pgpArmour(kind string, packets ...[]byte) string {
	body := interleave(base64.StdEncoding.EncodeToString(slices.Concat(packets...)), 64, "\n")
	return "-----BEGIN PGP " + kind + " KEY BLOCK-----\nComment: fake\n\n" + body + "\n=FAKE\n-----END PGP " + kind + " KEY BLOCK-----\n"
}

func TestOnlyThePrivateNumbersOfAPGPKeyAreMasked(t *testing.T) {
	rng := rand.New(rand.NewPCG(37, 38))
	rsa := slices.Concat([]byte("\x04FAKE\x01\x08\x00"), randomBytes(rng, 256), []byte("\x00\x11\x01\x00\x01"))
	curve := slices.Concat([]byte("\x04FAKE\x12\x03oid\x01\x07"), randomBytes(rng, 33), []byte("\x03kdf"))
	first, second := randomBytes(rng, 640), randomBytes(rng, 37)
	signature := append([]byte{0xc2, 192, 8}, randomBytes(rng, 200)...)
	private := pgpArmour("PRIVATE", pgpPacket(5, rsa, first), signature, pgpPacket(7, curve, second), signature)
	public := pgpArmour("PUBLIC", pgpPacket(6, rsa), signature, pgpPacket(14, curve), signature)
	for _, whole := range []bool{false, true} {
		m := New([]Secret{{Name: "KEY", Value: private, Whole: whole}})
		if got := mask(m, public); got != public {
			t.Errorf("the public key became:\n%s", got)
		}
		if got := mask(m, private); got != "[redacted:KEY]\n" {
			t.Errorf("the private key became:\n%s", got)
		}
		if line := strings.Split(private, "\n")[12]; mask(m, "13: "+line) != "13: [redacted:KEY]" {
			t.Errorf("a private line shows: %s", line)
		}
		if got := mask(m, base64.StdEncoding.EncodeToString(second)); !whole && got != "[redacted:KEY]" {
			t.Errorf("the subkey became %s", got)
		}
	}
}

func TestAllOfADamagedPGPKeyIsPrivate(t *testing.T) {
	rng := rand.New(rand.NewPCG(39, 40))
	key := pgpPacket(5, []byte("\x04FAKE\x01\x00\x08n\x00\x08e"), randomBytes(rng, 40))
	for size := range len(key) {
		if ranges := pgpPrivateRanges(key[:size]); ranges != nil {
			t.Errorf("%d bytes have the ranges %v", size, ranges)
		}
		if ranges := pgpPrivateRanges(pgpPacket(5, key[3:3+min(size, 12)])); ranges != nil {
			t.Errorf("a packet of %d bytes has the ranges %v", size, ranges)
		}
	}
}
