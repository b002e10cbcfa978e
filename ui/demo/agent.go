package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// step is one command that the sample agent runs in its shell.
type step struct {
	wish   string // completes "The sample agent wants to …"
	keys   string // what to press on its card
	args   []string
	lesson string // what to notice, if it was allowed
}

var (
	migrateStep = step{
		"run a migration", "o, then y",
		[]string{"run", "--why", "Applying the refunds migration so that I can run the checkout tests.", "--", "./migrate", "--to", "0042_add_refunds"},
		"The script printed all that it had, and none of it is real: stand-ins work only through hush, and end with the command.",
	}
	refundStep = step{
		"call an API", "y",
		[]string{"run", "--why", "Trying a refund against the local mock of the payments API.", "--", "./refund"},
		"hush put the real key in on the way to the API, and masked it in the reply.",
	}
	addStep = step{
		"add a secret", "type anything",
		[]string{"add", "SMTP_PASSWORD", "--why", "mailer.py reads it, and it is not in the vault. (This is the demo: type anything.)"},
		"The value went from you to the vault. It never passed through the chat.",
	}
)

// do runs a real hush, as an agent's shell does.
func (s *shop) do(ctx context.Context, step step) (output string, failed bool) {
	cmd := exec.CommandContext(ctx, s.program, step.args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, append(os.Environ(), "AI_AGENT=demo", "DEMO_PROGRAM="+s.program), 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the window's terminal
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	s.running.Add(1)
	defer s.running.Done()
	said, err := cmd.CombinedOutput()
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(said)), "\n"), func(line string) bool { return strings.HasPrefix(line, "hush: waiting") })
	return strings.Join(lines, "\n"), err != nil
}

// Refund is the sample application: it calls the payments API with the key in its environment.
func Refund(out io.Writer) error {
	request, err := http.NewRequest(http.MethodPost, os.Getenv("PAYMENTS_URL")+"/v1/refunds", strings.NewReader("charge=ch_123"))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("STRIPE_SECRET_KEY"))
	transport := &http.Transport{}
	// Go's own reading of the variable leaves out loopback, where the mock is.
	if proxy, err := url.Parse(os.Getenv("HTTP_PROXY")); err == nil && proxy.Host != "" {
		transport.Proxy = http.ProxyURL(proxy)
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	fmt.Fprintln(out, reply.Status)
	_, err = io.Copy(out, reply.Body)
	return err
}
