package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"hush/runner/proc"
	"hush/scan/mask"
	"hush/vault/problem"
)

// maxNotes bounds the lines that a command's connections can add to its result.
const maxNotes = 8

// Run is one run of a command, as its deliveries prepare and serve it. Only
// Use and Note may be called once [Delivery.Start] has returned.
type Run struct {
	// Context ends with the command.
	Context context.Context
	// Own is the person's environment, never an agent's. Its proxy and CA
	// settings decide how hush reaches and verifies a server.
	Own []string
	// Use is called before each dial or request that would send a secret. It
	// waits for the person where it must, and logs the use. Its error is for
	// the command to read.
	Use func(ctx context.Context, use Use) error
	// Redact takes out of text about a place the parts of a login that are stored as secrets.
	Redact func(text string) string
	// Unheld returns the secrets of the run's sets that the command does not get as they are.
	Unheld func() []mask.Secret
	// Stdin replaces the caller's, unless it is nil.
	Stdin io.Reader
	// Program replaces the file to execute, unless it is empty.
	Program string
	// Shares are private folders that it has in common with other runs, and that its sandbox must show.
	Shares []string
	// StandInsOnly is true if the command holds no real secret, so that its files need no hiding.
	StandInsOnly bool

	env     map[string]string
	hidden  []mask.Secret
	guard   *proc.Guard
	end     context.CancelFunc
	after   []func()
	hints   []problem.Problem
	shared  map[reflect.Type]io.Closer
	private string
	public  string

	mu    sync.Mutex
	notes []problem.Problem
}

// NewRun returns a run whose command has the environment env so far. It takes the map over.
func NewRun(env map[string]string, guard *proc.Guard) *Run {
	r := &Run{Redact: func(text string) string { return text }, env: env, guard: guard, shared: map[reflect.Type]io.Closer{}}
	r.Unheld = func() []mask.Secret { return nil }
	r.Context, r.end = context.WithCancel(context.Background())
	return r
}

// Getenv returns a variable as the command would get it so far.
func (r *Run) Getenv(name string) string { return r.env[name] }

// Setenv gives the command a variable.
func (r *Run) Setenv(name, value string) { r.env[name] = value }

// Unsetenv takes a variable from the command.
func (r *Run) Unsetenv(name string) { delete(r.env, name) }

// Env returns the command's whole environment so far. It is not a copy.
func (r *Run) Env() map[string]string { return r.env }

// Hide masks text in the command's output as if it were the named secret.
func (r *Run) Hide(name, text string) {
	r.hidden = append(r.hidden, mask.Secret{Name: name, Value: text})
}

// Hidden returns what was given to [Run.Hide].
func (r *Run) Hidden() []mask.Secret { return r.hidden }

// PrivateFile writes a file that may hold what the command gets, and returns its
// path. It goes when the run ends, even if hush is killed.
func (r *Run) PrivateFile(name, content string) (path string, err error) {
	if r.StandInsOnly {
		return writeIn(r.Dir, name, content)
	}
	return writeIn(r.hiddenDir, name, content)
}

// CallersFile is [Run.PrivateFile] for a value that the caller had, which may be
// a real one in any run. It is hidden unless the caller's own sandbox forbids that.
func (r *Run) CallersFile(name, content string) (path string, err error) {
	if path, err = writeIn(r.hiddenDir, name, content); err != nil {
		return r.PrivateFile(name, content)
	}
	return path, nil
}

func writeIn(folder func() (string, error), name, content string) (path string, err error) {
	if name != filepath.Base(name) {
		return "", fmt.Errorf("%q is not a file's name", name)
	}
	dir, err := folder()
	if err == nil {
		path = filepath.Join(dir, name)
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		return "", problem.With(fmt.Errorf("cannot write a private file: %w", err), "check that TMPDIR is a folder with free space")
	}
	return path, nil
}

func (r *Run) hiddenDir() (_ string, err error) {
	if r.private == "" {
		r.private, err = r.guard.PrivateDir()
	}
	return r.private, err
}

// PrivateDir returns the folder of the run's private files, or "" if it has none.
func (r *Run) PrivateDir() string { return r.private }

// Dir returns a folder for the run's sockets and for files that hold no real
// value. No sandbox hides it. It goes when the run ends, even if hush is killed.
func (r *Run) Dir() (_ string, err error) {
	if r.public == "" {
		if r.public, err = r.guard.TempDir(); err != nil {
			return "", problem.With(fmt.Errorf("cannot make a temporary folder: %w", err), "check that TMPDIR is a folder with free space")
		}
	}
	return r.public, nil
}

// Guard returns what removes the run's files if hush is killed.
func (r *Run) Guard() *proc.Guard { return r.guard }

// Note tells of an error, which holds no value, in the run's result.
func (r *Run) Note(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.notes) < maxNotes && !slices.ContainsFunc(r.notes, func(told problem.Problem) bool { return told.Error() == err.Error() }) {
		r.notes = append(r.notes, problem.Of(err))
	}
}

// Hint is [Run.Note] for an error that matters only if the command failed and no note says why. Call it from [Run.After].
func (r *Run) Hint(err error) { r.hints = append(r.hints, problem.Of(err)) }

// Hints returns what was given to [Run.Hint].
func (r *Run) Hints() []problem.Problem { return r.hints }

// After has do called once the command has ended, later ones first.
func (r *Run) After(do func()) { r.after = append(r.after, do) }

// Shared returns the run's one T, such as a proxy that several deliveries use.
// The first call starts it, and it is closed when the run ends.
func Shared[T io.Closer](r *Run, start func() (T, error)) (T, error) {
	if started, ok := r.shared[reflect.TypeFor[T]()].(T); ok {
		return started, nil
	}
	started, err := start()
	if err == nil {
		r.shared[reflect.TypeFor[T]()] = started
	}
	return started, err
}

// End is the phase after the command: it closes listeners and connections, and returns the notes.
func (r *Run) End() (notes []problem.Problem, err error) {
	r.end()
	for _, do := range slices.Backward(r.after) {
		do()
	}
	for _, started := range r.shared {
		err = errors.Join(err, started.Close())
	}
	r.after, r.shared = nil, nil
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notes), err
}

// Holds reports whether path is in the folder of [Run.Dir].
func (r *Run) Holds(path string) bool { return r.public != "" && filepath.Dir(path) == r.public }
