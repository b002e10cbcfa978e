package hook

import (
	"path/filepath"
	"regexp"
	"strings"

	"hush/runner/sandbox"
	"hush/scan/mask"
	"hush/scan/walk"
	"hush/vault/plaintext"
	"hush/vault/problem"
)

// Write refuses text that would add a marker to the file at path, from dir: the
// agent has copied masked output, and would overwrite the value that it stands for.
func Write(text, path, dir string) error {
	markers := markersIn(text)
	if len(markers) == 0 {
		return nil
	}
	held := markersIn(contents(resolve(path, dir)))
	for marker := range markers {
		if !held[marker] {
			return problem.New("hush refused this write: "+marker+" stands for a secret that hush has masked, and is not its value",
				"leave that text as it is in the file, or have the program read the variable and start it with {}", problem.Do("run", "--", "CMD"))
		}
	}
	return nil
}

// markersIn leaves out [redacted:NAME], which is how prose speaks of markers.
func markersIn(text string) map[string]bool {
	opening := strings.TrimSuffix(mask.Marker(""), "]")
	if !strings.Contains(text, opening) {
		return nil
	}
	markers := map[string]bool{}
	for _, marker := range regexp.MustCompile(regexp.QuoteMeta(opening)+`\w[\w.-]{0,255}\]`).FindAllString(text, -1) {
		markers[marker] = true
	}
	delete(markers, mask.Marker("NAME"))
	return markers
}

// Patch is [Write] for the lines that a patch in apply_patch's format adds.
func Patch(patch, dir string) error {
	for file := range strings.SplitSeq(patch, "\n*** ") {
		heading, body, _ := strings.Cut(file, "\n")
		var added strings.Builder
		for line := range strings.Lines(body) {
			if line[0] == '+' {
				added.WriteString(line)
			}
		}
		_, path, _ := strings.Cut(heading, ": ")
		if err := Write(added.String(), strings.TrimSpace(path), dir); err != nil {
			return err
		}
	}
	return nil
}

// Command is [Write] for a shell command that holds a marker and plainly writes a file.
func Command(command, dir string) error {
	if len(markersIn(command)) == 0 {
		return nil
	}
	if strings.Contains(command, "*** Begin Patch") {
		return Patch(command, dir)
	}
	quiet := regexp.MustCompile(`>\s*(&|/dev/)|[-=]>`).ReplaceAllString(command, "")
	if !regexp.MustCompile(`>|\btee\b|\b(sed|perl)\b[^|;&]*\s(-\w*i|--in-place)`).MatchString(quiet) {
		return nil
	}
	return Write(command, "", dir)
}

// Open refuses a path, from dir, that is in hush's home, and a read of a plaintext file of secrets.
// A client's own rules cannot say this exactly, since they have no way to spare examples.
func (c Checker) Open(path, dir string, toWrite bool) error {
	path = resolve(path, dir)
	target := behindLinks(path)
	switch {
	case walk.Inside(behindLinks(c.Home), target):
		return problem.New("hush refused this: that is hush's own folder", "{} lists the names", problem.Do("list"))
	case !toWrite && isFile(path) && (plaintext.Is(filepath.Base(path)) || plaintext.Is(filepath.Base(target))):
		return problem.New("hush refused this read: a file of that name holds secrets",
			"{} lists the names, and {} gives them to a command", problem.Do("list"), problem.Do("run", "--", "CMD"))
	}
	return nil
}

// behindLinks follows the links in a path, or in the folder of a new file.
func behindLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

// LeftToHush reports whether a client need not ask about a shell command, since
// it is one `hush run` and hush asks for itself. That holds only in hush's
// sandbox: outside it, a stand-ins-only command could read the key unasked.
func (c Checker) LeftToHush(command string) bool {
	const word = `[\w@%+=:,./ -]|'[^']*'|"[^"$\\` + "`" + `]*"`
	rest, found := strings.CutPrefix(command, "hush run -- ")
	return found && c.Hidden && sandbox.Inside() && regexp.MustCompile(`^(`+word+`)+$`).MatchString(rest)
}
