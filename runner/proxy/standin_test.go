package proxy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestStandInsKeepTheShape(t *testing.T) {
	for original, shape := range map[string]string{
		value:                                  `sk_test_[0-9A-Za-z]{32}`,
		"ghp_FAKE" + strings.Repeat("x", 32):   `ghp_[0-9A-Za-z]{36}`,
		"00000000-face-4000-8000-00000000face": `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
		"FAKEpart-one:FAKE_part+two/=":         `[0-9A-Za-z]{12}:[0-9A-Za-z]{15}`,
		"FAKE1234":                             `[0-9A-Z]{16}`,
	} {
		first, second := imitate(original), imitate(original)
		if !regexp.MustCompile("^"+shape+"$").MatchString(first) || first == second || strings.Contains(first, original[len(original)-8:]) {
			t.Errorf("%s: got %s and %s", original, first, second)
		}
	}
}

func TestUnfit(t *testing.T) {
	bound := []string{shopHost}
	for _, secret := range []Secret{
		{"AWS_SECRET_ACCESS_KEY", "", bound},
		{"DATABASE_URL", "", bound},
		{"KEY", value, nil},
		{"KEY", "https://hooks.shop.test/FAKE", bound},
		{"KEY", "FAKEline\nFAKEline", bound},
		{"KEY", "FAKE", bound},
	} {
		reason := Unfit(secret)
		if _, err := Start(Config{Secrets: []Secret{secret}}); reason == "" || err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%v: reason %q, error %v", secret, reason, err)
		}
	}
	if reason := Unfit(Secret{"STRIPE_SECRET_KEY", "", bound}); reason != "" {
		t.Error(reason)
	}
}

func TestUnfitProgram(t *testing.T) {
	script := writeFile(t, "npm", "#!/usr/bin/env -S A=1 node --no-warnings\r\n")
	for version, unfit := range map[string]bool{"20.19": true, "22.20": true, "22.21": false, "23.11": true, "24.0": false, "unknown.": false} {
		major, minor, _ := strings.Cut(version, ".")
		root := t.TempDir()
		node := filepath.Join(root, "bin/node")
		for path, content := range map[string]string{
			node: "",
			filepath.Join(root, "include/node/node_version.h"): "#define NODE_MAJOR_VERSION " + major + "\n#define NODE_MINOR_VERSION " + minor + "\n",
		} {
			_ = os.MkdirAll(filepath.Dir(path), 0o700)
			_ = os.WriteFile(path, []byte(content), 0o600)
		}
		find := func(name string) (string, error) { return filepath.Join(root, "bin", name), nil }
		for _, program := range []string{node, script} {
			if reason := UnfitProgram(program, find); strings.Contains(reason, "Node "+version) != unfit {
				t.Errorf("%s with Node %s: %q", filepath.Base(program), version, reason)
			}
		}
	}
	for _, test := range []struct {
		path, system string
		unfit        bool
	}{
		{"/project/gradlew", "linux", true},
		{"/usr/bin/python3", "linux", false},
		{"/usr/bin/python3", "darwin", true},
		{must(os.Executable()), "linux", false},
		{script, "darwin", false},
	} {
		if reason := unfitRuntime(test.path, test.system); (reason != "") != test.unfit {
			t.Errorf("%v: %q", test, reason)
		}
	}
}
