package command

import (
	"cmp"
	"slices"

	"hush/runner/deliver"
	"hush/runner/deliver/aws"
	"hush/runner/deliver/clients"
	"hush/runner/deliver/database"
	"hush/runner/deliver/dotenv"
	"hush/runner/deliver/file"
	"hush/runner/deliver/httpkey"
	"hush/runner/deliver/mysql"
	"hush/runner/deliver/postgres"
	"hush/runner/deliver/redis"
	"hush/runner/deliver/ssh"
	"hush/runner/deliver/stdin"
	"hush/runner/deliver/variable"
	"hush/runner/terms"
)

var databases = []deliver.Protocol{postgres.Plan, mysql.Plan, redis.Plan, database.Either{Postgres: postgres.Kind(), MySQL: mysql.Kind()}.Plan, database.Other}

// Protocols are asked in turn for each secret's stand-in.
var Protocols = slices.Concat(databases, []deliver.Protocol{aws.Plan, ssh.Plan, httpkey.Plan})

// Deliveries plan the ways in which values reach a command besides its
// variables. They start in this order, once each variable has its value or its
// stand-in. One that does not apply returns nil.
var Deliveries = []func(Setting) deliver.Delivery{
	func(s Setting) deliver.Delivery { return variable.Aliases(s.Request.As) },
	func(s Setting) deliver.Delivery { return stdin.Name(s.Request.Stdin) },
	func(s Setting) deliver.Delivery { return file.New(sorted(s.Request.Files), s.Values) },
	func(s Setting) deliver.Delivery { return s.requesters },
	Setting.dotenv,
	func(s Setting) deliver.Delivery { return clients.Plan(s.Command, s.withKept()) },
}

// Setting is what a delivery is planned from.
type Setting struct {
	Request *Request
	Command deliver.Command
	// Values are those that the command gets in its environment, in any form.
	Values deliver.Values

	requesters restore
	// kept are the stored names for which the requester's own value wins, with that value.
	kept deliver.Values
}

// Names returns the variables that hush gives the command.
func (s Setting) Names() []string {
	names := slices.Clone(s.Request.Ask)
	for _, value := range s.Values {
		names = append(names, value.Name)
	}
	return sorted(names)
}

func (s Setting) withKept() deliver.Values {
	if len(s.kept) == 0 {
		return s.Values
	}
	return slices.SortedFunc(slices.Values(slices.Concat(s.Values, s.kept)), func(a, b deliver.Value) int { return cmp.Compare(a.Name, b.Name) })
}

func (s Setting) dotenv() deliver.Delivery {
	if !s.Request.Dotenv {
		return nil
	}
	// Where the requester's own value wins, it does so in the file too.
	names := sorted(slices.Concat(s.Names(), s.requesters.names))
	file := dotenv.New(s.Command.Dir, names, dotenv.SyntaxFor(clients.Programs(s.Command), s.Command.Args, s.Command.Dir))
	file.Stored = s.Values
	return file
}

// restore gives back to the requester the variables that are not hush's to set,
// though another delivery has had to: one for stdin alone, say.
type restore struct {
	names   []string
	environ map[string]string
}

func (restore) Terms() []terms.Term { return nil }

func (r restore) Start(run *deliver.Run) error {
	for _, name := range r.names {
		if value, set := r.environ[name]; set {
			run.Setenv(name, value)
		} else {
			run.Unsetenv(name)
		}
	}
	return nil
}

// NamesClient reports a command that names a program, such as psql, that must be told of its values.
func (r *Request) NamesClient() bool {
	return slices.ContainsFunc(clients.Programs(deliver.Command{Args: r.Args}), func(program string) bool { return clients.Needs(program) != "" })
}
