package proxy

import (
	"bufio"
	"debug/buildinfo"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"hush/sets/catalog"
	"hush/vault/safefile"
)

// minValue is the shortest value that is masked inside other text.
const minValue = 8

// Unfit says why a stand-in cannot work for a secret, or returns "". While the
// vault is locked, leave Value empty to judge by the name and hosts alone.
func Unfit(secret Secret) (reason string) {
	if reason := catalog.NoStandIn(secret.Name); reason != "" {
		return reason
	}
	switch {
	case len(secret.Hosts) == 0:
		return "it has no hosts"
	case secret.Value == "":
		return ""
	case strings.Contains(secret.Value, "://"):
		return "it is a URL, and only headers are swapped"
	case !httpguts.ValidHeaderFieldValue(secret.Value) || strings.HasPrefix(secret.Value, "{"):
		return "it is a key file or document, and only headers are swapped"
	case len(secret.Value) < minValue:
		return "it is too short to be masked reliably in replies"
	}
	return ""
}

// UnfitProgram says why stand-ins cannot work for the program at this path, or
// returns "" if nothing is known against it. find resolves a script's
// interpreter on the command's PATH. It reads files and runs nothing, so it is
// safe before approval.
func UnfitProgram(program string, find func(name string) (string, error)) (reason string) {
	if reason := unfitRuntime(program, runtime.GOOS); reason != "" {
		return reason
	}
	name := interpreter(program)
	if name == "" {
		return ""
	}
	path, err := find(name)
	if err != nil {
		return ""
	}
	return unfitRuntime(path, runtime.GOOS)
}

// UnfitLibrary names an installed library that would reach one of these hosts
// without the proxy, and how to change that. It returns "" if it knows of none.
func UnfitLibrary(hosts []string, folders ...string) (advice string) {
	if !slices.Contains(hosts, "api.stripe.com") {
		return ""
	}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(folder, "node_modules", "stripe")); err == nil {
			return "if Stripe refused the key: its Node SDK uses the proxy only with the option `httpClient: Stripe.createFetchHttpClient()`"
		}
	}
	return ""
}

func unfitRuntime(path, system string) string {
	name := filepath.Base(path)
	switch {
	case slices.Contains([]string{"java", "mvn", "mvnw", "gradle", "gradlew", "kotlin", "scala", "sbt", "clojure", "lein"}, name):
		return "Java ignores the proxy and CA variables"
	case name == "node" || name == "nodejs":
		if major, minor := nodeVersion(path); major > 0 && major < 24 && (major != 22 || minor < 21) {
			return fmt.Sprintf("Node %d.%d ignores the proxy variables; 22.21 and 24 honour them", major, minor)
		}
	case system != "darwin":
	case path == "/usr/bin/python3" || path == "/usr/bin/ruby":
		return "Apple's " + name + " ignores the CA variables"
	default:
		if info, err := buildinfo.ReadFile(path); err == nil && version.Compare(info.GoVersion, "go1.27") < 0 {
			return "on macOS, a program built with Go before 1.27 ignores the CA variables"
		}
	}
	return ""
}

// nodeVersion reads the header that is installed beside Node. It returns 0 without one.
func nodeVersion(path string) (major, minor int) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return 0, 0
	}
	header, _ := safefile.Read(filepath.Join(path, "../../include/node/node_version.h"), 1<<20)
	for line := range strings.Lines(string(header)) {
		_, _ = fmt.Sscanf(line, "#define NODE_MAJOR_VERSION %d", &major)
		_, _ = fmt.Sscanf(line, "#define NODE_MINOR_VERSION %d", &minor)
	}
	return major, minor
}

// interpreter returns the program that a script's first line names, looking through env.
func interpreter(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	if line, found := strings.CutPrefix(string(first), "#!"); found {
		for word := range strings.FieldsSeq(line) {
			if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
				return word
			}
		}
	}
	return ""
}
