// Package file delivers a value as the path of a private file.
package file

import (
	"encoding/json"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/terms"
)

// Files is the delivery of the variables that hold a file's path in place of their value.
type Files struct{ asked, all []string }

// New returns the delivery of the names that were asked for, which are sorted,
// and of the documents among values.
func New(asked []string, values deliver.Values) Files {
	files := Files{asked, slices.Clone(asked)}
	for _, value := range values {
		if isDocument(value) && !slices.Contains(asked, value.Name) {
			files.all = append(files.all, value.Name)
		}
	}
	return files
}

func (f Files) Terms() []terms.Term {
	return []terms.Term{{Label: "In files", Text: strings.Join(f.all, ", "), Vital: true, Grant: terms.UnlessWide("files", f.asked...)}}
}

func (f Files) Start(run *deliver.Run) error {
	for _, name := range f.all {
		content := run.Getenv(name)
		if run.Holds(content) {
			continue // a stand-in that is a file already
		}
		// OpenSSH refuses a key that lacks its last line break, which .env files drop.
		if strings.HasPrefix(content, "-----BEGIN ") && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		path, err := run.PrivateFile(name, content)
		if err != nil {
			return err
		}
		run.Setenv(name, path)
	}
	return nil
}

// isDocument reports a value that programs expect in a file, because its name means a path.
func isDocument(value deliver.Value) bool {
	meansPath := slices.Contains([]string{"GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "PGSSLKEY", "PGSSLCERT", "PGSSLROOTCERT", "NODE_EXTRA_CA_CERTS"}, value.Name) ||
		slices.ContainsFunc([]string{"_FILE", "_PATH", "_KEYFILE", "_CA_BUNDLE"}, func(suffix string) bool { return strings.HasSuffix(value.Name, suffix) })
	if !meansPath {
		return false
	}
	text := strings.TrimSpace(value.Text.Reveal())
	return strings.HasPrefix(text, "{") && json.Valid([]byte(text)) || strings.Contains(text, "\n")
}
