package cli

import (
	"os"

	"hush/ui"
)

// windowCmd is `hush` with no command.
type windowCmd struct{}

func (*windowCmd) Help() string { return example("", "hush") }

func (*windowCmd) Run(s *session) error {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return (&statusCmd{}).Run(s)
	}
	if err := s.open(); err != nil {
		return err
	}
	return ui.Run(ui.Options{Home: s.vault.Vault.Home, Dir: s.project.Dir, Serve: serveListings})
}
