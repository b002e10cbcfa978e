package cli

import (
	"errors"

	"hush/runner/queue"
	"hush/sets"
	"hush/vault"
	"hush/vault/keystore"
	"hush/vault/problem"
)

// session is what every command is handed.
type session struct {
	output
	command string // as in "sets rm"
	// homeHidden is true in a sandbox, where only the window can read the vault.
	homeHidden bool
	// callersDir is set, with vault, when the window runs a listing for another process.
	callersDir string

	// Set by open.
	vault   *sets.Manager
	project sets.Project
}

// open finds the vault and the working folder's project.
func (s *session) open() error { return s.openAt(".") }

func (s *session) openAt(dir string) (err error) {
	if s.callersDir != "" {
		s.project, err = s.vault.Project(s.callersDir)
		return err
	}
	home, err := vault.Home()
	if err != nil {
		return err
	}
	s.vault = sets.Open(home)
	if !s.homeHidden {
		s.vault.Vault.Notify, s.vault.Vault.Keys.Notify = s.notice, s.notice
	}
	_, byAgent := s.agent()
	s.vault.Vault.Keys.NoDialogs = byAgent
	if !byAgent && hasTerminal() {
		s.vault.Vault.Keys.Prompt = ask
	}
	s.project, err = queue.ProjectAt(s.vault, dir)
	return err
}

// openSet is open, and finds the named set.
func (s *session) openSet(name string) (*vault.Set, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	return s.vault.Find(s.project, name)
}

// layers resolves the named sets, or the project's, and passes on their notices.
func (s *session) layers(choice sets.Choice) (sets.Layers, error) {
	if err := s.open(); err != nil {
		return sets.Layers{}, err
	}
	layers, err := s.vault.Select(s.project, choice)
	s.notices(layers.Notices())
	return layers, err
}

// besideUnlockedWindow corrects the next step for a locked key where the window has been unlocked already.
func (s *session) besideUnlockedWindow(err error) error {
	if s.vault == nil || !errors.Is(err, keystore.ErrLocked) || s.vault.Vault.Keys.Unlocked() || s.vault.Vault.Keys.Prompt != nil {
		return err
	}
	if status, _ := queue.StatusOf(s.vault.Vault.Home); !status.Unlocked {
		return err
	}
	return problem.With(err, "the window is unlocked, but keeps the key to itself: do this there, or run the command in a terminal, where it asks for the passphrase")
}
