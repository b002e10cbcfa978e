package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hush/vault/problem"
	"hush/vault/safefile"
	"hush/vault/setfile"
)

// saveOwn writes lines that the person has made or chosen.
func (o *opened) saveOwn(lines ...*setfile.Line) error {
	return o.save(o.set.standing.With(lines...), lines...)
}

// save replaces the set with file. own are the lines in it that need no yes;
// one that was only sealed anew still does.
func (o *opened) save(file *setfile.File, own ...*setfile.Line) error {
	text := file.Framed
	if o.set.Shared {
		file = file.In(setfile.Format2)
		text = file.Bytes
	}
	data := text()
	if len(data) > setfile.MaxFile {
		return problem.New(fmt.Sprintf("set %q would pass the limit of %d MiB", o.set.Name, setfile.MaxFile>>20), "split it into several sets")
	}
	path := filepath.Join(filepath.Dir(o.set.Path), file.Headers[0].Name+extension)
	err := o.withHistory(o.set.standing, file, func() error { return writeSet(o.set.Repo, path, data) })
	if err != nil || !o.set.Shared {
		return err
	}
	saved := o.blank()
	if o.set.trusted != nil {
		saved.trusted = o.set.trusted.With(own...)
	}
	saved.read(file, file.Headers...)
	o.vault.skip(o.saveTrusted(saved.nextTrusted()))
	return nil
}

// writeSet writes into the library or, beside the rules by which git handles it, into a repository.
func writeSet(repo Repo, path string, data []byte) error {
	if repo == (Repo{}) {
		return safefile.Write(path, data)
	}
	if err := repo.check(); err != nil {
		return err
	}
	if err := ensureRule(filepath.Join(repo.Dir, ".hush", ".gitattributes"), textRule); err != nil {
		return err
	}
	repo.registerDriver()
	return safefile.WriteMode(path, data, 0o644)
}

// removeOld removes a set's file from before a rename.
func removeOld(old, path string) error {
	if safefile.Same(old, path) {
		// Where case does not count, the old path is the new file.
		return os.Rename(old, path)
	}
	return removeFile(old)
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.With(fmt.Errorf("could not remove %s: %w", path, err), "check that the folder can be written")
	}
	return nil
}
