// Package gittest is for tests that run git.
package gittest

import (
	"os/exec"
	"testing"
)

// Need skips the test where git is not installed.
func Need(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
}
