package mask

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// pgpKey adds the private numbers of an OpenPGP key, and reports whether it could
// tell them from the public keys, names and signatures that lie between them.
func (s *splitter) pgpKey(body string) bool {
	if _, after, found := strings.Cut(strings.ReplaceAll(body, "\r", ""), "\n\n"); found { // headers
		body = after
	}
	body, _, _ = strings.Cut(body, "\n=") // checksum
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(body), ""), "="))
	ranges := pgpPrivateRanges(data)
	if err != nil || len(ranges) == 0 {
		return false
	}
	for _, private := range ranges {
		from, to := offsetInBase64(body, private[0]), offsetInBase64(body, private[1])
		s.add(strings.TrimSpace(body[from:to]), inPieces)
		if !s.unheld {
			s.add(string(data[private[0]:private[1]]), inPieces).binary = true
		}
		s.keyLines(body, from, to, false)
	}
	return true
}

// pgpPrivateRanges reads the packets of RFC 9580. It returns nothing unless it knows them all.
func pgpPrivateRanges(data []byte) (ranges [][2]int) {
	const secretKey, secretSubkey = 5, 7
	for at := 0; at < len(data); {
		tag, header, size := pgpHeader(data[at:])
		start := at + header
		if header == 0 || size < 0 || size > len(data)-start {
			return nil
		}
		at = start + size
		if tag == secretKey || tag == secretSubkey {
			public := pgpPublicSize(data[start:at])
			if public == 0 || public >= size {
				return nil
			}
			ranges = append(ranges, [2]int{start + public, at})
		}
	}
	return ranges
}

// pgpHeader returns a packet's tag, and the sizes of its header and body. The header's is 0 if it is not known.
func pgpHeader(packet []byte) (tag byte, header, size int) {
	var b [6]byte
	copy(b[:], packet)
	switch b[0] & 0xc3 { // the old format
	case 0x80:
		return b[0] >> 2 & 15, 2, int(b[1])
	case 0x81:
		return b[0] >> 2 & 15, 3, int(binary.BigEndian.Uint16(b[1:]))
	}
	switch {
	case b[0] < 0xc0 || b[1] >= 224:
		return 0, 0, 0
	case b[1] < 192:
		return b[0] & 63, 2, int(b[1])
	}
	return b[0] & 63, 3, int(b[1]-192)<<8 + int(b[2]) + 192
}

// pgpPublicSize returns how much of a version 4 key is public, or 0.
func pgpPublicSize(key []byte) int {
	if len(key) < 6 || key[0] != 4 {
		return 0
	}
	// By algorithm: n is a number behind its size in bits, b some bytes behind their count.
	layout := map[byte]string{1: "nn", 16: "nnn", 17: "nnnn", 18: "bnb", 19: "bn", 22: "bn"}[key[5]]
	if layout == "" {
		return 0
	}
	at := 6
	for _, field := range layout {
		switch {
		case at+2 > len(key):
			return 0
		case field == 'b':
			at += 1 + int(key[at])
		default:
			at += 2 + (int(binary.BigEndian.Uint16(key[at:]))+7)/8
		}
	}
	return at
}
