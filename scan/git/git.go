// Package git runs the read-only git commands that hush needs.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hush/vault/keystore"
	"hush/vault/problem"
)

// Command prepares a read-only git command that runs none of the repository's
// helpers and fetches nothing.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--no-replace-objects", "--no-optional-locks",
		"-c", "core.fsmonitor=false", "-c", "diff.relative=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never",
	}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "LC_ALL=C", keystore.Variable+"=")
	return cmd
}

// Stream runs a command and hands its output to read as it comes.
func Stream(cmd *exec.Cmd, read func(*bufio.Reader) error) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return problem.New("git is not installed", "install git, or search the files with {}", problem.Do("leaks"))
	} else if err != nil {
		return problem.With(fmt.Errorf("cannot run git in %s: %w", cmd.Dir, err), "give the path of a folder in a git repository")
	}
	readErr := read(bufio.NewReaderSize(stdout, 64<<10))
	stdout.Close()
	if err := cmd.Wait(); err == nil || stderr.Len() == 0 {
		return errors.Join(readErr, err)
	}
	if strings.Contains(stderr.String(), "not a git repository") {
		return problem.New(cmd.Dir+" is not in a git repository", "run this inside one, or search the files with {}", problem.Do("leaks"))
	}
	if _, advice, found := strings.Cut(stderr.String(), "git config --global --add safe.directory"); found {
		return problem.New("git refuses "+cmd.Dir+", which another user owns (dubious ownership)",
			"if you trust it, run `git config --global --add safe.directory "+strings.TrimSpace(advice)+"`")
	}
	said, _, _ := strings.Cut(stderr.String(), "\n")
	return problem.New("git failed: "+said, "check the repository with `git status` and `git fsck`")
}

// Text returns the output of a command, without its final newline.
func Text(ctx context.Context, dir string, args ...string) (string, error) {
	var text []byte
	err := Stream(Command(ctx, dir, args...), func(r *bufio.Reader) (err error) {
		text, err = io.ReadAll(r)
		return err
	})
	return strings.TrimSuffix(string(text), "\n"), err
}

// Root returns the top of the work tree around dir, or dir if there is none.
func Root(ctx context.Context, dir string) (string, error) {
	up, err := Text(ctx, dir, "rev-parse", "--show-cdup")
	return filepath.Join(dir, up), err
}

// Path returns where the repository around dir keeps one of its own files, such as "hooks".
func Path(ctx context.Context, dir, name string) (string, error) {
	path, err := Text(ctx, dir, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return path, err
}
