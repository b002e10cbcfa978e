// Hush lets a coding agent use a secret without seeing it.
package main

import (
	"os"

	"hush/ui/cli"
	"hush/ui/early"
)

func main() {
	early.Start()
	os.Exit(cli.Main(os.Args[1:]))
}
