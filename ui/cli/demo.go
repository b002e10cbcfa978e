package cli

import (
	"os"

	"hush/ui/demo"
)

type demoCmd struct{}

func (*demoCmd) Help() string {
	return example("It opens the window over a throw-away vault, where a sample agent makes real MCP calls. With no terminal it prints that exchange. "+
		"Your own vault and key are not touched, and nothing is left behind.", "hush demo")
}

func (*demoCmd) Run(*session) error {
	return demo.Run(isTerminal(os.Stdin) && isTerminal(os.Stdout), os.Stdout)
}
