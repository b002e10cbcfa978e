package ssh

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"hush/runner/deliver"
	"hush/vault/hosts"
	"hush/vault/problem"
)

// A binding is a server's proof that a session leads to it (OpenSSH's PROTOCOL.agent).
type binding struct {
	hostKey ssh.PublicKey
	session []byte
}

// next returns the binding that an extension message proves, or b and an error.
func (b binding) next(message []byte) (binding, error) {
	var bind struct {
		Name                        string
		HostKey, Session, Signature []byte
		Forwarding                  bool
	}
	var signature ssh.Signature
	if ssh.Unmarshal(message, &bind) != nil || bind.Name != bindName || ssh.Unmarshal(bind.Signature, &signature) != nil {
		return b, errors.New("not a binding")
	}
	hostKey, err := ssh.ParsePublicKey(bind.HostKey)
	if err == nil {
		err = hostKey.Verify(bind.Session, &signature)
	}
	if err != nil {
		return b, err
	}
	return binding{hostKey, bind.Session}, nil
}

// user returns whom data logs in, if it is a login in the bound session (RFC 4252, section 7).
func (b binding) user(data []byte) (user string, ok bool) {
	const userAuthRequest = 50
	var login struct {
		Session               []byte
		Type                  byte
		User, Service, Method string
		Rest                  []byte `ssh:"rest"`
	}
	ok = b.hostKey != nil && ssh.Unmarshal(data, &login) == nil && bytes.Equal(login.Session, b.session) &&
		login.Type == userAuthRequest && login.Service == "ssh-connection" && strings.HasPrefix(login.Method, "publickey")
	return login.User, ok
}

// allow waits until the key may sign data, or returns why it may not.
func (s *session) allow(k *key, data []byte) error {
	user, ok := s.bound.user(data)
	if !ok {
		return problem.New("a stand-in signs only the logins of OpenSSH 8.9 or later", "run the command with {}", problem.Do("--real", k.secret.Name))
	}
	place, err := s.place(k.secret)
	if err != nil {
		return err
	}
	return s.run.Use(s.run.Context, deliver.Use{Secret: k.secret, Place: place, Request: fmt.Sprintf("SSH login as %+.64q", user), Unlisted: len(k.secret.Hosts) == 0})
}

// place names the bound server. A binding holds only its key, and the command can write both
// its own arguments and known_hosts, so a name counts once the server of that name has shown the key.
func (s *session) place(secret deliver.Value) (deliver.Place, error) {
	candidates := namedServers(secret.Hosts)
	for i, named := range candidates {
		if s.target.port != "" && hosts.Allow(secret.Hosts, named.host, s.target.port) {
			candidates[i].port = s.target.port
		}
	}
	if s.target.host != "" && hosts.Allow(secret.Hosts, s.target.host, s.target.port) {
		candidates = append([]server{s.target}, candidates...)
	}
	var unreached []server
	for _, candidate := range slices.Compact(candidates) {
		shown, err := s.servers.shows(s.run.Context, candidate, s.bound.hostKey)
		if shown {
			return deliver.Place{Address: candidate.String()}, nil
		} else if err != nil {
			unreached = append(unreached, candidate)
		}
	}
	fingerprint := "host key " + ssh.FingerprintSHA256(s.bound.hostKey)
	if len(secret.Hosts) == 0 {
		return deliver.Place{Address: "the server with " + fingerprint}, nil
	}
	// Behind a jump host, the person must be shown the key.
	for _, candidate := range unreached {
		if knownHost(s.run.Own, candidate, s.bound.hostKey) {
			return deliver.Place{Address: candidate.String(), Field: "a login with " + fingerprint}, nil
		}
	}
	return deliver.Place{}, problem.New(fmt.Sprintf("the server with %s is none of its hosts (%s)", fingerprint, strings.Join(secret.Hosts, ", ")),
		"the person can add the server's host and port with {}", problem.Do("edit", secret.Stored))
}

func (k *key) sign(data []byte, flags uint32) (*ssh.Signature, error) {
	algorithm := k.signer.PublicKey().Type()
	if algorithm == ssh.KeyAlgoRSA && flags&flagSHA256 != 0 {
		algorithm = ssh.KeyAlgoRSASHA256
	} else if algorithm == ssh.KeyAlgoRSA && flags&flagSHA512 != 0 {
		algorithm = ssh.KeyAlgoRSASHA512
	}
	return k.signer.SignWithAlgorithm(rand.Reader, data, algorithm)
}
