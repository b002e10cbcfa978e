// Package search has the window look for stored secrets on behalf of a process
// that cannot use the key. The caller sends the bytes, and the window opens no path.
package search

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"
	"time"

	"hush/runner/policy"
	"hush/runner/queue"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/crash"
	"hush/vault/keystore"
)

const (
	query   = "search"
	timeout = 30 * time.Second
	// A long text is sent in pieces, which overlap by more than a secret of any usual size takes.
	pieceSize, overlap = 4 << 20, 256 << 10
	// keep is how long the window reuses the secrets that it has read, and takes a process's questions for one search.
	keep = 5 * time.Second
)

type question struct {
	Text []byte `json:"text"`
	Mask bool   `json:"mask,omitempty"`
	// Dir asks for Unsearched, of the project there.
	Dir string `json:"dir,omitempty"`
}

type answer struct {
	Secrets    int     `json:"secrets"`
	Found      []place `json:"found,omitempty"`
	Masked     []byte  `json:"masked,omitempty"`
	Unsearched string  `json:"unsearched,omitempty"`
}

type place struct {
	Name string `json:"name"`
	Line int    `json:"line"`
}

// Serve has a window's queue answer searches. project is the window's own.
func Serve(q *queue.Queue, manager *sets.Manager, project sets.Project) {
	queue.Handle(q, query, (&server{manager: manager, project: project}).answer)
}

type server struct {
	manager *sets.Manager
	project sets.Project

	mu      sync.Mutex
	finder  *mask.Finder // nil once it is older than keep
	secrets int
	closed  []*vault.Set
	logged  map[int]bool // by process
}

func (s *server) answer(pid int, q question) (a answer, err error) {
	finder, secrets, err := s.begin(pid)
	if err != nil {
		return a, err
	}
	a.Secrets = secrets
	if q.Dir != "" {
		a.Unsearched, err = s.unsearched(q.Dir)
		return a, err
	}
	if q.Mask {
		a.Masked = []byte(finder.Mask(string(q.Text)))
		return a, nil
	}
	return a, finder.Find(bytes.NewReader(q.Text), func(name string, line int) { a.Found = append(a.Found, place{name, line}) })
}

func (s *server) unsearched(dir string) (string, error) {
	project, err := s.manager.Project(dir)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.manager.Unsearched(project, s.closed), nil
}

// begin logs a search, and returns what it looks for.
func (s *server) begin(pid int) (*mask.Finder, int, error) {
	if !s.manager.Vault.Keys.Unprompted() {
		return nil, 0, keystore.ErrLocked
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finder == nil {
		entries, closed, err := s.manager.Everything(s.project)
		if err != nil {
			return nil, 0, err
		}
		s.finder, s.logged = mask.NewFinder(mask.Stored(entries)), map[int]bool{}
		s.secrets, s.closed = len(s.finder.Names()), closed
		time.AfterFunc(keep, crash.Guard(func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.finder = nil
		}))
	}
	if !s.logged[pid] {
		s.logged[pid] = true
		process := policy.Behind(pid)
		_ = s.manager.Vault.Record(audit.Event{Who: cmp.Or(process.Name, "unknown"), PID: process.PID, Action: audit.Search, What: "text sent to the window"})
	}
	return s.finder, s.secrets, nil
}

// Window searches through the window of a home, as a [mask.Finder] would here.
type Window struct {
	home string
	// Secrets is how many it looks for.
	Secrets int

	mu  sync.Mutex
	err error
}

// Dial fails unless a window is open that has the key.
func Dial(home string) (*Window, error) {
	w := &Window{home: home}
	a, err := w.ask(question{})
	w.Secrets = a.Secrets
	return w, err
}

// Unsearched is [sets.Manager.Unsearched] for the project in dir, an absolute path.
func (w *Window) Unsearched(dir string) string {
	a, _ := w.ask(question{Dir: dir})
	return a.Unsearched
}

// Err returns why some text was not searched, if any was not.
func (w *Window) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Window) ask(q question) (answer, error) {
	if err := w.Err(); err != nil {
		return answer{}, err
	}
	a, err := queue.Query[answer](w.home, query, q, timeout)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, err)
	return a, err
}

// Mask returns text with the secrets masked, or nothing if the window does not answer.
func (w *Window) Mask(text string) string {
	a, _ := w.ask(question{Text: []byte(text), Mask: true})
	return string(a.Masked)
}

// Find is [mask.Finder.Find], but may report a place twice.
func (w *Window) Find(r io.Reader, found func(name string, line int)) error {
	var text bytes.Buffer
	for linesBefore := 0; ; {
		_, readErr := io.CopyN(&text, r, pieceSize)
		a, err := w.ask(question{Text: text.Bytes()})
		for _, at := range a.Found {
			found(at.Name, linesBefore+at.Line)
		}
		if errors.Is(readErr, io.EOF) {
			return err
		}
		err = cmp.Or(readErr, err)
		if err != nil {
			return err
		}
		linesBefore += bytes.Count(text.Next(text.Len()-overlap), []byte("\n"))
	}
}
