// Package sets knows which sets a project uses, layers them, and decides where
// and how a new secret is stored.
package sets

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hush/vault"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// Manager is a vault together with its bindings.
type Manager struct {
	Vault *vault.Vault
}

// Open returns the manager of a hush home. It touches no file.
func Open(home string) *Manager { return &Manager{vault.Open(home)} }

// Project is what a working folder belongs to.
type Project struct {
	// Dir is the working folder's real path.
	Dir  string
	Repo vault.Repo
	Git  bool
	// Folder names the project: its binding's folder, or else its repository's.
	Folder string
	// Binding is the nearest one above Dir. Its Folder is empty if there is none.
	Binding Binding

	userHome string
	bindings []Binding // every project's
}

// Root returns the project's folder in the checkout that Dir lies in.
func (p Project) Root() string {
	if sub, ok := within(p.Repo.ID, p.Folder); ok && !p.Binding.Here {
		return filepath.Join(p.Repo.Dir, sub)
	}
	return p.Folder
}

// Project returns the project that dir belongs to.
func (m *Manager) Project(dir string) (Project, error) {
	p, err := locate(dir)
	if err != nil {
		return p, err
	}
	if _, inside := within(p.Repo.Dir, realPath(m.Vault.Home)); inside && p.Git {
		if _, usual := within(p.Repo.Dir, p.userHome); !usual {
			return p, problem.New(fmt.Sprintf("hush's home, %s, is inside this repository", m.Vault.Home),
				"a repository must not hold keys or policy: unset HUSH_HOME, or point it outside")
		}
	}
	bindings, err := m.Bindings()
	return p.bound(bindings), err
}

// bound returns p with its nearest binding.
func (p Project) bound(bindings []Binding) Project {
	p.Folder, p.Binding, p.bindings = p.Repo.ID, Binding{}, bindings
	for dir := p.Dir; ; dir = filepath.Dir(dir) {
		i := indexOf(bindings, dir, true)
		if i < 0 {
			i = indexOf(bindings, p.shared(dir), false)
		}
		if i >= 0 && (dir == p.Dir || !p.TooWide(dir)) {
			p.Folder, p.Binding = bindings[i].Folder, bindings[i]
			break
		}
		if p.TooWide(dir) || p.Git && dir == p.Repo.Dir {
			break
		}
	}
	if !p.Git && p.Binding.Folder != "" && !isDir(p.Repo.SetsDir()) {
		p.Repo = vault.Repo{ID: p.Folder, Dir: p.Folder}
	}
	return p
}

// shared returns the name that every worktree has for dir.
func (p Project) shared(dir string) string {
	if sub, ok := within(p.Repo.Dir, dir); ok {
		return filepath.Join(p.Repo.ID, sub)
	}
	return dir
}

// locate finds dir's repository without running git, which would cost more than all the rest.
func locate(dir string) (Project, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
		abs = realDisk().trueCase(abs)
	}
	if err != nil || !isDir(abs) {
		return Project{}, problem.New(fmt.Sprintf("there is no folder %q", dir), "give a folder that exists")
	}
	home, _ := os.UserHomeDir()
	p, plain := Project{Dir: abs, userHome: realPath(home)}, ""
	for root := abs; root == abs || !p.TooWide(root); root = filepath.Dir(root) {
		if info, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			p.Git, p.Repo = true, vault.Repo{ID: root, Dir: root}
			if !info.IsDir() {
				p.Repo.ID = mainCheckout(root)
			}
			return p, nil
		}
		if plain == "" && isDir(vault.Repo{Dir: root}.SetsDir()) {
			plain = root
		}
		if p.TooWide(root) {
			break
		}
	}
	plain = cmp.Or(plain, abs)
	p.Repo = vault.Repo{ID: plain, Dir: plain}
	return p, nil
}

// mainCheckout returns the repository that a linked worktree belongs to, or root itself.
func mainCheckout(root string) string {
	gitDir := readPath(root, ".git", "gitdir: ")
	// Anyone can write a .git file that names a repository, so the repository must name it back.
	if gitDir == "" || readPath(gitDir, "gitdir", "") != filepath.Join(root, ".git") {
		return root
	}
	common := readPath(gitDir, "commondir", "")
	switch {
	case common != filepath.Dir(filepath.Dir(gitDir)):
		return root
	case filepath.Base(common) == ".git":
		return filepath.Dir(common)
	}
	return common
}

// readPath returns the real path that one of git's pointer files holds.
func readPath(dir, name, prefix string) string {
	data, err := safefile.Read(filepath.Join(dir, name), 1<<16)
	if err != nil {
		return ""
	}
	path := strings.TrimPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return realPath(path)
}

// TooWide reports the home folder or /, whose binding or repository must not reach everything below it.
func (p Project) TooWide(dir string) bool { return dir == filepath.Dir(dir) || dir == p.userHome }

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return realDisk().trueCase(resolved)
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(root, path string) (sub string, ok bool) {
	sub, err := filepath.Rel(root, path)
	return sub, err == nil && filepath.IsLocal(sub)
}

// FolderOf returns the folder in which to look for path's project.
func FolderOf(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}
