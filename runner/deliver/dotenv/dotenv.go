// Package dotenv makes .env exist in the working folder for a run: a link to a
// private file, which runs with the same values share.
package dotenv

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"hush/runner/deliver"
	"hush/runner/sandbox"
	"hush/runner/terms"
	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/shell"
)

// A link leads to PARENT/hush-dotenv-RANDOM/env. Each run that uses it holds a
// lock on its own copy, in the runs folder beside that. The copies differ at most
// in their stand-ins, and env is the newest that is still in use.
const (
	prefix  = "hush-dotenv-"
	envFile = "env"
	// commonFile holds all that the copies share.
	commonFile = "common"
	runsDir    = "runs"
)

const maxFile = 128 << 20

// File is the delivery of a .env file.
type File struct {
	dir, link string
	names     []string
	syntax    Syntax
	// Stored are the values behind the names, where they are stored ones.
	Stored deliver.Values
}

// New returns the delivery of these variables, as the command has them, in dir's .env.
func New(dir string, names []string, syntax Syntax) *File {
	return &File{dir: dir, link: filepath.Join(dir, ".env"), names: names, syntax: syntax}
}

// Check returns why .env cannot be made in dir, if that shows before the run.
func Check(dir string) error {
	f := New(dir, nil, Quoted)
	if safefile.Exists(f.link) && f.linked() == "" {
		return problem.New(f.link+" exists, and hush never replaces a file", "store its values with {}, and then delete it", problem.Do("import"))
	}
	if strings.Contains(dir, "\n") {
		return problem.New("hush cannot clean up in a folder with a line break in its name", "rename the folder")
	}
	return nil
}

// IsPrivate reports whether this process can read, as dir's .env, a file that a run keeps from sandboxes.
func IsPrivate(dir string) bool {
	folder := New(dir, nil, Quoted).linked()
	if folder == "" {
		return false
	}
	parent, _ := sandbox.PrivateParent()
	return filepath.Dir(folder) == parent && safefile.Exists(filepath.Join(folder, envFile))
}

// linked returns the folder that the link leads into, if it is one of hush's.
func (f *File) linked() string {
	target, _ := os.Readlink(f.link)
	if folder := filepath.Dir(target); filepath.IsAbs(target) && filepath.Base(target) == envFile && strings.HasPrefix(filepath.Base(folder), prefix) {
		return folder
	}
	return ""
}

func (f *File) Terms() []terms.Term {
	return []terms.Term{{Label: "In .env", Text: "all that it gets, in a file that lasts for the run", Vital: true, Grant: terms.Fixed("dotenv")}}
}

func (f *File) Start(run *deliver.Run) error {
	content, left := format(f.names, run.Env(), f.syntax)
	if len(left) > 0 {
		run.Note(errors.New("not in .env, which cannot hold them: " + strings.Join(left, ", ")))
	}
	common := f.common(run)
	for _, name := range f.names {
		if value := run.Getenv(name); f.syntax == Make && isSpecial(value) {
			run.Setenv(forMake(name, value))
		}
	}
	parent, err := sandbox.PrivateParent()
	if err != nil {
		return err
	}
	parents := []string{parent, os.TempDir()}
	if run.StandInsOnly {
		parent = os.TempDir() // the caller's sandbox must see it, and it holds no secret
	}
	return f.locked(func() error {
		if err := Check(f.dir); err != nil {
			return err
		}
		if err := hideFromGit(run.Context, f.dir); err != nil {
			return err
		}
		folder := f.linked()
		if folder != "" && liveCopy(folder) == "" {
			f.remove(folder, parents)
			folder = ""
		}
		if folder == "" {
			return f.create(run, filepath.Join(parent, prefix+strings.ToLower(rand.Text()[:10])), content, common, parents)
		}
		if now, err := safefile.Read(filepath.Join(folder, commonFile), int64(len(common))); err != nil || string(now) != common || filepath.Dir(folder) != filepath.Clean(parent) {
			return problem.New(f.link+" is in use by another run, which has other values", "wait for that run to end, or use another folder")
		}
		return f.join(run, folder, content, parents)
	})
}

