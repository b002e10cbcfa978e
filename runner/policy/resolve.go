package policy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"hush/runner/proc"
	"hush/vault/problem"
)

const (
	// DefaultPath is searched where PATH is empty.
	DefaultPath = "/usr/local/bin:/usr/bin:/bin"
	maxLinks    = 40
)

// resolve finds a command as a shell in dir would. Its last symlink is kept:
// a virtual environment's python, for one, depends on the path that it is run by.
func resolve(command, dir, path string) (program string, err error) {
	candidates := []string{command}
	if !strings.Contains(command, "/") {
		candidates = nil
		for _, folder := range filepath.SplitList(cmp.Or(path, DefaultPath)) {
			candidates = append(candidates, cmp.Or(folder, ".")+"/"+command)
		}
	}
	var unusable error
	for _, candidate := range candidates {
		candidate = absolute(candidate, dir)
		info, err := os.Stat(candidate)
		switch {
		case err != nil, info.IsDir() && !strings.Contains(command, "/"):
		case info.IsDir():
			unusable = cannotExecute(candidate, "it is a folder", "name a program")
		case info.Mode().IsRegular() && unix.Access(candidate, unix.X_OK) == nil:
			return candidate, nil
		case unusable == nil:
			unusable = cannotExecute(candidate, "permission denied", "make it executable with chmod +x, or name its interpreter first")
		}
	}
	return "", cmp.Or(unusable, notFound(command, dir))
}

// absolute leaves a path with .. to the file system, since a symlink may precede it.
func absolute(path, dir string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	if strings.Contains(path, "/../") {
		folder, name := filepath.Split(path)
		if actual, err := filepath.EvalSymlinks(folder); err == nil {
			return filepath.Join(actual, name)
		}
		return path
	}
	return filepath.Clean(path)
}

func cannotExecute(path, reason, next string) error {
	return problem.With(fmt.Errorf("%w %q: %s", proc.ErrCannotExecute, path, reason), next)
}

func notFound(command, dir string) error {
	next := "check the spelling, and that it is on PATH"
	switch info, err := os.Stat(absolute(command, dir)); {
	case strings.ContainsAny(command, " \t\n"):
		next = "give the program and each of its arguments separately: no shell reads this"
	case strings.Contains(command, "="):
		next = `set variables in hush's own environment, or in a tool's argument "env"`
	case strings.Contains(command, "/"):
		next = "check the path"
	case err == nil && !info.IsDir():
		next = "for the file in this folder, write " + Quote([]string{"./" + command})
	}
	return problem.With(fmt.Errorf("%w: %q", proc.ErrNotFound, command), next)
}

// namesOf lists the names of a program: as it was called, then along its symlinks.
// A multi-call binary is what it is called as, so its own name is left out.
func namesOf(command, program string) []string {
	names := []string{nameOf(command)}
	for range maxLinks {
		target, err := os.Readlink(program)
		if err != nil || slices.Contains(multiCall, nameOf(target)) {
			break
		}
		folder, _ := filepath.EvalSymlinks(filepath.Dir(program))
		program = absolute(target, folder)
		names = append(names, nameOf(program))
	}
	for _, name := range slices.Clone(names) {
		names = append(names, family(name))
	}
	return slices.Compact(names)
}

var multiCall = []string{"busybox", "toybox", "coreutils"}

// family drops a version or flavour: python3.12, ksh93, nc.openbsd, gbase64.
func family(name string) string {
	switch plain, _, _ := strings.Cut(name, "."); {
	case slices.Contains([]string{"nc.openbsd", "nc.traditional", "telnet.netkit"}, name):
		return plain
	case name == "netcat":
		return "nc"
	case slices.Contains([]string{"ash", "mksh", "rbash", "yash"}, name):
		return "sh"
	case slices.Contains([]string{"genv", "gprintenv", "gbase64", "god", "gtimeout", "gnice", "gnohup", "gstdbuf", "gxargs", "gtime", "gawk", "mawk", "nawk"}, name):
		return name[1:]
	case name == "nodejs":
		return "node"
	}
	if bare := strings.TrimRight(name, "0123456789.-"); slices.Contains(shells, bare) || slices.Contains([]string{"python", "pypy", "perl", "ruby", "php", "lua", "node", "socat", "wget"}, bare) {
		return bare
	}
	return name
}
