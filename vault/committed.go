package vault

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hush/vault/setfile"
)

// git returns what a git command prints in the checkout, or nothing if it fails.
func (r Repo) git(args ...string) []byte {
	cmd := exec.Command("git", append([]string{"-C", r.Dir, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = append(cmd.Environ(), "GIT_ALLOW_PROTOCOL=") // or a partial clone would fetch
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	return out
}

// MissingSets returns the set files that git tracks and the checkout lacks.
func (r Repo) MissingSets() []string {
	return strings.Fields(string(r.git("ls-files", "--deleted", "--", ".hush/sets")))
}

// lastCommitted returns a file as HEAD has it or, if a commit deleted it, as it was before that.
func (r Repo) lastCommitted(path string) []byte {
	if data := r.git("cat-file", "blob", "HEAD:"+path); data != nil {
		return data
	}
	deletion := bytes.TrimSpace(r.git("rev-list", "-1", "HEAD", "--", path))
	if len(deletion) == 0 {
		return nil
	}
	return r.git("cat-file", "blob", string(deletion)+"^:"+path)
}

// overCommitted returns the file for a set whose own has gone: the last commit's,
// with what the trusted copy has that was never committed. The trusted copy alone
// lacks held changes and later pulls, and keeps what was reverted or never merged.
func overCommitted(own *Set) *setfile.File {
	if own.Repo.gitDir() == "" {
		return own.trusted
	}
	file, err := setfile.Parse(own.Repo.lastCommitted("./.hush/sets/" + filepath.Base(own.Path)))
	if err != nil || file.Headers[0].SetID != own.ID {
		return own.trusted
	}
	file = file.Compacted()
	log := sync.OnceValue(func() []byte {
		return own.Repo.git("log", "--all", "--reflog", "--full-history", "-m", "--max-count=1000", "--format=", "--patch", "--unified=0",
			"--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--", "./.hush/sets")
	})
	header := own.trusted.Headers[0]
	known := slices.ContainsFunc(file.Headers, func(h *setfile.Header) bool { return h.ID == header.ID || h.Follows(header) })
	if !known && !bytes.Contains(log(), bytes.TrimSpace(setfile.New(header, nil).Bytes())) {
		file.Headers = append(file.Headers, header)
	}
	file.Headers = file.Heads()
	var mine []*setfile.Line
	// Lines go by version, since a removal seals them anew and so changes their text.
	for _, line := range own.trusted.Lines {
		committed := slices.Clone(file.Named(line.Name))
		switch i := slices.IndexFunc(committed, func(c *setfile.Line) bool { return c.Version == line.Version || c.Follows(line) }); {
		case i < 0 && !bytes.Contains(log(), []byte(" version="+line.Version+" ")):
			mine = append(append(mine, line), slices.DeleteFunc(committed, line.Follows)...)
		case i >= 0 && committed[i].Version == line.Version && !file.Live(committed[i]) && file.Live(line):
			committed[i] = line
			mine = append(mine, committed...)
		}
	}
	return file.With(mine...)
}

// reloadForChange first brings back a file that has gone, if git has more than
// the trusted copy: a change on top of that copy would undo the team's.
func (v *Vault) reloadForChange(set *Set) (*Set, error) {
	fresh, err := v.Reload(set)
	if err != nil || !fresh.OwnCopy || fresh.ReadOnly {
		return fresh, err
	}
	data := overCommitted(fresh).In(setfile.Format2).Bytes()
	if bytes.Equal(data, fresh.trusted.In(setfile.Format2).Bytes()) {
		return fresh, nil
	}
	if err := writeSet(fresh.Repo, fresh.Path, data); err != nil {
		return nil, err
	}
	return v.Reload(set)
}