// common returns the file's content less what is new in each run, such as a stand-in or a file's path.
func (f *File) common(run *deliver.Run) string {
	env := maps.Clone(run.Env())
	for _, value := range f.Stored {
		if given, set := env[value.Name]; set && given != value.Text.Reveal() {
			env[value.Name] = value.SetID + " " + value.Stored
		}
	}
	common, _ := format(f.names, env, f.syntax)
	return common
}

func (f *File) create(run *deliver.Run, folder, content, common string, parents []string) error {
	err := os.Mkdir(folder, 0o700)
	if err == nil {
		err = f.join(run, folder, content, parents)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, commonFile), []byte(common), 0o400)
	}
	if err == nil {
		err = os.Symlink(filepath.Join(folder, envFile), f.link)
	}
	if err != nil {
		return problem.With(fmt.Errorf("cannot make %s: %w", f.link, err), "run the command in a folder that you can write to")
	}
	return nil
}

// join counts the run among the file's users. The last to leave removes it, even if it was killed.
func (f *File) join(run *deliver.Run, folder, content string, parents []string) error {
	runs := filepath.Join(folder, runsDir)
	path := filepath.Join(runs, rand.Text())
	run.Guard().IfKilled(fmt.Sprintf(`rm -f %s; if rmdir %s || [ ! -e %[2]s ]; then [ "$(readlink %s)" != %s ] || rm -f %[3]s; rm -rf %[5]s; fi`,
		shell.Quote(path), shell.Quote(runs), shell.Quote(f.link), shell.Quote(filepath.Join(folder, envFile)), shell.Quote(folder)))
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return err
	}
	mark, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	run.Shares = append(run.Shares, folder)
	run.After(func() {
		leave := func() error {
			_, _ = os.Remove(path), mark.Close()
			live := liveCopy(folder)
			if live == "" {
				f.remove(folder, parents)
				return nil
			}
			return publish(folder, live)
		}
		if f.locked(leave) != nil {
			_ = leave() // the working folder has gone
		}
		if info, err := os.Lstat(f.link); err == nil && info.Mode().IsRegular() {
			run.Note(problem.New("the command put a file in the place of .env, which stays and may hold the values", "delete it"))
		}
	})
	if _, err := mark.WriteString(content); err != nil {
		return err
	}
	return errors.Join(syscall.Flock(int(mark.Fd()), syscall.LOCK_EX), publish(folder, path))
}

// publish makes one run's copy the file that the link leads to.
func publish(folder, copyPath string) error {
	content, err := safefile.Read(copyPath, maxFile)
	if err != nil {
		return err
	}
	return safefile.WriteMode(filepath.Join(folder, envFile), content, 0o400)
}

// liveCopy returns the copy of a run that is still under way, if there is one.
func liveCopy(folder string) string {
	marks, _ := safefile.List(filepath.Join(folder, runsDir))
	for _, name := range marks {
		mark, err := os.OpenFile(filepath.Join(folder, runsDir, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		err = syscall.Flock(int(mark.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
		mark.Close()
		if err != nil {
			return mark.Name()
		}
	}
	return ""
}

// remove leaves whatever has taken the link's place, and any folder that hush cannot have made.
func (f *File) remove(folder string, parents []string) {
	if f.linked() == folder {
		_ = os.Remove(f.link)
	}
	for _, parent := range parents {
		if filepath.Dir(folder) == filepath.Clean(parent) {
			_ = os.RemoveAll(folder)
		}
	}
}

// locked keeps runs that start and end at once apart, by a lock on the working folder itself.
func (f *File) locked(do func() error) error {
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Anyone can hold this lock, so it is not waited for without end.
	for range 200 {
		if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		time.Sleep(25 * time.Millisecond)
	}
	return do()
}
