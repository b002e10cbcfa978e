// Package search looks for stored secrets in a caller's text. For a process that
// cannot use the key the window does it: the caller sends the bytes, and the window opens no path.
package search

import (
	"bytes"
	"cmp"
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
	findQuery, findTimeout = "search", 30 * time.Second
	// maskTimeout is shorter than any client waits for a hook.
	maskQuery, maskTimeout = "mask", 10 * time.Second
	// keep is how long the window reuses the secrets that it has read, and takes a process's questions for one search.
	keep = 5 * time.Second
)

type question struct {
	Text []byte `json:"text"`
	// Dir asks for Unsearched, of the project there.
	Dir string `json:"dir,omitempty"`
}

type answer struct {
	Secrets    int     `json:"secrets"`
	Found      []place `json:"found,omitempty"`
	Unsearched string  `json:"unsearched,omitempty"`
}

type place struct {
	Name string `json:"name"`
	Line int    `json:"line"`
}

// Serve has a window's queue answer searches. project is the window's own.
func Serve(q *queue.Queue, manager *sets.Manager, project sets.Project) {
	s := &server{manager: manager, project: project}
	queue.Handle(q, findQuery, s.find)
	queue.Handle(q, maskQuery, s.mask)
}

type server struct {
	manager *sets.Manager
	project sets.Project
	// maskedFor holds the programs that are logged already: a client asks at every tool call.
	maskedFor sync.Map

	mu      sync.Mutex
	finder  *mask.Finder // nil once it is older than keep
	secrets int
	closed  []*vault.Set
	logged  map[int]bool // by process
}

// mask reads the secrets anew, since one that was stored a moment ago must not reach a model.
func (s *server) mask(pid int, texts []string) (Masked, error) {
	if !s.manager.Vault.Keys.Unprompted() {
		return Masked{}, keystore.ErrLocked
	}
	event := searchBy(pid)
	if _, known := s.maskedFor.LoadOrStore(event.PID, true); !known {
		_ = s.manager.Vault.Record(event)
	}
	return Mask(s.manager, s.project, texts, event)
}

func searchBy(pid int) audit.Event {
	process := policy.Behind(pid)
	return audit.Event{Who: cmp.Or(process.Name, "unknown"), PID: process.PID, Action: audit.Search, What: "text sent to the window"}
}

func (s *server) find(pid int, q question) (a answer, err error) {
	finder, secrets, err := s.begin(pid)
	if err != nil {
		return a, err
	}
	a.Secrets = secrets
	if q.Dir != "" {
		a.Unsearched, err = s.unsearched(q.Dir)
		return a, err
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
		_ = s.manager.Vault.Record(searchBy(pid))
	}
	return s.finder, s.secrets, nil
}
