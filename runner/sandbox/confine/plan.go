// Package confine makes the system calls that turn a process into a sandbox.
// Package sandbox decides what they are to hide.
//
// It runs in a leader, so it may import only what hush/runner/proc/leader may.
package confine

// Plan says how a sandbox differs from the system around it. Its paths are
// absolute, and hold no symbolic link unless a mount is for that link.
type Plan struct {
	// Stage is a folder that one of the mounts hides. Scratch files lie beneath that cover.
	Stage string
	// Mounts are made in order. One whose path is not there is skipped.
	Mounts []Mount
	// UIDs and GIDs keep their numbers inside. Files of any other owner look like nobody's.
	UIDs, GIDs []Range
	// SetGroups lets root change its groups.
	SetGroups bool
	// AbstractSockets leaves the abstract Unix sockets of other processes reachable.
	AbstractSockets bool
}

// Range is a run of user or group IDs.
type Range struct{ First, Count int }

// Mount is one change to the file system.
type Mount struct {
	Kind    Kind
	Path    string
	Content string // for [Replace]
}

// Kind says what a mount does to its path.
type Kind int

// The kinds of mount, in the order in which those of one path are made.
const (
	Pin       Kind = iota // a folder cannot be renamed or removed
	PinLink               // nor can a symbolic link
	Keep                  // it stays, inside a hidden folder
	Hide                  // an empty, writable folder takes its place
	Replace               // a read-only file takes its place
	ReadOnly              // it cannot be changed
	Terminals             // new pseudo-terminals take the place of the system's
)
