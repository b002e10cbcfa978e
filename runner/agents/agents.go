// Package agents tells an agent's processes from a person's, and starts an
// agent in the sandbox.
package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"hush/runner/policy"
	"hush/runner/sandbox"
)

// Agent is the coding agent for which a process runs.
type Agent struct {
	Name string
	// Why says how that is known, as in "CLAUDECODE is set".
	Why string
}

// Current reports the agent for which this process runs, if any. hasTerminal
// says whether any standard file is a terminal. home is hush's, or "".
func Current(home string, hasTerminal bool) (Agent, bool) {
	if marker, found := policy.DetectAgent(os.Getenv, hasTerminal); found {
		return Agent{marker.Name, marker.Variable + " is set"}, true
	}
	if sandbox.Inside() {
		return Agent{"agent", "this is hush's sandbox"}, true
	}
	if hasTerminal || home == "" {
		return Agent{}, false
	}
	if client, found := connectedAncestor(home); found {
		return Agent{client.Name, "it was started by " + client.Name + ", which is connected to hush"}, true
	}
	return Agent{}, false
}

// Each connection is an empty file in this folder of the home, named for the client and for its server.
const (
	clientsDir   = "clients"
	recordFormat = "%d-%d-%d-%d"
)

// Connect records that this process serves tools to the program that started
// it. Until it ends, that program's other descendants count as an agent's.
func Connect(home string) (disconnect func()) {
	client, line := policy.Behind(os.Getppid()), policy.Ancestors(os.Getpid())
	if client.Name == "" || len(line) == 0 || policy.ServesPeople(client) {
		return func() {}
	}
	connected(home) // which removes the records of killed servers
	record := filepath.Join(home, clientsDir, fmt.Sprintf(recordFormat, client.PID, client.Started, line[0].PID, line[0].Started))
	if os.MkdirAll(filepath.Dir(record), 0o700) == nil {
		_ = os.WriteFile(record, nil, 0o600) // without it the markers remain
	}
	return func() { _ = os.Remove(record) }
}

func connected(home string) (clients []policy.Process) {
	records, _ := os.ReadDir(filepath.Join(home, clientsDir))
	for _, record := range records {
		var client, server policy.Process
		if _, err := fmt.Sscanf(record.Name(), recordFormat, &client.PID, &client.Started, &server.PID, &server.Started); err != nil {
			continue
		}
		if server.Lives() {
			clients = append(clients, client)
		} else {
			_ = os.Remove(filepath.Join(home, clientsDir, record.Name()))
		}
	}
	return clients
}

func connectedAncestor(home string) (policy.Process, bool) {
	clients := connected(home)
	if len(clients) == 0 {
		return policy.Process{}, false
	}
	line := policy.Ancestors(os.Getpid())
	for _, client := range clients {
		if len(line) > 0 && slices.ContainsFunc(line[1:], client.Is) || leftBy(client, line) {
			return policy.Behind(client.PID), true
		}
	}
	return policy.Process{}, false
}

// leftBy reports whether a process with these ancestors is in a client's process group, and was
// put in the background there by a shell that has ended, so that another session has adopted it.
func leftBy(client policy.Process, line []policy.Process) bool {
	group, err := unix.Getpgid(client.PID)
	if err != nil {
		return false
	}
	for i, process := range slices.Backward(line) {
		if own, _ := unix.Getpgid(process.PID); own != group {
			continue
		}
		parent := 1
		if i+1 < len(line) {
			parent = line[i+1].PID
		}
		session, _ := unix.Getsid(process.PID)
		parents, _ := unix.Getsid(parent)
		return process.PID != group && process.Started >= client.Started && session != parents
	}
	return false
}
