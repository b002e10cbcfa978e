package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"hush/runner/sandbox/confine"
	"hush/scan/walk"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// planner collects a sandbox's mounts. It takes paths as they come, and skips those that are not there.
type planner struct {
	mounts  []confine.Mount
	allowed []string // real paths
	pinned  map[string]bool
}

func (c *Config) plan(dir string) (*confine.Plan, error) {
	allow, err := ResolveAllow(c.Allow, dir, c.Home)
	if err != nil {
		return nil, err
	}
	for _, entry := range allow {
		if !slices.Contains(c.Allow, entry) {
			return nil, problem.New("an allowed path now leads to "+entry, "ask again")
		}
	}
	if err := c.makeFolders(); err != nil {
		return nil, fmt.Errorf("cannot prepare the sandbox: %w", err)
	}
	p := &planner{pinned: map[string]bool{}}
	found := c.findPlaces(dir)
	for _, path := range slices.Concat(allow, found.named(allow)) {
		p.allowed = append(p.allowed, realPath(path))
	}
	var closed []string
	for _, path := range neverOpen(c.Home) {
		p.add(confine.Hide, path, "")
		closed = append(closed, realPath(path))
	}
	for _, path := range slices.Concat(found.hidden(), c.Empty) {
		p.cover(path)
	}
	for _, path := range startupFiles() {
		if !p.isAllowed(path) {
			p.add(confine.ReadOnly, path, "")
		}
	}
	for path, content := range sshIncludes() {
		p.add(confine.Replace, path, content)
	}
	for _, path := range slices.Concat(found.kept, p.allowed) {
		if target := realPath(path); target != "" && !withinAny(target, closed) {
			p.keep(path)
		}
	}
	for _, path := range append([]string{c.PrivateDir}, c.Shares...) {
		p.keep(path)
	}
	p.keep(c.SocketDir)
	program, _ := os.Executable()
	for _, path := range []string{program, c.SocketDir, SocketParent()} {
		p.add(confine.ReadOnly, path, "")
	}
	p.add(confine.Terminals, "/dev/pts", "")
	if p.hides(realPath(dir)) {
		return nil, problem.New(fmt.Sprintf("cannot run in %q: the sandbox hides that folder", dir), "run it in another")
	}

	home := realPath(c.Home)
	plan := newPlan(home)
	plan.AbstractSockets = found.abstractBus && slices.Contains(allow, Keyring)
	// Pins come first, while the stage can be reached; then folders before what they hold.
	slices.SortFunc(p.mounts, func(a, b confine.Mount) int {
		return cmp.Or(cmp.Compare(min(a.Kind, confine.Keep), min(b.Kind, confine.Keep)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})
	plan.Mounts = append(slices.Compact(p.mounts), confine.Mount{Kind: confine.ReadOnly, Path: home})
	return plan, nil
}

// makeFolders makes what must be covered now, to stay hidden once it is used.
func (c *Config) makeFolders() error {
	_ = MakePrivate(SocketParent()) // if it is another's, no window uses it
	for _, dir := range []string{c.Home, cmp.Or(c.SocketDir, c.Home)} {
		if !filepath.IsAbs(dir) {
			return fmt.Errorf("%q is not an absolute path", dir)
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	_ = os.Mkdir(tmuxDir(), 0o700) // tmux could not make it either
	if safefile.Exists(cmp.Or(os.Getenv("CODEX_HOME"), os.Getenv("HOME")+"/.codex")) {
		_ = os.Mkdir(codexDir(), 0o700)
	}
	_, err := PrivateParent()
	return err
}

func (p *planner) isAllowed(path string) bool {
	return len(p.allowed) > 0 && withinAny(realPath(path), p.allowed)
}

// cover empties a folder, file or socket, unless it is allowed.
func (p *planner) cover(path string) {
	info, err := os.Stat(path)
	switch {
	case err != nil || p.isAllowed(path):
	case info.IsDir():
		p.add(confine.Hide, path, "")
	default:
		p.add(confine.Replace, path, "")
	}
}

// keep shows path, if a folder above it is hidden. Call it after the covers.
func (p *planner) keep(path string) {
	for _, path := range []string{realPath(path), filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))} {
		if p.hides(path) {
			p.mounts = append(p.mounts, confine.Mount{Kind: confine.Keep, Path: path})
		}
	}
}

// hides reports whether the nearest mount at or above path is a cover.
func (p *planner) hides(path string) bool {
	var nearest confine.Mount
	for _, m := range p.mounts {
		if (m.Kind == confine.Hide || m.Kind == confine.Keep) && walk.Inside(m.Path, path) && len(m.Path) > len(nearest.Path) {
			nearest = m
		}
	}
	return nearest.Kind == confine.Hide
}

func (p *planner) add(kind confine.Kind, path, content string) {
	if target := realPath(path); target != "" {
		p.mounts = append(p.mounts, confine.Mount{Kind: kind, Path: target, Content: content})
		p.pinWayTo(filepath.Clean(path), target)
	}
}

// pinWayTo pins the folders and links that lead to target. If one were renamed,
// the next sandbox would miss what this one covers.
func (p *planner) pinWayTo(path, target string) {
	for ; path != "/"; path = filepath.Dir(path) {
		parent := realPath(filepath.Dir(path))
		step := filepath.Join(parent, filepath.Base(path))
		if parent == "" || p.pinned[step] {
			return
		}
		p.pinned[step] = true
		kind := confine.Pin
		if next, err := os.Readlink(step); err == nil {
			if !filepath.IsAbs(next) {
				next = parent + "/" + next
			}
			kind = confine.PinLink
			p.pinWayTo(filepath.Clean(next), target)
		}
		if step != target && unix.Access(parent, unix.W_OK) == nil {
			p.mounts = append(p.mounts, confine.Mount{Kind: kind, Path: step})
		}
	}
}
