package ssh

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	sshagent "golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/ssh/sshtest"
	"hush/vault/gittest"
	"hush/vault/problem"
	"hush/vault/secret"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func write(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func stored(name, text string, hosts ...string) deliver.Value {
	return deliver.Value{Name: name, Stored: name, Hosts: hosts, Text: secret.New(text)}
}

func start(t *testing.T, run *delivertest.Run, k sshtest.Key, hosts ...string) {
	standIn, unfit := Plan(stored("DEPLOY_KEY", k.PEM, hosts...), deliver.Offer{})
	if standIn == nil {
		t.Fatal(unfit)
	}
	if err := standIn.Start(run.Run); err != nil {
		t.Fatal(err)
	}
}

func admits(s *sshtest.Server, run *delivertest.Run, options string) bool {
	output, _ := run.Command("sh", "-c", s.Client+" "+options+" 127.0.0.1 echo admitted").Output()
	return bytes.Contains(output, []byte("admitted"))
}

func TestGitPush(t *testing.T) {
	gittest.Need(t)
	k := sshtest.NewKey()
	server, run := sshtest.Start(t, k), delivertest.NewRun(t)
	start(t, run, k, "127.0.0.1")
	run.Setenv("GIT_SSH_COMMAND", server.Client)
	cmd := run.Command("sh", "-ec", `git init -q --bare remote; git init -q work; cd work
		git -c user.name=A -c user.email=a@example.test commit -q --allow-empty -m pushed
		git push -q "127.0.0.1:$PWD/../remote" HEAD:refs/heads/main; git -C ../remote log --format=%s main; cat "$DEPLOY_KEY"`)
	cmd.Dir = t.TempDir()
	output, err := cmd.CombinedOutput()
	if want := "pushed\n" + string(ssh.MarshalAuthorizedKey(k.PublicKey())); err != nil || !strings.HasSuffix(string(output), want) {
		t.Fatalf("%v: %s\n%s", err, output, run.Notes())
	}
	if uses := run.Uses(); len(uses) != 1 || uses[0].Place != (deliver.Place{Address: server.Address}) || uses[0].Unlisted {
		t.Errorf("got %+v", uses)
	}
}

func TestLoginsAreSignedOnlyForTheSecretsHosts(t *testing.T) {
	k := sshtest.KeyOf(must(rsa.GenerateKey(rand.Reader, 2048)))
	own, other, run := sshtest.Start(t, k), sshtest.Start(t, k), delivertest.NewRun(t)
	// The command can write known_hosts.
	run.Own = []string{"HOME=" + knowing(t, own.Address, other.HostKey)}
	start(t, run, k, own.Address)
	if admits(other, run, "") || run.Uses() != nil {
		t.Errorf("another server got a login, or %v", run.Uses())
	}
	if !admits(own, run, `-o IdentitiesOnly=yes -i "$DEPLOY_KEY"`) {
		t.Error("its own server got none")
	}
	run.Refuse(problem.New("the person said no", "ask them"))
	if admits(own, run, "") {
		t.Error("a refused login was signed")
	}
	if got := run.Notes(); !strings.Contains(got, "none of its hosts") || !strings.Contains(got, "the person said no") {
		t.Errorf("got %q", got)
	}
}

// knowing returns a home whose known_hosts gives address this key.
func knowing(t *testing.T, address string, k sshtest.Key) string {
	home := t.TempDir()
	_ = os.Mkdir(filepath.Join(home, ".ssh"), 0o700)
	write(t, filepath.Join(home, ".ssh/known_hosts"), knownhosts.Line([]string{address}, k.PublicKey()))
	return home
}

func TestAHostThatHushCannotReachIsShownWithItsKey(t *testing.T) {
	k := sshtest.NewKey()
	server, closed := sshtest.Start(t, k), "127.0.0.1:"+delivertest.FreePort(t)
	for known, hostKey := range map[bool]sshtest.Key{true: server.HostKey, false: sshtest.NewKey()} {
		run := delivertest.NewRun(t)
		run.Own = []string{"HOME=" + knowing(t, closed, hostKey)}
		start(t, run, k, closed)
		if admits(server, run, "") != known || known && !strings.Contains(run.Uses()[0].Place.Field, ssh.FingerprintSHA256(hostKey.PublicKey())) {
			t.Errorf("known is %v: %+v", known, run.Uses())
		}
	}
}

func TestAKeyWithNoHostsAsksForEach(t *testing.T) {
	k := sshtest.NewKey()
	server, run := sshtest.Start(t, k), delivertest.NewRun(t)
	start(t, run, k)
	if !admits(server, run, "") || run.Uses()[0].Place.Address != server.Address || !run.Uses()[0].Unlisted {
		t.Errorf("got %+v; %s", run.Uses(), run.Notes())
	}
}

func TestThePersonsOwnAgentKeepsWorking(t *testing.T) {
	persons, keyring, run := sshtest.NewKey(), sshagent.NewKeyring(), delivertest.NewRun(t)
	server := sshtest.Start(t, persons)
	_ = keyring.Add(sshagent.AddedKey{PrivateKey: persons.Private})
	listener := must(net.Listen("unix", filepath.Join(must(run.Dir()), "own")))
	defer listener.Close()
	run.Serve(listener, func(conn net.Conn) { _ = sshagent.ServeAgent(keyring, conn) })
	run.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	start(t, run, sshtest.NewKey(), server.Address)
	if !admits(server, run, "") || run.Uses() != nil {
		t.Errorf("uses %v; %s", run.Uses(), run.Notes())
	}
	client := dial(t, run)
	if client.RemoveAll() == nil || client.Lock([]byte("x")) == nil || len(must(client.List())) != 2 {
		t.Error("the command changed the agent")
	}
}

func dial(t *testing.T, run *delivertest.Run) sshagent.ExtendedAgent {
	conn := must(net.Dial("unix", run.Getenv("SSH_AUTH_SOCK")))
	t.Cleanup(func() { conn.Close() })
	return sshagent.NewClient(conn)
}

func bindMessage(claimed, signer sshtest.Key) []byte {
	const session = "one"
	return ssh.Marshal(struct {
		Key        []byte
		Session    string
		Signature  []byte
		Forwarding bool
	}{claimed.PublicKey().Marshal(), session, ssh.Marshal(must(signer.Sign(rand.Reader, []byte(session)))), false})
}

func loginMessage(session string) []byte {
	return ssh.Marshal(struct {
		Session               string
		Type                  byte
		User, Service, Method string
	}{session, 50, "git", "ssh-connection", "publickey"})
}

func TestOnlyALoginInTheBoundSessionIsSigned(t *testing.T) {
	k, host, run := sshtest.NewKey(), sshtest.NewKey(), delivertest.NewRun(t)
	start(t, run, k)
	for name, test := range map[string]struct{ bind, data []byte }{
		"unbound":         {nil, loginMessage("one")},
		"unproven":        {bindMessage(host, sshtest.NewKey()), loginMessage("one")},
		"another session": {bindMessage(host, host), loginMessage("two")},
		"no login":        {bindMessage(host, host), []byte("SSHSIG a commit")},
		"right":           {bindMessage(host, host), loginMessage("one")},
	} {
		client, before := dial(t, run), len(run.Uses())
		_, _ = client.Extension(bindName, test.bind)
		_, err := client.Sign(k.PublicKey(), test.data)
		if right := name == "right"; (err == nil) != right || (len(run.Uses()) > before) != right {
			t.Errorf("%s: %v, uses %v", name, err, run.Uses())
		}
	}
}

func TestPlan(t *testing.T) {
	k := sshtest.NewKey()
	locked := string(pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(k.Private, "", []byte("FAKE")))))
	other := strings.ReplaceAll(k.PEM, "OPENSSH", "RSA")
	for want, value := range map[string]deliver.Value{
		"for SSH logins to github.com":               stored("ANY_NAME", strings.TrimSpace(k.PEM), "github.com"),
		"for SSH logins to each host that you allow": stored("SSH_PRIVATE_KEY", ""),
		"the key has a passphrase":                   stored("SSH_KEY", locked),
		"hush cannot read it as an SSH key":          stored("SSH_KEY", other),
		"":                                           stored("JWT_PRIVATE_KEY", other),
	} {
		standIn, got := Plan(value, deliver.Offer{})
		if standIn != nil {
			got = standIn.Terms()[0].Text
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", value.Name, got, want)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for line, want := range map[string]server{
		"ssh -o SendEnv=GIT_PROTOCOL git@GitHub.com git-upload-pack -p 1": {"github.com", "22"},
		"ssh -vp2222 -i key host":                   {"host", "2222"},
		"ssh alias -oPort=23 -o HostName=real.test": {"real.test", "23"},
		"ssh -- ssh://me@[::1]:24":                  {"::1", "24"},
		"ssh -p":                                    {},
	} {
		if got := parseTarget(strings.Fields(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func FuzzParseTarget(f *testing.F) {
	f.Add("ssh -p 22 -o HostName=h me@host")
	f.Fuzz(func(t *testing.T, line string) {
		got := parseTarget(strings.Split(line, " "))
		if strings.ContainsFunc(got.address(), func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Errorf("got %q", got.address())
		}
	})
}

// Whatever a client sends, nothing is signed unless its use was allowed.
func FuzzAgent(f *testing.F) {
	k := sshtest.NewKey()
	var seed bytes.Buffer
	_ = writeMessage(&seed, append(append([]byte{extension}, ssh.Marshal(struct{ Name string }{bindName})...), bindMessage(k, k)...))
	_ = writeMessage(&seed, append([]byte{signRequest}, ssh.Marshal(struct {
		Key, Data []byte
		Flags     uint32
	}{k.PublicKey().Marshal(), loginMessage("one"), 0})...))
	f.Add(seed.Bytes())
	run := delivertest.NewRun(f)
	run.Refuse(problem.New("no", "no"))
	a := &agent{run: run.Run, keys: []*key{{signer: k.Signer.(ssh.AlgorithmSigner)}}}
	f.Fuzz(func(t *testing.T, stream []byte) {
		s, reader := &session{agent: a}, bytes.NewReader(stream)
		for request, err := readMessage(reader); err == nil; request, err = readMessage(reader) {
			if s.answer(request)[0] == signAnswer {
				t.Errorf("%q was signed", request)
			}
		}
	})
}
