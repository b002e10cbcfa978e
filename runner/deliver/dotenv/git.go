package dotenv

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"hush/scan/git"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// hideFromGit has this clone ignore .env, unless it does already.
func hideFromGit(ctx context.Context, dir string) error {
	isIgnored := func() bool { return git.Command(ctx, dir, "check-ignore", "-q", ".env").Run() == nil }
	if isIgnored() {
		return nil
	}
	exclude, err := git.Path(ctx, dir, "info/exclude")
	if err != nil {
		return nil // no repository, or no git
	}
	_ = os.Mkdir(filepath.Dir(exclude), 0o755)
	const line = "\n# hush run --dotenv\n.env\n"
	if file, err := os.OpenFile(exclude, os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o644); err == nil {
		if now, _ := safefile.Read(exclude, 1<<20); !strings.Contains(string(now), line) {
			_, _ = file.WriteString(line)
		}
		file.Close()
	}
	if !isIgnored() {
		return problem.New("git would see "+filepath.Join(dir, ".env")+": it is tracked, or a rule keeps it from being ignored",
			"run `git rm --cached .env` if it is tracked, and add it to .gitignore")
	}
	return nil
}
