package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteReplacesALinkOrALooseFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("loose", []byte("old"), 0o666), os.Symlink("loose", "link"), Write("link", []byte("new")))
	if data, err := Read("loose", 3); err != nil || string(data) != "old" {
		t.Errorf("the link's target holds %q, %v", data, err)
	}
	must(t, Write("loose", nil), Write("a/b/c", nil))
	for path, want := range map[string]fs.FileMode{"link": 0o600, "loose": 0o600, "a": fs.ModeDir | 0o700, "a/b": fs.ModeDir | 0o700} {
		if info, err := os.Lstat(path); err != nil || info.Mode()&^fs.ModeSetgid != want {
			t.Errorf("%s: got %v, %v", path, info.Mode(), err)
		}
	}
}

func TestReadTakesOnlyARegularFileWithinItsLimit(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("dir/big", []byte("12345")), os.Symlink("dir/big", "link"), syscall.Mkfifo("pipe", 0o600))
	for path, why := range map[string]string{"dir": "not a regular", "link": "not a regular", "pipe": "not a regular", "dir/big": "limit"} {
		if _, err := Read(path, 4); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	for _, path := range []string{"absent", "dir/big/below"} {
		_, err := Read(path, 4)
		if names, errList := List(path); !errors.Is(err, fs.ErrNotExist) || names != nil || errList != nil {
			t.Errorf("%s: got %v and %v", path, err, errList)
		}
	}
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("taken/file", nil))
	if err := Write("taken", []byte("FAKE")); err == nil || strings.Contains(err.Error(), tempPrefix) {
		t.Errorf("got %v", err)
	}
	if names, _ := List("."); len(names) != 1 {
		t.Errorf("the folder holds %v", names)
	}
	if err := Write("taken/file/below", nil); !ReadOnly(err) {
		t.Errorf("got %v", err)
	}
}

func TestWriteSweepsOnlyWhatDeadWritersLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	const dead, deadEmpty, starting, writing = tempPrefix + "1", tempPrefix + "2", tempPrefix + "3", tempPrefix + "4"
	live, _, err := createNamed(writing)
	must(t, err)
	defer live.Close()
	_, err = live.WriteString("half")
	must(t, err, syscall.Flock(int(live.Fd()), syscall.LOCK_EX), os.WriteFile(dead, []byte("half"), 0o600),
		os.WriteFile(starting, nil, 0o600), os.WriteFile(deadEmpty, nil, 0o600), os.Chtimes(deadEmpty, time.Time{}, time.Now().Add(-time.Hour)))
	must(t, Write("file", nil))
	if names, _ := List("."); !slices.Equal(names, []string{starting, writing, "file"}) {
		t.Errorf("the folder holds %v", names)
	}
}

func TestLockedLosesNoUpdate(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "count.json")
	errs := make([]error, 16)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() {
			errs[i] = Locked(filepath.Join(dir, "lock"), func() error {
				count := 0
				return errors.Join(ReadJSON(path, &count), WriteJSON(path, count+1))
			})
		})
	}
	group.Wait()
	count := 0
	if must(t, append(errs, ReadJSON(path, &count))...); count != len(errs) {
		t.Errorf("the count is %d", count)
	}
}

func TestDamagedJSONIsNotTakenForEmpty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.json")
	for _, text := range []string{"", "null", "[]", `{"a": "FAKE`} {
		into := map[string]string{}
		must(t, Write(path, []byte(text)))
		if err := ReadJSON(path, &into); err == nil || into == nil || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestALockIsItsHoldersUntilItIsKilled(t *testing.T) {
	if path := os.Getenv("HOLD_LOCK"); path != "" {
		must(t, Locked(path, func() error {
			fmt.Println("held")
			time.Sleep(time.Minute)
			return nil
		}))
		return
	}
	path := filepath.Join(t.TempDir(), "lock")
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	holder.Env = []string{"HOLD_LOCK=" + path}
	out, err := holder.StdoutPipe()
	must(t, err, holder.Start())
	_, err = out.Read(make([]byte, 1))
	must(t, err, os.Chtimes(path, time.Time{}, time.Now().AddDate(-1, 0, 0)))
	synctest.Test(t, func(t *testing.T) {
		if err := Locked(path, func() error { return nil }); err == nil || !strings.Contains(err.Error(), "another hush process") {
			t.Errorf("with a live holder: %v", err)
		}
	})
	must(t, holder.Process.Kill(), Locked(path, func() error { return nil }))
	_ = holder.Wait()
}
