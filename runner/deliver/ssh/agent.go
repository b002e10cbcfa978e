package ssh

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"

	"hush/runner/deliver"
	"hush/vault/problem"
)

// The messages of draft-miller-ssh-agent. The library's own server is not used:
// it logs each refusal to the terminal, and cannot pass messages on unchanged.
const (
	failure     = 5
	success     = 6
	listRequest = 11
	signRequest = 13
	signAnswer  = 14
	extension   = 27
	bindName    = "session-bind@openssh.com"
	maxMessage  = 256 << 10
	flagSHA256  = 2
	flagSHA512  = 4
)

// An agent serves one run's keys, after those of the agent that the command had.
type agent struct {
	net.Listener
	run      *deliver.Run
	previous string // that agent's socket
	servers  prober

	mu   sync.Mutex
	keys []*key
}

func startAgent(run *deliver.Run, dir string) (*agent, error) {
	path := filepath.Join(dir, "ssh-agent")
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, problem.With(fmt.Errorf("cannot listen as an ssh-agent: %w", err), "set TMPDIR to a folder with a short path")
	}
	a := &agent{Listener: listener, run: run, previous: run.Getenv("SSH_AUTH_SOCK")}
	run.Setenv("SSH_AUTH_SOCK", path)
	run.Serve(listener, a.serve)
	return a, nil
}

func (a *agent) add(k *key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.keys = append(a.keys, k)
}

func (a *agent) held() []*key {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.keys
}

// A session is one client's connection.
type session struct {
	*agent
	upstream net.Conn // to the previous agent; nil if there is none
	target   server   // where the client says that it connects
	bound    binding
}

func (a *agent) serve(conn net.Conn) {
	s := &session{agent: a, target: targetOf(conn.(*net.UnixConn))}
	if upstream, err := new(net.Dialer).DialContext(a.run.Context, "unix", a.previous); err == nil {
		defer upstream.Close()
		defer context.AfterFunc(a.run.Context, func() { upstream.Close() })()
		s.upstream = upstream
	}
	for {
		request, err := readMessage(conn)
		if err != nil || writeMessage(conn, s.answer(request)) != nil {
			return
		}
	}
}

func (s *session) answer(request []byte) []byte {
	switch request[0] {
	case listRequest:
		return s.list()
	case signRequest:
		return s.sign(request)
	case extension:
		var err error
		if s.bound, err = s.bound.next(request[1:]); err != nil {
			return []byte{failure}
		}
		s.forward(request)
		return []byte{success}
	}
	s.run.Note(errors.New("hush's ssh-agent does not add, remove or lock keys: ssh finds the stored keys in it already"))
	return []byte{failure}
}

// forward returns the previous agent's answer.
func (s *session) forward(request []byte) []byte {
	if s.upstream != nil && writeMessage(s.upstream, request) == nil {
		if answer, err := readMessage(s.upstream); err == nil {
			return answer
		}
	}
	return []byte{failure}
}

type identities struct {
	Count uint32 `sshtype:"12"`
	Keys  []byte `ssh:"rest"`
}

func (s *session) previousKeys() (list identities) {
	if ssh.Unmarshal(s.forward([]byte{listRequest}), &list) != nil {
		return identities{}
	}
	return list
}

func (s *session) list() []byte {
	list := s.previousKeys()
	for _, k := range s.held() {
		list.Count++
		list.Keys = append(list.Keys, ssh.Marshal(struct {
			Key     []byte
			Comment string
		}{k.signer.PublicKey().Marshal(), k.secret.Name})...)
	}
	return ssh.Marshal(list)
}

func (s *session) sign(request []byte) []byte {
	var asked struct {
		Key, Data []byte
		Flags     uint32
	}
	if ssh.Unmarshal(request[1:], &asked) != nil {
		return []byte{failure}
	}
	keys := s.held()
	i := slices.IndexFunc(keys, func(k *key) bool { return bytes.Equal(k.signer.PublicKey().Marshal(), asked.Key) })
	if i < 0 || bytes.Contains(s.previousKeys().Keys, asked.Key) {
		return s.forward(request)
	}
	k := keys[i]
	var signature *ssh.Signature
	err := s.allow(k, asked.Data)
	if err == nil {
		signature, err = k.sign(asked.Data, asked.Flags)
	}
	if err != nil {
		// The protocol's failure has no text.
		if s.run.Context.Err() == nil {
			s.run.Note(fmt.Errorf("%s did not sign: %w", k.secret.Name, err))
		}
		return []byte{failure}
	}
	return append([]byte{signAnswer}, ssh.Marshal(struct{ Signature []byte }{ssh.Marshal(signature)})...)
}

func readMessage(r io.Reader) ([]byte, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length == 0 || length > maxMessage {
		return nil, errors.New("not an agent's message")
	}
	message := make([]byte, length)
	_, err := io.ReadFull(r, message)
	return message, err
}

func writeMessage(w io.Writer, message []byte) error {
	_, err := w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}
