// Package clients makes command-line clients work with stored values as they
// come: psql with DATABASE_URL, git with a token, stripe with STRIPE_SECRET_KEY.
//
// It starts after the other deliveries and passes on only what the command has
// by then, which may be a stand-in.
package clients

import (
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/terms"
	"hush/vault/varname"
)

// setup is what one client is told.
type setup struct {
	// text says so to a person, as in "psql connects with DATABASE_URL".
	text  string
	start func(*deliver.Run) error
}

type delivery []setup

// Plan returns the delivery for the clients that a command line names, or nil.
func Plan(command deliver.Command, given deliver.Values) deliver.Delivery {
	var planned delivery
	for _, program := range Programs(command) {
		planned = append(planned, setupsFor(program, command, given)...)
	}
	if len(planned) == 0 {
		return nil
	}
	return planned
}

// setupsFor returns what a program would be told of the given values.
func setupsFor(program string, command deliver.Command, given deliver.Values) []setup {
	switch program {
	case "git":
		return slices.Concat(gitSetup(given), sshSetup("ssh", command, given))
	case "ssh", "rsync":
		return sshSetup("ssh", command, given)
	case "scp", "sftp":
		return sshSetup(program, command, given)
	case "mongosh":
		return mongoSetup(command, given)
	}
	if client, ok := databaseClient(program); ok {
		return client.plan(command, given)
	}
	return aliasSetup(program, given)
}

// Needs describes the value that a program must be told of, since it reads none by itself. For any other it is empty.
func Needs(program string) string {
	switch program {
	case "git":
		return "a token with its remote's host among its hosts, or for an SSH remote a key"
	case "ssh", "scp", "sftp":
		return "an SSH private key"
	case "mongosh":
		return "a MongoDB URL"
	}
	if client, ok := databaseClient(program); ok {
		return "a " + client.kind.Name + " URL, or a host, user and password"
	}
	return ""
}

// Programs returns the names of all that a command line may run, in a wrapper,
// a shell line or a pipe. A word that only looks like one does no harm.
func Programs(command deliver.Command) []string {
	const maxWords = 256
	programs := []string{command.Runtime}
	for i, arg := range command.Args {
		if i > 0 && command.Runtime != "" && filepath.Base(command.Args[0]) == command.Runtime && !runsOthers(command.Runtime) {
			break
		}
		for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()`'\"", r) }) {
			if name := filepath.Base(word); len(programs) < maxWords && varname.Valid(name) && !slices.Contains(programs, name) {
				programs = append(programs, name)
			}
		}
	}
	return programs
}

func runsOthers(program string) bool {
	return strings.HasSuffix(program, "sh") && program != "ssh" && program != "mongosh" ||
		slices.Contains([]string{"watch", "find", "parallel", "hyperfine", "script", "npm", "pnpm", "yarn"}, program)
}

func (d delivery) Terms() (list []terms.Term) {
	for _, setup := range d {
		list = append(list, terms.Term{Label: "Client", Text: setup.text, Tone: terms.Quiet, Grant: terms.Free})
	}
	return list
}

func (d delivery) Start(run *deliver.Run) error {
	for _, setup := range d {
		if err := setup.start(run); err != nil {
			return err
		}
	}
	return nil
}
