package kit

import (
	"io"
	"runtime"
	"testing"
	"weak"

	tea "github.com/charmbracelet/bubbletea"
)

func TestFinishedWorkIsFreedWhileItsBatchWaits(t *testing.T) {
	shell := NewShell(io.Discard)
	data := new([1 << 10]byte)
	held := weak.Make(data)
	shell.Background(func() { data[0]++ })
	batch := shell.Commands()().(tea.BatchMsg)
	batch[len(batch)-1]()
	runtime.GC()
	if held.Value() != nil {
		t.Error("the batch still holds what the work used")
	}
	runtime.KeepAlive(batch)
}
