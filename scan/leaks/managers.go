package leaks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"hush/vault/safefile"
)

// A manager of hooks rewrites git's own at each install, so the check goes where it looks for the person's.

// addToHusky adds the check to the script that husky runs with sh. That is committed, so it gets no personal path.
func addToHusky(dir string) (Hook, error) {
	hook := Hook{Path: filepath.Join(dir, "pre-commit")}
	old, err := safefile.Read(hook.Path, maxHookSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hook, err
	}
	hook.Already = strings.Contains(string(old), hookMark)
	if hook.Already {
		return hook, nil
	}
	shebang, rest := "", string(old)
	if strings.HasPrefix(rest, "#!") {
		shebang, rest, _ = strings.Cut(rest, "\n")
		shebang += "\n"
	}
	hook.Extended = len(old) > 0
	return hook, safefile.WriteMode(hook.Path, []byte(shebang+hookCheck("")+rest), 0o755)
}

// lefthookLocal returns the path of lefthook's file of personal settings, if the repository uses lefthook.
func lefthookLocal(top string) string {
	for _, stem := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, ending := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if !safefile.Exists(filepath.Join(top, stem+ending)) {
				continue
			}
			if local, _ := fs.Glob(os.DirFS(top), stem+"-local.*"); len(local) > 0 {
				return filepath.Join(top, local[0])
			}
			return filepath.Join(top, stem+"-local.yml")
		}
	}
	return ""
}

// addToLefthook adds the check as a command of the pre-commit hook.
func addToLefthook(path string) (Hook, error) {
	hook := Hook{Path: path}
	data, err := safefile.Read(path, maxHookSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hook, err
	}
	text := string(data)
	hook.Already = strings.Contains(text, "hush leaks --staged")
	if hook.Already {
		return hook, nil
	}
	hook.Extended = text != ""
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if !strings.Contains("\n"+text, "\npre-commit") {
		text += "pre-commit:\n"
	}
	section := regexp.MustCompile(`(?m)^pre-commit:[ \t]*\r?\n((?:[ #].*\n|\r?\n)*)`).FindStringSubmatchIndex(text)
	if ending := filepath.Ext(path); section == nil || ending != ".yml" && ending != ".yaml" {
		return hook, errors.New(path + " is not in a form that hush can add to")
	}
	at, body := section[2], text[section[2]:section[3]]
	step := "  "
	if first := regexp.MustCompile(`(?m)^( +)[^ #\r\n]`).FindStringSubmatch(body); first != nil {
		step = first[1]
	}
	lines, indent := step+"commands:\n", step+step
	if commands := regexp.MustCompile(`(?m)^` + step + `commands:[ \t]*\r?\n(?:\s*#.*\n)*( +)`).FindStringSubmatchIndex(body); commands != nil {
		at, lines, indent = at+commands[2], "", body[commands[2]:commands[3]]
	} else if strings.Contains(body, "commands:") {
		return hook, errors.New(path + " is not in a form that hush can add to")
	}
	lines += indent + "hush-leaks:\n" + indent + step + "run: hush leaks --staged\n"
	return hook, safefile.WriteMode(path, []byte(text[:at]+lines+text[at:]), 0o644)
}
