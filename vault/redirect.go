package vault

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/safefile"
	"hush/vault/setfile"
	"hush/vault/varname"
)

// redirects reports whether a pulled line could send another secret to a new
// place. An address that carries its own credential cannot.
func (s *Set) redirects(line *setfile.Line) bool {
	return varname.Redirects(line.Name) && (line.Kind != setfile.Secret || !namesConnectionString(line.Name) ||
		!s.assume(func(values []string) bool { return carriesCredential(line.Name, values[0]) }, line))
}

func namesConnectionString(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	return slices.ContainsFunc(words, func(word string) bool { return word == "URL" || word == "URI" || word == "DSN" }) &&
		!slices.Contains(words, "BASE") && !slices.Contains(words, "ENDPOINT") && !slices.Contains(words, "PROXY")
}

// carriesCredential reports an address to which a client sends no credential but the one inside it.
func carriesCredential(name, value string) bool {
	address, err := url.Parse(value)
	if err != nil {
		return false
	}
	scheme, _, _ := strings.Cut(address.Scheme, "+") // as in postgresql+psycopg
	switch scheme {
	case "postgres", "postgresql", "postgis", "mysql", "mysql2", "mariadb", "mssql", "sqlserver", "mongodb",
		"redis", "rediss", "amqp", "amqps", "smtp", "smtps", "cloudinary":
		password, _ := address.User.Password()
		return password != ""
	case "https":
		name = strings.ToUpper(name)
		return strings.HasSuffix(name, "WEBHOOK_URL") || strings.HasSuffix(name, "SENTRY_DSN")
	}
	return false
}

// maxEarlier bounds the digests that are kept for one set.
const maxEarlier = 1000

// earlierPath returns the file that holds the digests of the lines that load
// code or redirect, and that the set's trusted copy once had.
func (v *Vault) earlierPath(id string) string { return filepath.Join(v.TrustedDir(), id+".earlier") }

func readDigests(path string) []string {
	data, _ := safefile.Read(path, 1<<20) // without it, hush only asks once more
	return strings.Fields(string(data))
}

// trustedEarlier reports a line that this home has used before, so that a
// revert or a change of branch brings it back with no second yes.
func (s *Set) trustedEarlier(line *setfile.Line) bool {
	return s.earlier != nil && slices.Contains(s.earlier(), line.Digest())
}

// noteEarlier keeps the digests of such lines as they leave the trusted copy for next.
func (o *opened) noteEarlier(next *setfile.File) error {
	if o.set.trusted == nil {
		return nil
	}
	var leaving []string
	for _, line := range o.set.trusted.Lines {
		if !slices.ContainsFunc(next.Named(line.Name), line.Equal) && line.Valued() && varname.Steers(line.Name) {
			leaving = append(leaving, line.Digest())
		}
	}
	if leaving == nil {
		return nil
	}
	path := o.vault.earlierPath(o.set.ID)
	digests := slices.Concat(leaving, readDigests(path))
	return safefile.Write(path, []byte(strings.Join(digests[:min(len(digests), maxEarlier)], "\n")+"\n"))
}
