// Package gatetest gives a test a gate over a small vault of its own.
package gatetest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"hush/runner"
	"hush/sets"
	"hush/vault/secret"
)

// The values in the project's set, "shop". PORT is plain, and API_KEY has hosts.
const (
	APIKey   = "sk_test_FAKE4eC39HqLyjWDarjtT1zdp7dc"
	Password = "FAKE-hunter2-correct-horse"
)

// World is a gate and a project that uses one set.
type World struct {
	Gate *runner.Gate
	Sets *sets.Manager
	Dir  string
	t    testing.TB
}

// New returns a world that is removed when the test ends.
func New(t testing.TB) *World {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	t.Setenv("HOME", root)
	t.Setenv("HUSH_KEYRING", "off")
	t.Setenv("HUSH_IDENTITY", "")
	manager := sets.Open(filepath.Join(root, "home"))
	w := &World{Gate: runner.New(manager), Sets: manager, Dir: filepath.Join(root, "shop"), t: t}
	Must(t, os.Mkdir(w.Dir, 0o700))
	w.Add("", sets.New{Name: "API_KEY", Value: secret.New(APIKey), Hosts: []string{"api.example.test"}},
		sets.New{Name: "DB_PASSWORD", Value: secret.New(Password)}, sets.New{Name: "PORT", Value: secret.New("3000"), Plain: true})
	return w
}

// Another returns the gate that a second process would have.
func (w *World) Another() *runner.Gate { return runner.New(sets.Open(w.Gate.Home())) }

// Project returns the project as it is now.
func (w *World) Project() sets.Project {
	w.t.Helper()
	project, err := w.Sets.Project(w.Dir)
	Must(w.t, err)
	return project
}

// Add stores values in the named set, or in the project's own.
func (w *World) Add(set string, values ...sets.New) sets.Saved {
	w.t.Helper()
	saved, err := w.Sets.Add(sets.Target{Project: w.Project(), Set: set}, values...)
	Must(w.t, err)
	return saved
}

// Script writes a shell script into the project, and returns how to call it.
func (w *World) Script(name, body string) string {
	w.t.Helper()
	Must(w.t, os.WriteFile(filepath.Join(w.Dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return "./" + name
}

// Run returns an agent's request to run a command.
func (w *World) Run(args ...string) runner.Request {
	return runner.Request{
		Caller: runner.Caller{Name: "test-agent", Agent: true, Tool: true, PID: os.Getpid()}, Dir: w.Dir,
		Run: &runner.Run{Args: args, Environ: []string{"PATH=" + os.Getenv("PATH")}, OneOutput: true},
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await ends the test unless done comes to report true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}
