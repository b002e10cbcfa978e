package cli

import (
	"os"

	"hush/ui/demo"
)

type demoCmd struct {
	Refund bool `hidden:""` // the demo starts hush again as its sample application
}

func (*demoCmd) Help() string {
	return example("It opens the window over a throw-away vault, where a sample agent runs real commands. With no terminal it prints that exchange. "+
		"Your own vault and key are not touched, and nothing is left behind.", "hush demo")
}

func (c *demoCmd) Run(*session) error {
	if c.Refund {
		return demo.Refund(os.Stdout)
	}
	return demo.Run(isTerminal(os.Stdin) && isTerminal(os.Stdout), os.Stdout)
}
