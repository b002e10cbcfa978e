// Package ssh gives a command an ssh-agent in place of a private key. The agent
// signs only logins, and only for the secret's hosts.
package ssh

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"hush/runner/deliver"
	"hush/runner/terms"
	"hush/vault/problem"
)

// minKey is the length of the shortest private key in PEM.
const minKey = 110

// Plan is the [deliver.Protocol] for an SSH private key.
func Plan(secret deliver.Value, _ deliver.Offer) (deliver.StandIn, string) {
	named := strings.Contains(secret.Stored, "SSH") || strings.Contains(secret.Stored, "SFTP")
	if secret.Text.Len() == 0 && named && strings.HasSuffix(secret.Stored, "KEY") && !strings.Contains(secret.Stored, "PUB") {
		return &key{secret: secret}, ""
	}
	if secret.Text.Len() < minKey {
		return nil, ""
	}
	// A key in another format may as well sign tokens.
	text := secret.Text.Reveal()
	named = named || strings.Contains(secret.Stored, "DEPLOY")
	if !strings.Contains(text, "BEGIN OPENSSH PRIVATE KEY") && (!named || !strings.Contains(text, "PRIVATE KEY-----")) {
		return nil, ""
	}
	signer, err := ssh.ParsePrivateKey([]byte(strings.TrimSpace(strings.ReplaceAll(text, `\n`, "\n"))))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, "the key has a passphrase"
	}
	choosing, ok := signer.(ssh.AlgorithmSigner)
	if !ok {
		return nil, "hush cannot read it as an SSH key"
	}
	return &key{secret: secret, signer: choosing}, ""
}

type key struct {
	secret deliver.Value
	signer ssh.AlgorithmSigner // nil in a plan that was made while the vault was locked
}

func (k *key) Secrets() []string { return []string{k.secret.Name} }

func (k *key) Terms() []terms.Term {
	where := "each host that you allow"
	if len(k.secret.Hosts) > 0 {
		where = strings.Join(k.secret.Hosts, ", ")
	}
	return []terms.Term{terms.Gives(k.secret.Name, terms.StandIn, "for SSH logins to "+where)}
}

func (k *key) Places() (places []deliver.Place) {
	for _, server := range namedServers(k.secret.Hosts) {
		places = append(places, deliver.Place{Address: server.String()})
	}
	return places
}

func (k *key) Start(run *deliver.Run) error {
	if k.signer == nil {
		return k.secret.Blank()
	}
	dir, err := run.Dir()
	if err != nil {
		return err
	}
	a, err := deliver.Shared(run, func() (*agent, error) { return startAgent(run, dir) })
	if err != nil {
		return err
	}
	path := filepath.Join(dir, k.secret.Name+".pub")
	if err := os.WriteFile(path, ssh.MarshalAuthorizedKey(k.signer.PublicKey()), 0o600); err != nil {
		return problem.With(fmt.Errorf("cannot write a public key: %w", err), "check that TMPDIR is a folder with free space")
	}
	run.Setenv(k.secret.Name, path)
	a.add(k)
	return nil
}
