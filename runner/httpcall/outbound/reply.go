package outbound

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"hush/scan/mask"
)

const maxEncodings = 3

// Decode replaces a compressed body with its content, so that it can be masked.
// An encoding that it cannot undo is an error.
func Decode(reply *http.Response) error {
	listed := strings.ToLower(strings.Join(reply.Header.Values("Content-Encoding"), ","))
	encodings := strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == ' ' })
	encodings = slices.DeleteFunc(encodings, func(name string) bool {
		// Some servers name a character set here, which compresses nothing.
		return name == "identity" || name == "none" || name == "utf-8"
	})
	if len(encodings) == 0 || !HasBody(reply) {
		return nil
	}
	// The name is not quoted: once in lower case, a value in it could not be masked.
	unknown := errors.New("the reply is compressed in a way that hush did not ask for and cannot mask")
	if len(encodings) > maxEncodings {
		return unknown
	}
	var content io.Reader = reply.Body
	for _, name := range slices.Backward(encodings) {
		var err error
		switch name {
		case "gzip", "x-gzip":
			content, err = gzip.NewReader(content)
		case "deflate":
			content, err = inflate(content)
		default:
			err = unknown
		}
		if errors.Is(err, io.EOF) {
			content = http.NoBody
			break
		} else if err != nil {
			return err
		}
	}
	reply.Body = struct {
		io.Reader
		io.Closer
	}{content, reply.Body}
	reply.ContentLength = -1
	reply.Header.Del("Content-Encoding")
	reply.Header.Del("Content-Length")
	return nil
}

// inflate reads "deflate", which means zlib, though some servers leave out its header.
func inflate(compressed io.Reader) (io.Reader, error) {
	const deflateMethod, maxWindow = 8, 7
	buffered := bufio.NewReader(compressed)
	header, err := buffered.Peek(2)
	switch {
	case len(header) == 0:
		return nil, err
	case len(header) == 2 && header[0]&0x0f == deflateMethod && header[0]>>4 <= maxWindow && binary.BigEndian.Uint16(header)%31 == 0:
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

// HasBody reports whether a reply's length and encoding describe bytes that follow.
func HasBody(reply *http.Response) bool {
	return reply.ContentLength != 0 && reply.Request.Method != http.MethodHead &&
		reply.StatusCode != http.StatusNoContent && reply.StatusCode != http.StatusNotModified
}

// MaskHeader masks the header's values in place. It removes a field whose name
// holds one of the secrets, because HTTP changes the case of names, which hides
// a value from hide and not from a reader.
func MaskHeader(header http.Header, secrets []mask.Secret, hide func(string) string) {
	// Most headers hold nothing, which one search of all their lines shows.
	var lines []string
	for name, values := range header {
		lines = append(append(lines, name), values...)
	}
	all := strings.Join(lines, "\n")
	if hide(all) == all {
		hide = func(text string) string { return text }
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return hide(name) != name || slices.ContainsFunc(secrets, func(secret mask.Secret) bool {
			return len(secret.Value) >= 8 && len(name) >= len(secret.Value) &&
				strings.Contains(strings.ToLower(name), strings.ToLower(secret.Value))
		})
	})
	for _, values := range header {
		for i, value := range values {
			values[i] = hide(value)
		}
	}
}
