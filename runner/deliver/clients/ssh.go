package clients

import (
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/vault/shell"
	"hush/vault/varname"
)

// ownKeys keeps the key files that ssh tries by itself, which any -i would switch off.
const ownKeys = `for hush_key in id_ed25519_sk id_ed25519 id_ecdsa_sk id_ecdsa id_rsa; do
	[ ! -f "$HOME/.ssh/$hush_key" ] || set -- -i "$HOME/.ssh/$hush_key" "$@"
done`

func isSSHKey(value deliver.Value) bool {
	words := varname.Words(value.Name)
	if value.Plain || !varname.Credential(value.Name) && !slices.Contains(words, "SSH") {
		return false
	}
	header, _, _ := strings.Cut(strings.TrimSpace(value.Text.Reveal()), "\n")
	named := slices.Contains(words, "SSH") || slices.Contains(words, "DEPLOY")
	return strings.HasPrefix(header, "-----BEGIN OPENSSH PRIVATE KEY") || named && strings.HasPrefix(header, "-----BEGIN ") && strings.Contains(header, "PRIVATE KEY")
}

// sshSetup names the stored keys to ssh, which tries them after its agent's. A
// stand-in needs nothing: it is an agent.
func sshSetup(program string, command deliver.Command, given deliver.Values) []setup {
	var names []string
	for _, value := range given {
		if isSSHKey(value) {
			names = append(names, value.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []setup{{program + " may log in with " + strings.Join(names, ", "), func(run *deliver.Run) (err error) {
		s := shim{program: program}
		for _, name := range names {
			key := run.Getenv(name)
			switch {
			case strings.Contains(key, "PRIVATE KEY"):
				key, err = run.PrivateFile("client."+name, strings.TrimSpace(strings.ReplaceAll(key, `\n`, "\n"))+"\n")
			case run.PrivateDir() == "" || !strings.HasPrefix(key, run.PrivateDir()+"/"):
				continue
			}
			if err != nil {
				return err
			}
			s.prepare += "set -- -i " + shell.Quote(key) + ` "$@"` + "\n"
		}
		if s.prepare == "" {
			return nil
		}
		s.prepare += ownKeys
		return s.install(run, command)
	}}}
}
