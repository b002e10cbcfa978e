//go:build linux

// Package stress tests the real binary when processes are killed, crowd it, or stay silent.
package stress

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hush/ui/hushtest"
)

const (
	apiKey     = "sk_test_FAKE51Hq8zXw3LmN7pRt2VbK"
	dbPassword = "FAKE-db-password-9Qx7"
	agentShell = "CODEX_THREAD_ID=1"
	// rest is past the time for which a new card ignores keys.
	rest = 500 * time.Millisecond
)

type args = hushtest.Args

func TestMain(m *testing.M) {
	// For the vaults that tests open in this process.
	_ = os.Setenv("HUSH_KEYRING", "off")
	_ = os.Unsetenv("HUSH_IDENTITY")
	m.Run()
}

// newShop returns a project with two secrets, and a temporary folder of its own in tmp.
func newShop(t *testing.T) *hushtest.World {
	w := hushtest.New(t)
	w = w.With("TMPDIR=" + w.In("tmp").Dir)
	w.Stdin("STRIPE_SECRET_KEY="+apiKey+"\nDB_PASSWORD="+dbPassword+"\n").Must("import", "-")
	return w
}

// answer presses keys on the card of the one waiting request, which shows text.
func answer(window *hushtest.Terminal, text string, keys ...string) {
	window.See("1 request waiting").Press("4", "enter").See("[y] once", text)
	time.Sleep(rest)
	window.Press(keys...).Gone("[y] once")
}

// pressFor presses a key, after rests, until the screen shows text.
func pressFor(t *testing.T, window *hushtest.Terminal, key, text string) {
	t.Helper()
	var pressed time.Time
	hushtest.Await(t, key+" shows "+text, func() bool {
		shown := strings.Contains(window.Screen(), text)
		if !shown && time.Since(pressed) > rest {
			window.Press(key)
			pressed = time.Now()
		}
		return shown
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// status returns a field of a process's /proc status, or "" if it has gone.
func status(pid int, field string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var value string
	if _, rest, found := strings.Cut(string(text), "\n"+field+":"); found {
		_, _ = fmt.Sscan(rest, &value)
	}
	return value
}

func alive(pid int) bool { return !slices.Contains([]string{"", "Z", "X"}, status(pid, "State")) }

func descendants(of int) (pids []int) {
	children := map[string][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := status(pid, "PPid")
			children[parent] = append(children[parent], pid)
		}
	}
	pids = children[strconv.Itoa(of)]
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[strconv.Itoa(pids[i])]...)
	}
	return pids
}
