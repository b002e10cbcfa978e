package hint

import (
	"errors"
	"io"
	"testing"
)

func TestAHintWrapsAndSplits(t *testing.T) {
	err := With(io.EOF, "try again")
	if what, next := Split(err.Error()); what != "EOF" || next != "try again" || !errors.Is(err, io.EOF) {
		t.Errorf("got %q and %q", what, next)
	}
	if What(err) != "EOF" || Joined(err) != "EOF; try again" || Joined(io.EOF) != "EOF" {
		t.Errorf("got %q, %q and %q", What(err), Joined(err), Joined(io.EOF))
	}
	if what, next := Split("bare"); what != "bare" || next != "" {
		t.Errorf("got %q and %q", what, next)
	}
}
