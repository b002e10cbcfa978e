package setfile

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
)

const (
	keySize      = 32
	sealOverhead = 12 + 16 // nonce and tag
)

// Key seals the values of one set. It is safe for concurrent use.
type Key struct {
	ID     string
	setID  string
	secret []byte
	aead   cipher.AEAD

	// The buffers are reused from line to line, since every run checks every line.
	mu            sync.Mutex
	data, context []byte
}

// String keeps the key out of formatted output.
func (k *Key) String() string { return "set key " + k.ID }

func generateKey(setID string) (*Key, error) {
	secret := make([]byte, keySize)
	_, _ = rand.Read(secret) // never fails
	return newKey(setID, secret)
}

func newKey(setID string, secret []byte) (*Key, error) {
	if len(secret) != keySize {
		return nil, errors.New("the set key has the wrong size")
	}
	// One derivation gives the cipher's key and the public id, so the id commits to the key.
	derived, err := hkdf.Key(sha256.New, secret, nil, "hush/1 set key", keySize+shortID/2)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:keySize])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{ID: hex.EncodeToString(derived[keySize:]), setID: setID, secret: secret, aead: aead}, err
}

// Seal returns line holding value under this key. It fails for a line that
// [Parse] would not read back.
func (k *Key) Seal(line Line, value string) (*Line, error) {
	line.KeyID = k.ID
	label := line.label()
	var sealed Line
	if err := sealed.parse(label + k.seal(label, []byte(value))); err != nil {
		return nil, fmt.Errorf("cannot store %s: %w", line.Name, err)
	}
	return &sealed, nil
}

// Check authenticates line, and keeps nothing of its value.
func (k *Key) Check(line *Line) error {
	if !k.decrypt(line.unsealed(), line.sealed, func([]byte) {}) {
		return line.changed()
	}
	return nil
}

// Open authenticates line and returns its value.
func (k *Key) Open(line *Line) (string, error) {
	value, ok := k.open(line.unsealed(), line.sealed)
	if !ok {
		return "", line.changed()
	}
	return value, nil
}

func (k *Key) seal(label string, plain []byte) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return encode(k.aead.Seal(nil, nil, plain, k.associated(label)))
}

func (k *Key) open(label, sealed string) (value string, ok bool) {
	ok = k.decrypt(label, sealed, func(plain []byte) { value = string(plain) })
	return value, ok
}

// decrypt lends the plaintext to use, and then wipes it.
func (k *Key) decrypt(label, sealed string, use func(plain []byte)) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.data = decode(k.data[:0], sealed)
	defer clear(k.data)
	plain, err := k.aead.Open(k.data[:0], nil, k.data, k.associated(label))
	if err == nil {
		use(plain)
	}
	return err == nil
}

func (k *Key) associated(label string) []byte {
	k.context = append(append(append(append(k.context[:0], "hush/1 "...), k.setID...), '\n'), label...)
	return k.context
}
