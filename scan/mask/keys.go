package mask

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
)

// jwt narrows found[at] to its signature. Other tokens, public ones too, share
// its header and much of its payload.
func (s *splitter) jwt(at int) {
	token := &s.found[at]
	parts := strings.Split(token.text, ".")
	if len(parts[2]) < pieceSize {
		return
	}
	token.from = len(token.text) - len(parts[2])
	if !s.unheld && len(parts[1]) >= pieceSize {
		s.add(parts[1], asWord)
	}
}

// publicMembers are those of a JSON Web Key that its public key has too, and that look random.
var publicMembers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(n|x|y|kid|x5c|x5t|x5t#S256)"\s*:\s*("[^"]*"|\[[^\]]*\])`)
})

// pem adds the body of each block that is not public, and the credentials in the text around them.
func (s *splitter) pem(text string) {
	for {
		before, block, found := strings.Cut(text, "-----BEGIN ")
		s.fields(before)
		if !found {
			return
		}
		kind, block, _ := strings.Cut(block, "-----")
		body, after, _ := strings.Cut(block, "-----END ")
		_, text, _ = strings.Cut(after, "-----")
		body = strings.TrimSpace(strings.NewReplacer(`\\n`, "\n", `\n`, "\n", `\r`, "").Replace(body))
		public := strings.Contains(kind, "CERTIFICATE") || strings.Contains(kind, "PUBLIC") || strings.HasSuffix(kind, "PARAMETERS")
		if body != "" && !public && (!strings.HasPrefix(kind, "PGP PRIVATE") || !s.pgpKey(body)) {
			s.privateKey(kind, body)
		}
	}
}

// privateKey leaves out of a key's secret part the public key, which is in there too.
func (s *splitter) privateKey(kind, body string) {
	key, lines := s.add(body, inPieces), strings.Fields(body)
	from, to := 0, len(body)
	armoured := []byte("-----BEGIN " + kind + "-----\n" + strings.Join(lines, "\n") + "\n-----END " + kind + "-----\n")
	if block, _ := pem.Decode(armoured); block != nil {
		first, end := privateRange(armoured, block.Bytes)
		from, to = offsetInBase64(body, first), offsetInBase64(body, end)
		if !s.unheld {
			key.from, key.to = from, to
			der := s.add(string(block.Bytes), inPieces)
			der.from, der.to, der.binary = first, end, true
		}
	}
	s.keyLines(body, from, to, !s.unheld)
}

// keyLines adds the lines that hold some of body[from:to], or all. A listing puts a number or a file's name between them.
func (s *splitter) keyLines(body string, from, to int, all bool) {
	at, lines := 0, strings.Fields(body)
	for _, line := range lines[:min(len(lines), 128)] {
		at += strings.Index(body[at:], line)
		// A reader that lacks the key could guess a line with little of its private part.
		private := min(at+len(line), to) - max(at, from)
		if len(lines) > 1 && len(line) >= minToken && (all || private >= pieceSize) {
			s.add(line, asWord)
		}
		at += len(line)
	}
}

// privateRange returns where the private numbers lie in a key's data. If that is not known, all of it is.
func privateRange(armoured, data []byte) (from, to int) {
	var private []byte
	key, err := ssh.ParseRawPrivateKey(armoured)
	switch key := key.(type) {
	case *rsa.PrivateKey:
		return max(bytes.Index(data, key.D.Bytes()), 0), len(data)
	case *ecdsa.PrivateKey:
		private, _ = key.Bytes() // with an error, it is not known
		private = bytes.TrimLeft(private, "\x00")
	case *ed25519.PrivateKey:
		private = key.Seed()
	case ed25519.PrivateKey:
		private = key.Seed()
	}
	if from = bytes.Index(data, private); len(private) > 0 && from >= 0 {
		return from, from + len(private)
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		public := locked.PublicKey.Marshal()
		if from = bytes.Index(data, public); from >= 0 {
			return from + len(public), len(data)
		}
	}
	return 0, len(data)
}

// offsetInBase64 returns where the byte at offset is spelled in wrapped base64.
func offsetInBase64(body string, offset int) int {
	left := (offset*4 + 2) / 3
	for at := range len(body) {
		if left == 0 {
			return at
		}
		if body[at] > ' ' {
			left--
		}
	}
	return len(body)
}
