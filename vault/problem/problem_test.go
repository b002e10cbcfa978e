package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestAWrappedProblemKeepsItsStepApart(t *testing.T) {
	err := fmt.Errorf("reading: %w (twice)", With(io.EOF, "try {} or {}", Do("add", "NAME"), Do("--only")))
	got := Of(err)
	if got.What != "reading: EOF (twice)" || got.Next.In(Op.Command) != "try `hush add NAME` or --only" || !errors.Is(err, io.EOF) {
		t.Errorf("got %+v", got)
	}
	if line := Of(io.EOF).Line(Op.Command); line != "EOF" {
		t.Errorf("got %q", line)
	}
}

func TestAStepCrossesTheSocketAndIsWordedThere(t *testing.T) {
	text, err := json.Marshal(New("no such name", "{} shows the names", Do("list")))
	var got Problem
	if err := errors.Join(err, json.Unmarshal(text, &got)); err != nil {
		t.Fatal(err)
	}
	if line := got.Line(func(op Op) string { return "the " + op.Name + " pane" }); line != "no such name; the list pane shows the names" {
		t.Errorf("got %q", line)
	}
}
