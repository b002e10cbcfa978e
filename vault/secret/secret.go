// Package secret holds a value so that it cannot be printed, logged or
// marshalled by accident.
package secret

import (
	"errors"
	"fmt"
	"io"
)

// Value is a secret's text. The zero Value is empty.
type Value struct {
	// A func, since fmt would follow a string or a pointer in an unexported field.
	open func() string
	size int
}

// New returns text as a value.
func New(text string) Value { return Value{func() string { return text }, len(text)} }

// Lazy returns a value of this many bytes, which open decrypts each time that it is revealed.
func Lazy(size int, open func() string) Value { return Value{open, size} }

// Reveal returns the text. Of the front ends, only the window's reveal and copy call it.
func (v Value) Reveal() string {
	if v.open == nil {
		return ""
	}
	return v.open()
}

// Len returns the length in bytes.
func (v Value) Len() int { return v.size }

// Equal reports whether two values have the same text.
func (v Value) Equal(other Value) bool { return v.size == other.size && v.Reveal() == other.Reveal() }

// Format prints no part of the value, whatever the verb.
func (Value) Format(state fmt.State, _ rune) { _, _ = io.WriteString(state, "[secret]") }

// MarshalText fails, and so does every encoder that meets a value.
func (Value) MarshalText() ([]byte, error) { return nil, errors.New("a secret cannot be marshalled") }
