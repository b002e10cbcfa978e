package safefile

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAHalfWrittenFileHasNoName(t *testing.T) {
	dir := t.TempDir()
	probe, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skipf("this file system has no unnamed files: %v", err)
	}
	defer probe.Close()
	file, link, err := createTemp(filepath.Join(dir, "temp"))
	must(t, err)
	defer file.Close()
	before, _ := List(dir)
	must(t, link())
	if after, _ := List(dir); len(before) != 0 || len(after) != 1 {
		t.Errorf("the folder held %v, then %v", before, after)
	}
}
