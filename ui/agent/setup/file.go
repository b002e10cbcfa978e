package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"hush/ui/inert"
	"hush/vault/problem"
	"hush/vault/safefile"
)

const (
	maxConfig = 64 << 20
	bom       = "\ufeff"
)

// file is a client's configuration, and the changes made to it in memory.
type file struct {
	document
	path   string // as the client knows it
	target string // behind any links
	mode   fs.FileMode
	bom    string
	text   string // as it was read, until it is deleted
	// keepEmpty leaves a section that a removal has emptied.
	keepEmpty bool

	discard bool
	changes []string
	last    string   // the sign and path of the last change, if the next can share its line
	gaps    []string // what could not be done
}

// open reads a file. One that is absent is empty.
func open(path string) (*file, error) {
	f := &file{path: path, target: path, mode: 0o600}
	var data []byte
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if data, err = f.read(); err != nil {
			return nil, err
		}
	}
	if !utf8.Valid(data) {
		return nil, f.refuse(errors.New("it is not saved as UTF-8"))
	}
	text, marked := strings.CutPrefix(string(data), bom)
	if marked {
		f.bom = bom
	}
	f.text = text
	var err error
	switch {
	case strings.HasPrefix(filepath.Base(path), "hush."):
		f.document = verbatim(text)
	case filepath.Ext(path) == ".toml":
		f.document, err = parseTOML(text)
	default:
		f.document, err = parseJSON(text)
	}
	if err != nil {
		return nil, f.refuse(err)
	}
	return f, nil
}

func (f *file) read() ([]byte, error) {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it is a link to a file that does not exist")
	} else if err == nil {
		f.target, err = filepath.EvalSymlinks(f.path)
	}
	if err != nil {
		return nil, f.refuse(err)
	}
	f.mode = info.Mode().Perm()
	return safefile.Read(f.target, maxConfig)
}

// add makes the edits that the file lacks.
func (f *file) add(edits ...edit) error {
	for _, e := range edits {
		if e.presentIn(f) {
			continue
		}
		if err := f.append(e); err != nil {
			return err
		}
	}
	return nil
}

// append adds an element even to a list that has it.
func (f *file) append(edits ...edit) error {
	for _, e := range edits {
		sign := "+"
		if !e.inList && has(f, e.path) {
			sign = "~"
		}
		if err := f.put(e); err != nil {
			return f.refuse(err)
		}
		f.describe(sign, e)
	}
	return nil
}

func (f *file) remove(edits ...edit) error {
	for _, e := range edits {
		if !e.presentIn(f) {
			continue
		}
		if err := f.drop(e, !f.keepEmpty); err != nil {
			return f.refuse(err)
		}
		f.describe("-", e)
	}
	return nil
}

func (f *file) delete() {
	f.text, f.discard, f.changes = "", true, []string{"- the whole file"}
}

// describe shows only hush's own words, never what the file held. A list's elements share a line.
func (f *file) describe(sign string, e edit) {
	heading := sign + " " + e.path.String()
	switch {
	case e.value == "" || e.unshown:
		f.changes, f.last = append(f.changes, heading), ""
	case e.inList && f.last == heading:
		f.changes[len(f.changes)-1] += ", " + e.value
	default:
		f.changes, f.last = append(f.changes, heading+": "+e.value), heading
	}
}

func (f *file) save() error {
	if !f.discard {
		return safefile.WriteMode(f.target, []byte(f.bom+f.String()), f.mode)
	}
	if err := os.Remove(f.path); err != nil {
		return problem.With(err, "check that the folder can be written")
	}
	_ = os.Remove(filepath.Dir(f.path)) // stays if anything else is in it
	return nil
}

func (f *file) refuse(why error) error {
	return problem.With(fmt.Errorf("cannot use %s: %w", inert.Line(f.path), why), "nothing was changed; fix the file and run hush setup again")
}
