package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"hush/vault/safefile"
)

// Refusals rotate on their own, so that no flood of them pushes out the record
// of what was done.
const (
	done = iota
	refusals
	streams
)

const generations = 5

// Log is the audit log of one hush home. Any number of processes may share it.
type Log struct {
	dir     string
	maxSize int64
}

// Open returns the log of a hush home. It touches no file.
func Open(home string) *Log {
	return &Log{dir: filepath.Join(home, "audit"), maxSize: 8 << 20}
}

// Dir returns the folder in which the log grows, for a watcher.
func (l *Log) Dir() string { return l.dir }

// Append adds an event, with its long fields cut, and with the present time if
// it has none. It does not wait for the disk.
func (l *Log) Append(event Event) error {
	if event.Time.IsZero() {
		event.Time = time.Now()
	}
	event.Time = event.Time.UTC()
	stream := done
	if event.Refusal() {
		stream = refusals
	}
	line, err := json.Marshal(event.capped())
	if err == nil {
		err = l.append(stream, append(line, '\n'))
	}
	if err != nil {
		return fmt.Errorf("could not write the audit log: %w", err)
	}
	return nil
}

func (l *Log) append(stream int, line []byte) error {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE | syscall.O_NOFOLLOW
	file, err := os.OpenFile(l.path(stream, 0), flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(l.dir, 0o700)
		if err == nil {
			file, err = os.OpenFile(l.path(stream, 0), flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A line that a crash left unfinished must not swallow this one.
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	if _, err := file.Write(line); err != nil || info.Size() < l.maxSize {
		return err
	}
	return l.rotate(stream)
}

func (l *Log) rotate(stream int) error {
	return safefile.Locked(filepath.Join(l.dir, "lock"), func() error {
		if info, err := os.Stat(l.path(stream, 0)); err != nil || info.Size() < l.maxSize {
			return nil // another process was first
		}
		for age := generations - 1; age > 0; age-- {
			if err := os.Rename(l.path(stream, age-1), l.path(stream, age)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
}

func (l *Log) path(stream, age int) string {
	name := [streams]string{done: "events", refusals: "refusals"}[stream]
	if age > 0 {
		name = fmt.Sprintf("%s.%d", name, age)
	}
	return filepath.Join(l.dir, name+".jsonl")
}
