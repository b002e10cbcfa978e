package reads

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hush/scan/lex"
)

// maxFile is the size of the largest file that is read. Larger ones are not written by hand.
const maxFile = 4 << 20

var errTooLarge = fmt.Errorf("larger than %d MiB", maxFile>>20)

// format is a kind of file: code in a language, or what a function of its own reads.
type format struct {
	language *language
	read     func(*text)
	always   bool // read even if it holds neither a dollar nor "env"
}

// formats is keyed by suffix, by whole name, and by the interpreter in a shebang.
var formats = sync.OnceValue(func() map[string]format {
	all := map[string]format{}
	add := func(keys string, f format) {
		for key := range strings.FieldsSeq(keys) {
			all[key] = f
		}
	}
	for _, l := range languages() {
		add(l.suffixes, format{language: l})
	}
	add(".sh .bash .zsh .ksh .envrc sh bash zsh dash ksh ash with-contenv", format{read: readScript, always: true})
	add(".dockerfile .Dockerfile Dockerfile dockerfile Containerfile", format{read: readDockerfile, always: true})
	add(".mk Makefile makefile GNUmakefile", format{read: readMakefile, always: true})
	add("Procfile", format{read: readProcfile})
	add("package.json", format{read: readPackageScripts})
	add(".yml .yaml", format{read: readYAML})
	add(".ps1 .ini .properties .xml .conf .toml .just justfile Justfile .justfile .npmrc .mcp.json devcontainer.json .devcontainer.json Caddyfile", format{read: readConfig})
	add("custom-environment-variables.json", format{read: readVariableMap, always: true})
	return all
})

func formatOf(name string) (format, bool) {
	all := formats()
	if f, ok := all[name]; ok && !isLower(name[0]) || ok && strings.ContainsAny(name, ".f") {
		return f, true
	}
	if strings.HasSuffix(name, ".blade.php") {
		return all[".conf"], true
	}
	if f, ok := all[path.Ext(strings.TrimSuffix(name, ".eex"))]; ok {
		return f, !strings.Contains(name, ".min.") && !oneOf(name, "pnpm-lock.yaml", ".pnp.cjs", ".pnp.js", ".pnp.loader.mjs")
	}
	if stem, suffix, _ := strings.Cut(name, "."); len(stem) >= len("Procfile") {
		if end := strings.IndexAny(stem, "-_"); end >= 0 {
			stem = stem[:end]
		}
		if oneOf(stem, "Dockerfile", "dockerfile", "Containerfile", "Procfile") {
			return all[stem], !oneOf(suffix, "md", "txt", "json", "dockerignore")
		}
	}
	return format{}, false
}

// Wants reports whether a file of this name may read variables. One with no suffix may be a script.
func Wants(name string) bool {
	_, known := formatOf(name)
	return known || !strings.Contains(name, ".") && name != "gradlew" && name != "mvnw" // those two are vendored
}

// Reader reads one file after another with the same buffers. The zero value is ready.
type Reader struct {
	data   []byte
	tokens []lex.Token
}

// Read returns the facts of the file at a slash-separated path, or nil if it
// has none. Code is first skimmed, and read closely only if that finds a clue
// or closely is set.
func (r *Reader) Read(file string, content io.Reader, closely bool) (*Facts, error) {
	f, known := formatOf(path.Base(file))
	data, err := r.load(content, known)
	if err != nil {
		return nil, err
	}
	if !known {
		f, known = formats()[interpreter(string(data[:min(len(data), 200)]))]
		if !known {
			return nil, nil
		}
	}
	if f.read != nil && !f.always && !holdsPlaceholder(data) {
		return nil, nil
	}
	if f.language != nil {
		return r.code(file, data, f.language, closely), nil
	}
	if isGenerated(data) {
		return nil, nil
	}
	t := newText(file, string(data))
	f.read(t)
	return t.Facts, nil
}

// code reads a file closely if skimming finds a clue, and otherwise keeps what it mentions.
func (r *Reader) code(file string, data []byte, l *language, closely bool) *Facts {
	if !closely && !slices.ContainsFunc(l.homes, func(h home) bool { return h.holds(file, data) }) && !l.hasClue(data) {
		if len(data) > maxMentioning || strings.Contains(file, "Test.") || strings.Contains(file, "_test.") {
			return nil // data and tests are full of literals, and seldom pass one to a wrapper
		}
		if mentions, clue := l.mentions(data); !clue {
			for _, h := range l.homes {
				mentions = append(mentions, h.links(data)...)
			}
			if len(mentions) == 0 {
				return nil
			}
			return &Facts{file: file, language: l, mentions: mentions}
		}
	}
	if isGenerated(data) {
		return nil
	}
	if l.plain != nil {
		data = l.plain(data)
	}
	c := readCode(newText(file, string(data)), l, r.tokens)
	r.tokens = c.t
	return c.Facts
}

// load returns a file as UTF-8. It gives up early on an unknown file that is no script, and on a large generated one.
func (r *Reader) load(content io.Reader, known bool) ([]byte, error) {
	if r.data == nil {
		r.data = make([]byte, maxFile+1) // pages that no file reaches are never touched
	}
	size := 0
	if !known {
		n, err := io.ReadFull(content, r.data[:2])
		size = n
		if err != nil || string(r.data[:2]) != "#!" {
			return nil, unlessEnd(err)
		}
	}
	n, err := io.ReadFull(content, r.data[size:maxMentioning])
	if err == nil {
		if bytes.Contains(r.data[:maxImports], []byte("DO NOT EDIT")) {
			return nil, nil
		}
		size += n
		n, err = io.ReadFull(content, r.data[size:])
	}
	if err == nil {
		return nil, errTooLarge
	}
	data := r.data[:size+n]
	err = unlessEnd(err)
	if err == nil && len(data) > 0 && data[0] >= 0xef {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return data, err
}

func unlessEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// interpreter returns the program that a shebang names.
func interpreter(script string) string {
	line, _, _ := strings.Cut(script, "\n")
	for word := range strings.FieldsSeq(strings.TrimPrefix(line, "#!")) {
		if program := path.Base(word); program != "env" && word[0] != '-' {
			return strings.TrimRight(program, ".0123456789")
		}
	}
	return ""
}

// isGenerated reports whether a file is a binary or a minified bundle.
func isGenerated(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 || len(data) > 2000 && len(data)/(1+bytes.Count(data, []byte("\n"))) > 500
}

// listsContainers reports whether YAML has the services of Compose, and not those of Symfony.
func listsContainers(yaml string) bool {
	return (strings.HasPrefix(yaml, "services:") || strings.Contains(yaml, "\nservices:")) &&
		(strings.Contains(yaml, "    image:") || strings.Contains(yaml, "    build:"))
}

func readYAML(file *text) {
	base := path.Base(file.file)
	switch {
	case named(base, "*compose*") || !file.ci && base[0] != '.' && listsContainers(file.src):
		readCompose(file)
	case file.ci && !strings.Contains(file.file, "ISSUE_TEMPLATE") || named(base, "action.y*ml *.gitlab-ci.yml .travis.yml bitbucket-pipelines.yml"):
		readPipeline(file)
	default:
		if strings.Contains(file.src, "<%") {
			erb := slices.IndexFunc(languages(), func(l *language) bool { return l.suffixes == ".erb" })
			readCode(file, languages()[erb], nil)
		}
		readConfig(file)
	}
}
