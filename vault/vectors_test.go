package vault_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault/identity"
)

func vector(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// vectorReader returns a machine with the vectors' key, and an empty file for the set.
func vectorReader(t *testing.T) *machine {
	m := newMachine(t)
	id, err := identity.Parse(vector(t, "v1/key.txt"))
	m.ok(err)
	m.ok(m.Keys.Adopt(id))
	m.ok(os.MkdirAll(m.repo.SetsDir(), 0o700))
	m.ok(os.WriteFile(filepath.Join(m.repo.SetsDir(), "shop.hush"), nil, 0o600))
	return m
}

func TestVersion1Files(t *testing.T) { checkVectors(t, "v1/files/") }

func TestVersion2Files(t *testing.T) { checkVectors(t, "v2/") }

func checkVectors(t *testing.T, dir string) {
	t.Parallel()
	var expected map[string]struct {
		Values                 values
		Error, Notice, Trusted string
	}
	files, _ := filepath.Glob("testdata/" + dir + "*.hush")
	if err := json.Unmarshal([]byte(vector(t, dir+"expected.json")), &expected); err != nil || len(expected) != len(files) {
		t.Fatalf("%d results for %d files: %v", len(expected), len(files), err)
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			m := vectorReader(t)
			if want.Trusted != "" {
				m.write(vector(t, dir+want.Trusted+".hush"))
				m.ok(second(m.Trust(m.set())))
			}
			m.write(vector(t, dir+name+".hush"))
			switch {
			case want.Error != "":
				m.refuses(want.Error)
			case want.Notice != "":
				m.notices(want.Notice)
				m.has(want.Values)
			default:
				m.has(want.Values)
				m.notices()
			}
		})
	}
}

func TestVersion1Fields(t *testing.T) {
	t.Parallel()
	m := library(t, nil)
	m.write(vector(t, "v1/files/joined.hush"))
	set, secret := m.set(), m.secret("API_KEY")
	same(t, []string{set.Description, secret.Note, secret.By, secret.Rotate, strings.Join(secret.Hosts, " ")},
		"The shop's keys", "test mode, 100% fake", "lead", "leaver", "*.example.org:8443 api.example.com")
	same(t, []bool{set.AlwaysAsk, secret.Plain, m.secret("PORT").Plain, secret.Length == 12}, true, false, true, true)
	same(t, names(set.Members), "ci", "deputy", "lead")
}
