package hushtest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Binary returns the path of hush, built with the race detector if the tests are.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	must(t, err)
	return path
}

// environ is from before any test has moved HOME, and with it Go's caches.
var environ = os.Environ()

// build uses one path for all packages of a checkout, since go build leaves a
// binary alone that is up to date.
var build = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("HUSH_TEST_BINARY"); built != "" { // for a user who cannot build it
		return built, nil
	}
	module, err := goCommand("env", "GOMOD")
	if err != nil {
		return "", err
	}
	info, _ := debug.ReadBuildInfo()
	race := fmt.Sprint("-race=", slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("hush-test-%d-%.4x", os.Getuid(), sha256.Sum256([]byte(module+race))))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, "hush")
	_, err = goCommand("build", race, "-buildvcs=false", "-ldflags=-s -w", "-o", path, "hush")
	return path, err
})

func goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = environ
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, out)
	}
	return string(out), nil
}
