package proxy

import (
	"debug/buildinfo"
	"go/version"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"hush/runner/deliver"
)

// Unfit says why a command cannot be sent through the proxy, or returns "" if
// nothing is known against it.
func Unfit(command deliver.Command) (reason string) { return unfit(command, runtime.GOOS) }

func unfit(command deliver.Command, system string) string {
	switch command.Runtime {
	case "java", "mvn", "mvnw", "gradle", "gradlew", "kotlin", "scala", "sbt", "clojure", "lein":
		return "Java ignores the proxy and CA variables"
	}
	switch {
	case system != "darwin":
	case command.Program == "/usr/bin/python3" || command.Program == "/usr/bin/ruby":
		return "Apple's " + filepath.Base(command.Program) + " ignores the CA variables"
	case builtWithOldGo(command.Program):
		return "on macOS, a program built with Go before 1.27 ignores the CA variables"
	}
	return ""
}

// maySkipProxy reports whether a command is likely to run Go or Ruby, which do not use the proxy for a loopback host.
func maySkipProxy(command deliver.Command) bool {
	for word := range strings.FieldsSeq(command.Runtime + " " + strings.Join(command.Args, " ")) {
		if slices.Contains([]string{"go", "ruby", "bundle", "rails", "rake", "rspec", "make"}, filepath.Base(word)) {
			return true
		}
	}
	_, err := buildinfo.ReadFile(command.Program)
	return err == nil
}

// lastProgram saves reading the same file for each of a command's secrets.
var lastProgram struct {
	sync.Mutex
	path  string
	oldGo bool
}

func builtWithOldGo(path string) bool {
	lastProgram.Lock()
	defer lastProgram.Unlock()
	if lastProgram.path != path {
		info, err := buildinfo.ReadFile(path)
		lastProgram.path, lastProgram.oldGo = path, err == nil && version.Compare(info.GoVersion, "go1.27") < 0
	}
	return lastProgram.oldGo
}
