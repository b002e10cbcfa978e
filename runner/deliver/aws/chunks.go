package aws

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// maxChunk is far above the 64 to 128 KiB that SDKs send.
const maxChunk = 16 << 20

var errChunk = errors.New("the upload's chunks are malformed")

// A chunkSigner signs each chunk of an upload again. The length stays the same.
type chunkSigner struct {
	io.Closer
	source *bufio.Reader
	auth   authorization // its signature is the previous one of the chain
	secret string

	chunk, ready bytes.Buffer
	ended        bool
}

func (c *chunkSigner) Read(p []byte) (int, error) {
	if c.ready.Len() == 0 && !c.ended {
		if err := c.next(); err != nil {
			return 0, err
		}
	}
	return c.ready.Read(p)
}

// next reads "SIZE;chunk-signature=HEX\r\nDATA\r\n".
func (c *chunkSigner) next() error {
	line, err := c.source.ReadSlice('\n')
	written, signature, _ := strings.Cut(string(line), ";chunk-signature=")
	size, sizeErr := strconv.ParseUint(written, 16, 32)
	if err != nil || sizeErr != nil || size > maxChunk || len(signature) != 64+2 {
		return errChunk
	}
	c.chunk.Reset()
	if _, err := io.CopyN(&c.chunk, c.source, int64(size)+2); err != nil {
		return errChunk
	}
	c.auth.signature = c.auth.signChunk(c.chunk.Bytes()[:size], c.secret)
	fmt.Fprintf(&c.ready, "%s;chunk-signature=%s\r\n%s", written, c.auth.signature, c.chunk.Bytes())
	c.ended = size == 0
	if c.ended {
		_, _ = c.source.Peek(1) // the proxy keeps the connection only if the body was read to its end
	}
	return nil
}
