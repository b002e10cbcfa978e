package kit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"hush/ui/phrase"
)

// maxListed bounds what is read of a folder for completion.
const maxListed = 5000

// paths is what a field knows of the folder that its text leads to.
type paths struct {
	dir     string // where a relative path starts
	files   bool   // files are offered too, and not only folders
	listed  string // the folder that entries is for
	entries []string
}

// PathField returns a required field for a path, which tab completes as a shell
// in dir would: to folders, and with files to files too.
func PathField(label, value, help, dir string, files bool) *Field {
	field := TextField(label, value, help).Require()
	field.paths = &paths{dir: dir, files: files}
	return field
}

// Path returns the absolute path that a [PathField] names.
func (f *Field) Path() string { return f.paths.resolve(f.Trimmed()) }

func (p *paths) resolve(path string) string {
	if rest, inside := strings.CutPrefix(path+"/", "~/"); inside {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.dir, path)
}

// listFolder reads, in the background, the folder that the text now leads to.
func (f *Field) listFolder(shell *Shell) {
	p := f.paths
	if p == nil {
		return
	}
	folder, _ := filepath.Split(f.Value())
	folder = p.resolve(folder)
	if folder == p.listed {
		return
	}
	p.listed, p.entries = folder, nil
	var entries []string
	shell.Work("", func() error {
		entries = list(folder, p.files)
		return nil
	}, func() {
		if p.listed == folder {
			p.entries = entries
		}
	})
}

// list returns a folder's names in order, those of folders with a slash.
func list(folder string, files bool) (names []string) {
	dir, err := os.Open(folder + "/") // the slash refuses a pipe, which would block
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxListed)
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(folder, entry.Name()))
			isDir = err == nil && info.IsDir()
		}
		if isDir || files {
			names = append(names, entry.Name()+phrase.If(isDir, "/"))
		}
	}
	slices.Sort(names)
	return names
}

// candidates returns the names that the text's last part could become.
func (f *Field) candidates() (names []string) {
	if f.paths == nil {
		return nil
	}
	_, start := filepath.Split(f.Value())
	for _, name := range f.paths.entries {
		if name != start && strings.HasPrefix(name, start) && (start != "" || name[0] != '.') {
			names = append(names, name)
		}
	}
	return names
}

// completion returns the text, made as much longer as its candidates agree.
func (f *Field) completion() (string, bool) {
	names := f.candidates()
	folder, start := filepath.Split(f.Value())
	if len(names) == 0 || slices.Contains(f.paths.entries, start) {
		return "", false
	}
	shared := names[0]
	for !strings.HasPrefix(names[len(names)-1], shared) {
		_, size := utf8.DecodeLastRuneInString(shared)
		shared = shared[:len(shared)-size]
	}
	return folder + shared, len(shared) > len(start)
}
