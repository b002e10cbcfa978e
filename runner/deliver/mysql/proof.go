package mysql

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"encoding/pem"
	"slices"
)

// The ways to prove a password, as the protocol defines them.
const (
	nativePassword = "mysql_native_password"
	cachingSHA2    = "caching_sha2_password"
	sha256Password = "sha256_password"
	clearPassword  = "mysql_clear_password"
)

// What caching_sha2_password sends after a proof.
const (
	askForKey    = 2
	proofWorked  = 3
	needPassword = 4
)

// scramble returns nil for a plugin that needs the password itself.
func scramble(plugin, password string, nonce []byte) []byte {
	switch plugin {
	case nativePassword:
		once := sha1.Sum([]byte(password))
		twice := sha1.Sum(once[:])
		mask := sha1.Sum(slices.Concat(nonce, twice[:]))
		subtle.XORBytes(once[:], once[:], mask[:])
		return once[:]
	case cachingSHA2:
		once := sha256.Sum256([]byte(password))
		twice := sha256.Sum256(once[:])
		mask := sha256.Sum256(slices.Concat(twice[:], nonce))
		subtle.XORBytes(once[:], once[:], mask[:])
		return once[:]
	}
	return nil
}

// seal encrypts the password to a server's key, for a connection with no TLS.
func seal(password string, nonce, keyPEM []byte) ([]byte, error) {
	block, _ := pem.Decode(keyPEM)
	if block == nil {
		return nil, errMalformed
	}
	parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
	key, ok := parsed.(*rsa.PublicKey)
	if !ok || key.N.BitLen() > 16384 {
		return nil, errMalformed
	}
	text := []byte(password + "\x00")
	for i := range text {
		text[i] ^= nonce[i%len(nonce)]
	}
	return rsa.EncryptOAEP(sha1.New(), rand.Reader, key, text, nil)
}
