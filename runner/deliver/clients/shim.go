package clients

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hush/runner/deliver"
	"hush/runner/policy"
	"hush/vault/shell"
)

// shim is a script that comes before a client on the PATH, and tells it where
// to connect. It looks at each call, so a call that names a server of its own
// gets nothing, even inside a shell line.
type shim struct {
	program string
	grammar
	// when is a condition, and prepare is commands, in the shell's language.
	// Both may hold values: they go in a private file.
	when, prepare string
	// login is the variable that prepare and args were made from, if there is one.
	login string
	// args come before the caller's. They hold no secret.
	args []string
}

// grammar is what a shim knows of a client's arguments. All but valued are a shell's case patterns.
type grammar struct {
	// valued are the short options that take a value. What comes before one in -Ath is dropped.
	valued string
	// server matches an argument that names a server.
	server string
	// reconnects matches a statement that may take the password to another server, or may only look like one.
	reconnects string
	// skips matches an option whose value is the next argument, and names no server.
	skips string
	// text matches an argument that names no server, whatever it holds.
	text string
	// optionsFirst is true if the words after a client's command are data.
	optionsFirst bool
	// fallback is added to the arguments unless one matches given.
	given, fallback string
}

const shimScript = `#!/bin/sh
hush_skip= hush_given= hush_reconnects= hush_before=
for hush_arg do
	case $hush_arg in %[2]s) hush_reconnects=1;; esac
	%[11]s
	if [ -n "$hush_skip" ]; then hush_skip=; continue; fi
	%[3]s
	case $hush_arg in %[4]s) hush_given=1;; esac
	case $hush_arg in %[10]s) ;; %[5]s) exec %[1]s "$@";; %[6]s) hush_skip=1;; esac
done
hush_ready=
[ ! -r %[7]s ] || . %[7]s
[ -n "$hush_ready" ] || exec %[1]s "$@"
if [ -n "$hush_reconnects" ]; then
	echo "hush: an argument looks like a command to connect to another server, so nothing was run" >&2
	echo "hint: name that server with -h; or, if it is only text, give the SQL on stdin" >&2
	exit 125
fi
[ -n "$hush_given" ] || set -- %[8]s "$@"
exec %[1]s %[9]s "$@"
`

// install does nothing if the client is not there.
func (s shim) install(run *deliver.Run, command deliver.Command) error {
	dir, err := run.Dir()
	if err != nil {
		return err
	}
	dir = filepath.Join(dir, "bin")
	path := filepath.Join(dir, s.program)
	client, direct := command.Program, len(command.Args) > 0 && filepath.Base(command.Args[0]) == s.program
	if !direct {
		found, err := policy.Inspect([]string{s.program}, command.Dir, run.Getenv("PATH"))
		if err != nil {
			return nil
		}
		client = found.Program
	}
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	settings, err := run.PrivateFile("client."+s.program, fmt.Sprintf("if %s; then\n%s%s\nhush_ready=1\nfi\n", cmp.Or(s.when, ":"), s.checkLogin(run), s.prepare))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(s.script(client, settings)), 0o700); err != nil {
		return err
	}
	if before := run.Getenv("PATH"); !strings.HasPrefix(before, dir+":") {
		run.Setenv("PATH", dir+":"+cmp.Or(before, policy.DefaultPath))
	}
	if direct {
		run.Program = path
	}
	return nil
}

// checkLogin stops a client whose login a script has changed. Left alone, it would go to its default server.
func (s shim) checkLogin(run *deliver.Run) string {
	if s.login == "" {
		return ""
	}
	return fmt.Sprintf(`if ! %s; then
[ -n "${%[2]s-}" ] || return 0
echo "hush: %[2]s has been changed since hush run, and %[3]s does not read it, so nothing was run" >&2
echo "hint: name the server or the database with the client's own options" >&2
exit 125
fi
`, unchanged(run, s.login), s.login, s.program)
}

func (s shim) script(client, settings string) string {
	const never = "--hush-matches-nothing"
	ungroup := ""
	if s.valued != "" {
		ungroup = `case $hush_arg in -[!-]*) hush_arg=-${hush_arg#"${hush_arg%%[` + s.valued + `]*}"};; esac`
	}
	endOptions := ""
	if s.optionsFirst { // a word after an option may be its value
		endOptions = `case $hush_before in -*) ;; *) case $hush_arg in [!-]*) break;; esac;; esac; hush_before=$hush_arg`
	}
	args := make([]string, len(s.args))
	for i, arg := range s.args {
		args[i] = shell.Quote(arg)
	}
	return fmt.Sprintf(shimScript, shell.Quote(client), cmp.Or(s.reconnects, never), ungroup, cmp.Or(s.given, never),
		cmp.Or(s.server, never), cmp.Or(s.skips, never), shell.Quote(settings), s.fallback, strings.Join(args, " "), cmp.Or(s.text, never), endOptions)
}

// unchanged is the condition that a variable has its present value, or none if
// it has none. One that a script has set since says where the script wants to go.
func unchanged(run *deliver.Run, name string) string {
	return fmt.Sprintf(`[ "${%s-}" = %s ]`, name, shell.Quote(run.Getenv(name)))
}

// isShellName leaves out the names with a dot or a dash, which no script can read.
func isShellName(name string) bool {
	return !strings.ContainsAny(name, ".-") && (name[0] < '0' || name[0] > '9')
}
