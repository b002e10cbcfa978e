package manage

import (
	"testing"
	"time"
)

// Hurry makes revealed and copied values go after a moment.
func Hurry(t *testing.T) {
	reveal, clipboard := revealTime, clipboardTime
	revealTime, clipboardTime = 150*time.Millisecond, 150*time.Millisecond
	t.Cleanup(func() { revealTime, clipboardTime = reveal, clipboard })
}

func init() { clipboardFolders = func() []string { return nil } }

// Desktop makes the window look for clipboard tools in folder.
func Desktop(t *testing.T, folder string) {
	before := clipboardFolders
	clipboardFolders = func() []string { return []string{folder} }
	t.Cleanup(func() { clipboardFolders = before })
}
