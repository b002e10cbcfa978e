package cli

import (
	"hush/sets"
	"hush/vault"
)

// session is what every command is handed.
type session struct {
	output
	command string // as in "sets rm"

	// Set by open.
	vault   *sets.Manager
	project sets.Project
}

// open finds the vault and the working folder's project.
func (s *session) open() error { return s.openAt(".") }

func (s *session) openAt(dir string) error {
	home, err := vault.Home()
	if err != nil {
		return err
	}
	s.vault = sets.Open(home)
	s.vault.Vault.Notify, s.vault.Vault.Keys.Notify = s.notice, s.notice
	_, byAgent := s.agent()
	s.vault.Vault.Keys.NoDialogs = byAgent
	if !byAgent && hasTerminal() {
		s.vault.Vault.Keys.Prompt = ask
	}
	s.project, err = s.vault.Project(dir)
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
