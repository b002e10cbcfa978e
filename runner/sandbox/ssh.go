package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	maxSSHFiles    = 64
	maxSSHFileSize = 64 << 10
)

// sshIncludes returns the contents of ssh's settings that root owns. In a
// user's sandbox they look like nobody's, and ssh would refuse to start, so
// copies take their place.
func sshIncludes() map[string]string {
	if os.Geteuid() == 0 {
		return nil
	}
	copies := map[string]string{}
	for _, first := range []string{"/etc/ssh/ssh_config", os.Getenv("HOME") + "/.ssh/config"} {
		files := []string{first}
		for i := 0; i < min(len(files), maxSSHFiles); i++ {
			info, err := os.Stat(files[i])
			if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxSSHFileSize {
				continue
			}
			text, err := os.ReadFile(files[i])
			if err == nil && !isOwn(info) {
				copies[files[i]] = string(text)
			}
			files = append(files, included(string(text), filepath.Dir(first))...)
		}
	}
	return copies
}

func included(settings, dir string) (files []string) {
	for line := range strings.Lines(settings) {
		words := strings.Fields(strings.Replace(line, "=", " ", 1))
		if len(words) == 0 || !strings.EqualFold(words[0], "Include") {
			continue
		}
		for _, pattern := range words[1:] {
			pattern = strings.Trim(pattern, `"`)
			if !filepath.IsAbs(pattern) {
				pattern = filepath.Join(dir, pattern)
			}
			matches, _ := filepath.Glob(pattern)
			files = append(files, matches...)
		}
	}
	return files
}
