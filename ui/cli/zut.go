package cli

import (
	"os"

	"hush/ui/agent/zut"
)

type zutCmd struct{}

func (*zutCmd) Help() string {
	return example("zut starts this itself, and speaks its extension protocol on stdin and stdout.", "hush setup zut")
}

func (*zutCmd) Run(s *session) error {
	if isTerminal(os.Stdin) {
		s.notice("waiting for zut on stdin; `hush setup zut` installs the extension, and Ctrl-C ends this")
	}
	defer connectClient()()
	return zut.Serve(os.Stdin, os.Stdout, currentVersion())
}
