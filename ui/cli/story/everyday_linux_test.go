package story

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/crypto/ssh"

	"hush/ui/hushtest"
)

// serveGit is an SSH server that takes any key, and serves the one repository.
func serveGit(t *testing.T, repository string) (port int) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, err := ssh.NewSignerFromKey(key)
	check(t, err)
	config := &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil }}
	config.AddHostKey(signer)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		channel, requests, _ := (<-channels).Accept()
		for request := range requests {
			if _ = request.Reply(true, nil); request.Type == "exec" {
				git := exec.Command("git", "upload-pack", repository)
				git.Stdout = channel
				input, _ := git.StdinPipe()
				go io.Copy(input, channel) //nolint:errcheck
				_ = git.Run()
				_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
				_ = channel.Close()
			}
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestSandboxLetsGitUseSSHAndItsAgent(t *testing.T) {
	needSandbox(t)
	need(t, "git")
	need(t, "ssh-agent")
	s := newShop(t, "")
	socket := s.Home + "/run/agent.sock"
	check(t, os.Mkdir(s.Home+"/run", 0o700))
	w := s.With("XDG_RUNTIME_DIR="+s.Home+"/run", "SSH_AUTH_SOCK="+socket)
	agent := w.Command("ssh-agent", "-D", "-a", socket)
	check(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	hushtest.Await(t, "the agent's socket", func() bool { return w.Exec("ssh-add", "-l").Exit == 1 }) // 1 is for no keys, and 2 for no agent
	gets(t, w.Exec("sh", "-c", "ssh-keygen -q -t ed25519 -N '' -f key && ssh-add key && rm key && git init -q origin && git -C origin commit -q --allow-empty -m arrived"), 0)
	// ssh refuses to include a file whose owner is neither root nor the user.
	w.Write(s.Home+"/.ssh/config", "Include /etc/ssh/ssh_config\n")
	const ssh = "GIT_SSH_COMMAND=ssh -F $HOME/.ssh/config -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no -o GSSAPIAuthentication=no"
	clone := fmt.Sprintf("git clone -q ssh://git@127.0.0.1:%d/origin copy && git -C copy log", serveGit(t, w.Path("origin")))
	gets(t, w.With(ssh).Run("agent", "sh", "-c", clone), 0, "arrived")
}

func TestSandboxLetsNpmInstallAndServe(t *testing.T) {
	needSandbox(t)
	need(t, "npm")
	s := newShop(t, "")
	s.Write("lib/package.json", `{"name": "lib", "version": "1.0.0"}`)
	s.Write("lib/index.js", `module.exports = "served"`)
	s.Write("package.json", `{"dependencies": {"lib": "file:lib"}}`)
	s.Write("serve.js", `const server = require("http").createServer((_, reply) => { reply.end(require("lib")); server.close() })
server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port + " up"))`)
	term := s.Start("agent", "sh", "-c", "npm install --offline --install-links --no-audit --no-update-notifier --silent && node serve.js").See(" up")
	var url string
	_, _ = fmt.Sscan(term.Screen(), &url)
	gets(t, s.Exec("curl", "-sS", url), 0, "served")
}

func TestAnAgentThatLacksItsHookIsNamedAsItStarts(t *testing.T) {
	needSandbox(t)
	s := newShop(t, "")
	s.Write("codex", "#!/bin/sh\n")
	gets(t, s.Run("agent", "./codex"), 0, "not set up; fix: hush setup codex")
	s.Must("setup", "codex")
	gets(t, s.Run("agent", "./codex"), 0, "skips the hook until you trust it")
}
