package hook

import (
	"os"
	"path/filepath"
	"strings"

	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/safefile"
)

const (
	maxFile     = 16 << 20
	maxMentions = 10_000 // a pasted log may have an @ on every line
)

// Prompt returns why a prompt must not reach the model, if it must not. It also
// searches the files that the prompt attaches as @path, from dir. err says that
// stored secrets could not be looked for.
func (c Checker) Prompt(prompt, dir string) (refusal, err error) {
	masked, err := c.Mask(append([]string{prompt}, attached(prompt, dir)...)...)
	switch kind := catalog.KeyIn(prompt); {
	case len(masked.Names) > 0 && masked.Texts[0] == prompt:
		refusal = problem.New("hush stopped this prompt, because a file that it attaches holds the value of "+vault.Some(masked.Names),
			"name the file without @, so that the agent reads it masked")
	case len(masked.Names) > 0:
		refusal = problem.New("hush stopped this prompt, because it holds the value of "+vault.Some(masked.Names),
			"give the agent the name alone; {} stores a new value", problem.Do("add", "NAME"))
	case kind != "":
		refusal = problem.New("hush stopped this prompt, because it holds a key ("+kind+")",
			"store it with {}, and give the agent the name alone", problem.Do("add", "NAME"))
	}
	return refusal, err
}

// attached returns the contents of the files that a prompt names as @path, @"a path" or @a\ path.
func attached(prompt, dir string) (texts []string) {
	size := 0
	for _, mention := range strings.SplitN(prompt, "@", maxMentions+1)[1:] {
		const escapedSpace = "\x00"
		mention = strings.ReplaceAll(mention, `\ `, escapedSpace)
		ends := " \t\r\n#"
		if strings.HasPrefix(mention, `"`) {
			mention, ends = mention[1:], `"`
		}
		if end := strings.IndexAny(mention, ends); end >= 0 {
			mention = mention[:end]
		}
		mention = strings.ReplaceAll(mention, escapedSpace, " ")
		text := contents(resolve(strings.TrimRight(mention, ".,;:!?)"), dir))
		size += len(text)
		if size > maxFile {
			break
		}
		texts = append(texts, text)
	}
	return texts
}

func resolve(path, dir string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		dir, _ = os.UserHomeDir()
		path = rest
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// contents returns "" for all but a regular file that can be read.
func contents(path string) string {
	if !isFile(path) {
		return ""
	}
	data, _ := safefile.Read(behindLinks(path), maxFile)
	return string(data)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
