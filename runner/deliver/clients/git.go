package clients

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hush/runner/deliver"
	"hush/sets/catalog"
	"hush/vault"
	"hush/vault/hosts"
	"hush/vault/shell"
	"hush/vault/varname"
)

// helperScript takes the place of git's credential helpers, and asks them
// first. Were it only added to them, git would have them save the token.
const helperScript = `request=$(cat) protocol= host= user= password= token= login=
set -f; IFS='
'
for line in $request; do case $line in
	protocol=*) protocol=${line#*=};; host=*) host=${line#*=};; username=*) user=${line#*=};; password=*) password=${line#*=};;
esac; done
case $protocol://$host in
%s
esac
own() { printf '%%s\n\n' "$request" | GIT_CONFIG_COUNT=%d GIT_TERMINAL_PROMPT=0 GIT_ASKPASS= git credential "$1" 2>/dev/null; }
[ -z "$token" ] || export GCM_INTERACTIVE=never
case $1 in
get) own fill || [ -z "$token" ] || printf 'username=%%s\npassword=%%s\n' "${user:-$login}" "$token";;
store) [ "$password" = "$token" ] || own approve;;
erase) [ "$password" = "$token" ] || own reject;;
esac
`

// gitTokens returns the tokens that have hosts, those meant for git first.
func gitTokens(given deliver.Values) (tokens []deliver.Value) {
	var others []deliver.Value
	for _, value := range given {
		service, known := catalog.ForVariable(value.Name)
		words := varname.Words(value.Name)
		switch {
		case value.Plain || len(value.Hosts) == 0 || value.Text.Len() == 0 || !isShellName(value.Name):
		case service.Git || slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "GIT") }) && !slices.Contains(words, "SSH"):
			tokens = append(tokens, value)
		case !known && (slices.Contains(words, "TOKEN") || slices.Contains(words, "PAT")):
			others = append(others, value)
		}
	}
	// GITHUB_TOKEN comes before GITHUB_CLIENT_SECRET.
	slices.SortStableFunc(tokens, func(a, b deliver.Value) int { return len(a.Name) - len(b.Name) })
	return append(tokens, others...)
}

func gitCovers(remote *url.URL, given deliver.Values) bool {
	return slices.ContainsFunc(gitTokens(given), func(token deliver.Value) bool {
		return hosts.Allow(token.Hosts, remote.Hostname(), cmp.Or(remote.Port(), "443"))
	})
}

func gitSetup(given deliver.Values) []setup {
	tokens := gitTokens(given)
	if len(tokens) == 0 {
		return nil
	}
	var cases, uses []string
	for _, token := range tokens {
		login := "x-access-token"
		if strings.Contains(token.Name, "GITLAB") {
			login = "oauth2"
		} else if strings.Contains(token.Name, "BITBUCKET") {
			login = "x-token-auth"
		}
		cases = append(cases, fmt.Sprintf("%s) token=${%s-} login=%s;;", strings.Join(origins(token.Hosts), "|"), token.Name, login))
		uses = append(uses, token.Name+" for "+vault.AtMost(3, token.Hosts))
	}
	return []setup{{"git logs in with " + strings.Join(uses, "; "), func(run *deliver.Run) error {
		dir, err := run.Dir()
		if err != nil {
			return err
		}
		count, _ := strconv.Atoi(run.Getenv("GIT_CONFIG_COUNT"))
		helper := filepath.Join(dir, "git-credential")
		for i, value := range []string{"", "!sh " + shell.Quote(helper)} {
			run.Setenv(fmt.Sprint("GIT_CONFIG_KEY_", count+i), "credential.helper")
			run.Setenv(fmt.Sprint("GIT_CONFIG_VALUE_", count+i), value)
		}
		run.Setenv("GIT_CONFIG_COUNT", strconv.Itoa(count+2))
		return os.WriteFile(helper, fmt.Appendf(nil, helperScript, strings.Join(cases, "\n"), count), 0o600)
	}}}
}

// origins returns hosts as a shell's patterns for protocol://host. Only this machine is reached without TLS.
func origins(patterns []string) (all []string) {
	for _, pattern := range patterns {
		host, port := hosts.Split(pattern)
		address := hosts.Address(pattern)
		quoted := shell.Quote(address)
		if below, wild := strings.CutPrefix(address, "*"); wild {
			quoted = "*" + shell.Quote(below)
		}
		schemes := []string{"https://"}
		if hosts.Loopback(host) {
			schemes = append(schemes, "http://")
		}
		for _, scheme := range schemes {
			all = append(all, scheme+quoted)
			if port == "" {
				all = append(all, scheme+quoted+":[0-9]*")
			}
		}
	}
	return all
}
