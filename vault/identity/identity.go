// Package identity holds a person's key: an age X25519 key, and the signing
// key that is derived from it.
package identity

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"filippo.io/age"

	"hush/vault/problem"
)

const publicPrefix = "hush_"

var signingHalf = base32.StdEncoding.WithPadding(base32.NoPadding)

// Identity is a private key. Only [Identity.Secret] gives its text.
type Identity struct {
	age       *age.X25519Identity
	recipient string
	signing   func() ed25519.PrivateKey
}

// Generate makes a new identity.
func Generate() (*Identity, error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	return fromAge(key)
}

// Parse reads an "AGE-SECRET-KEY-1…" line, alone or as age-keygen writes it.
func Parse(text string) (*Identity, error) {
	// age's error is dropped because it can quote the key.
	keys, _ := age.ParseIdentities(strings.NewReader(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))))
	if len(keys) == 1 {
		if key, ok := keys[0].(*age.X25519Identity); ok {
			return fromAge(key)
		}
	}
	return nil, errors.New("not a hush key: expected one line that starts with AGE-SECRET-KEY-1")
}

func fromAge(key *age.X25519Identity) (*Identity, error) {
	seed, err := hkdf.Key(sha256.New, []byte(key.String()), nil, "hush/1 signing key", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	// Derived on first use: it builds curve tables that most commands never need.
	signing := sync.OnceValue(func() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(seed) })
	return &Identity{age: key, recipient: key.Recipient().String(), signing: signing}, nil
}

// Secret returns the private key as text, for a key store or a backup.
func (id *Identity) Secret() string { return id.age.String() }

// String keeps the key out of formatted output.
func (id *Identity) String() string { return "hush identity" }

// Public returns the public key.
func (id *Identity) Public() PublicKey {
	half := signingHalf.EncodeToString(id.signing()[ed25519.SeedSize:])
	return PublicKey(publicPrefix + id.recipient + "_" + strings.ToLower(half))
}

// Owns reports whether what is encrypted to key is for this identity.
func (id *Identity) Owns(key PublicKey) bool {
	return key.Recipient() == id.recipient
}

// Sign signs message for one purpose, so that it cannot stand in for another.
func (id *Identity) Sign(purpose string, message []byte) []byte {
	return ed25519.Sign(id.signing(), signed(purpose, message))
}

// Decrypt opens what [PublicKey.Encrypt] sealed for this identity.
func (id *Identity) Decrypt(sealed []byte) ([]byte, error) {
	plain, err := age.Decrypt(bytes.NewReader(sealed), id.age)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

// PublicKey is one string that holds the age recipient and the signing key.
type PublicKey string

// ParsePublic checks a public key as a person pasted it.
func ParsePublic(text string) (PublicKey, error) {
	key := PublicKey(strings.TrimSpace(text))
	_, err := age.ParseX25519Recipient(key.Recipient())
	if err != nil || key.verifier() == nil || !strings.HasPrefix(string(key), publicPrefix) {
		return "", problem.New("that is not a hush public key", "{} shows one; it starts with "+publicPrefix+"age1", problem.Do("key show"))
	}
	return key, nil
}

// Recipient returns the age half of the key.
func (key PublicKey) Recipient() string {
	recipient, _ := key.halves()
	return recipient
}

// Verify reports whether the key's owner signed message for purpose.
func (key PublicKey) Verify(purpose string, message, signature []byte) bool {
	verifier := key.verifier()
	return verifier != nil && ed25519.Verify(verifier, signed(purpose, message), signature)
}

// Encrypt seals plain for the key's owner, as a binary age file.
func (key PublicKey) Encrypt(plain []byte) ([]byte, error) {
	recipient, err := age.ParseX25519Recipient(key.Recipient())
	if err != nil {
		return nil, fmt.Errorf("reading a public key: %w", err)
	}
	return EncryptTo(recipient, plain)
}

// WorkFactor is age's own default, about a second of scrypt. Only tests lower it.
var WorkFactor = 18

// Passphrase returns the recipient that seals under a passphrase.
func Passphrase(passphrase string) (age.Recipient, error) {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(WorkFactor)
	return recipient, nil
}

// EncryptTo seals plain for any age recipient, such as a passphrase.
func EncryptTo(recipient age.Recipient, plain []byte) ([]byte, error) {
	sealed, err := age.EncryptReader(bytes.NewReader(plain), recipient)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(sealed)
}

func (key PublicKey) halves() (recipient, signing string) {
	recipient, signing, _ = strings.Cut(strings.TrimPrefix(string(key), publicPrefix), "_")
	return recipient, signing
}

func (key PublicKey) verifier() ed25519.PublicKey {
	_, half := key.halves()
	raw, err := signingHalf.DecodeString(strings.ToUpper(half))
	if err != nil || len(raw) != ed25519.PublicKeySize || strings.ToLower(signingHalf.EncodeToString(raw)) != half {
		return nil
	}
	return raw
}

func signed(purpose string, message []byte) []byte {
	return append([]byte("hush/1 "+purpose+"\n"), message...)
}
