package dotenv

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// awkward returns entries made of the pieces that parsers and shells treat specially.
func awkward(count int) []Entry {
	pieces := []string{"'", `"`, "`", `\`, "\n", "\r", "\r\n", "$", "${V0}", "$V0", "#", " #", " ", "\t", "\u00a0", "\ufeff", "\ufffd",
		"n", "é", "{", "}", `{"a":"b"}`, `C:\`, `'\''`, "=", ";", "!", "-----BEGIN FAKE-----", "$(:>ran)", "`:>ran`", ";:>ran;"}
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]Entry, count)
	for i := range entries {
		entries[i].Name = fmt.Sprint("V", i)
		for range random.IntN(8) {
			entries[i].Value += pieces[random.IntN(len(pieces))]
		}
	}
	return entries
}

func roundTrip(t *testing.T, data []byte, entries []Entry) {
	t.Helper()
	back, err := Read(bytes.NewReader(data))
	if err != nil || !maps.Equal(valuesOf(back.Entries), valuesOf(entries)) {
		t.Fatalf("%.300q did not import back unchanged: %v", data, err)
	}
}

func TestExportsImportBackUnchanged(t *testing.T) {
	entries := append(awkward(20_000), Entry{Name: "export"}, Entry{Name: "2fa.my-key", Value: "`\r\n"})
	for _, format := range []func([]Entry) ([]byte, error){FormatEnv, FormatJSON} {
		for _, entries := range [][]Entry{entries, nil} {
			data, err := format(entries)
			if err != nil {
				t.Fatal(err)
			}
			roundTrip(t, data, entries)
		}
	}
}

func TestShellSourcesAnExportAsText(t *testing.T) {
	entries := awkward(2000)
	script, err := FormatEnv(entries)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		script = fmt.Appendf(script, "printf '%%s\\0' \"$%s\"\n", entry.Name)
	}
	shell := exec.Command("/bin/sh")
	shell.Dir, shell.Env, shell.Stdin = t.TempDir(), []string{}, bytes.NewReader(script)
	out, err := shell.Output()
	if left, _ := os.ReadDir(shell.Dir); err != nil || len(left) > 0 {
		t.Fatalf("the shell failed or ran a value: %v, %v", err, left)
	}
	got := strings.Split(string(out), "\x00")
	for i, entry := range entries {
		// A shell has no escape for a carriage return.
		if got[i] != entry.Value && got[i] != strings.ReplaceAll(entry.Value, "\r", `\r`) {
			t.Errorf("the shell read %q as %q", entry.Value, got[i])
		}
	}
}

func TestExportSpelling(t *testing.T) {
	got, err := FormatEnv([]Entry{{Name: "A", Value: "it's $5"}, {Name: "my-key", Value: "x"}, {Name: "2FA"}})
	if want := "A='it'\\''s $5'\nexport my-key='x'\nexport 2FA=''\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExportRefusesWhatWouldChange(t *testing.T) {
	for _, c := range []struct {
		format  func([]Entry) ([]byte, error)
		entries []Entry
	}{
		{FormatEnv, []Entry{{Name: "A", Value: "fake\xff"}}},
		{FormatJSON, []Entry{{Name: "A", Value: "fake\xff"}}},
		{FormatEnv, []Entry{{Name: "A;fake"}}},
		{FormatJSON, []Entry{{Name: "A"}, {Name: "A"}}},
		{FormatEnv, []Entry{{Name: "A", Value: "C:\r\nfake"}}},
		{FormatJSON, []Entry{{Name: "ARN"}, {Name: "SecretString", Value: `{"A":"fake","B":"fake"}`}}},
	} {
		if data, err := c.format(c.entries); err == nil || data != nil || strings.Contains(err.Error(), "fake") {
			t.Errorf("%v: got %q, %v", c.entries, data, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range sharedCases(f) {
		f.Add(append(c.Bytes, c.Input...))
	}
	f.Add([]byte(`{"A":{"computed":"x"},"B":1}`))
	f.Add([]byte(`[{"key":"A","value":"\r\n"}]`))
	f.Fuzz(func(t *testing.T, input []byte) {
		file, err := Read(bytes.NewReader(input))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("no position in %q", err)
			}
			return
		}
		env, envErr := FormatEnv(file.Entries)
		if envErr == nil {
			roundTrip(t, env, file.Entries)
		}
		if object, err := FormatJSON(file.Entries); err == nil {
			roundTrip(t, object, file.Entries)
		} else if envErr != nil {
			t.Fatalf("neither format holds %v", file.Entries)
		}
	})
}
