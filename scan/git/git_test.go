package git

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAnotherUsersRepositoryGetsGitsAdvice(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	if err := exec.Command("git", "init", "-q", dir).Run(); err != nil {
		t.Skip("no git")
	}
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	_, err := Text(t.Context(), dir, "log")
	if err == nil || !strings.Contains(err.Error(), "git config --global --add safe.directory /") || strings.Contains(err.Error(), "fsck") {
		t.Errorf("got %v", err)
	}
}
