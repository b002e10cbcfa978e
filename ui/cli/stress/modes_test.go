//go:build linux

package stress

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hush/sets"
	"hush/ui/hushtest"
)

// It is not parallel, since the umask is the whole process's.
func TestEveryFileInTheHomeIsOwnerOnly(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	w := newShop(t)
	api := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { _, _ = reply.Write([]byte("FAKE-issued-token")) }))
	defer api.Close()
	w.Exec("git", "init", "-q", "--template=")
	for _, name := range []string{"policy.json", "audit/events.jsonl"} { // set aside, and rotated
		w.Write(filepath.Join(w.HushHome(), name), strings.Repeat("damaged\n", 1<<20))
	}
	for line := range strings.Lines(`policy ask agents
		add TOKEN
		add TOKEN --set other
		edit TOKEN --note changed
		rm TOKEN
		sets rename other spare
		sets rm spare
		run --stand-ins --file DB_PASSWORD -- true
		request ` + api.URL + ` --capture ISSUED
		policy allow env
		sets share shop
		team add-ci ci --set shop
		team rm ci --set shop
		use shop
		scan
		leaks`) {
		w.Stdin("FAKE-token-value").Must(strings.Fields(line)...)
	}
	w.Run("run", "--", "curl")
	w.Run("doctor")

	agent := w.MCP()
	agent.Call("hush_run", args{"command": "true"})
	ownerOnly(t, w, "held/*")
	window := w.Start()
	answer(window, "true", "a")
	backup := w.Path("backup.age")
	must(t, sets.Open(w.HushHome()).Backup(backup, "FAKE phrase"))
	w.Stdin("FAKE phrase\n").Must("key", "lock")
	ownerOnly(t, w, "identity", "window.sock", "window.lock", "policy.json.ignored", "projects.json", "last-backup.json",
		"trusted/*", "history/*", "audit/events.1.jsonl", "audit/refusals.jsonl")
	if info, err := os.Stat(backup); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not owner-only: %v", err)
	}

	restored := hushtest.New(t)
	restored.Stdin("FAKE phrase\n").Must("restore", backup)
	restored.Stdin("FAKE-token-value").Must("add", "TOKEN")
	ownerOnly(t, restored, "identity", "sets/*")
}

// ownerOnly checks hush's home and the folders that hush made above it. Each pattern must match a file.
func ownerOnly(t *testing.T, w *hushtest.World, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if found, _ := filepath.Glob(filepath.Join(w.HushHome(), pattern)); len(found) == 0 {
			t.Errorf("nothing made %s", pattern)
		}
	}
	must(t, filepath.WalkDir(w.Home, func(path string, _ fs.DirEntry, err error) error {
		if info, gone := os.Lstat(path); gone == nil && info.Mode()&fs.ModeSymlink == 0 && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	}))
}
