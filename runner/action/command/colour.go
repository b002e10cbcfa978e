package command

import (
	"bytes"
	"io"
)

const (
	escape = 0x1b
	bell   = 0x07
)

// uncoloured passes on a tool call's output without terminal sequences. It comes before
// the masker, since taking them out afterwards could join the pieces of a secret.
type uncoloured struct {
	to     io.Writer
	filter colourFilter
}

func (u *uncoloured) Write(p []byte) (int, error) {
	_, err := u.to.Write(u.filter.strip(p))
	return len(p), err
}

// colourFilter removes colour codes and other terminal sequences from a stream, however it is cut.
type colourFilter uint8

const (
	inText         colourFilter = iota
	afterEscape                 // ESC, and perhaps bytes such as the ( of ESC ( B
	inControl                   // ESC [, up to a letter
	inOperatingCmd              // ESC ], a title or a link, up to a bell or ESC \
)

// strip returns the text in p. A sequence ends with its line, so a stray escape hides little.
func (f *colourFilter) strip(p []byte) []byte {
	if *f == inText && bytes.IndexByte(p, escape) < 0 {
		return p
	}
	text := make([]byte, 0, len(p))
	for _, c := range p {
		switch {
		case c == escape:
			*f = afterEscape
		case *f == inOperatingCmd && c != '\n':
			if c == bell {
				*f = inText
			}
		case *f == inText || c < ' ' || c > '~':
			*f, text = inText, append(text, c)
		case *f == afterEscape && c == '[':
			*f = inControl
		case *f == afterEscape && c == ']':
			*f = inOperatingCmd
		case *f == afterEscape && c >= '0', c >= '@':
			*f = inText
		}
	}
	return text
}
