// Hush lets a coding agent use a secret without seeing it.
package main

import (
	"os"

	"hush/ui/cli"
	"hush/vault/startup"
)

func main() {
	startup.Finish()
	os.Exit(cli.Main(os.Args[1:]))
}
