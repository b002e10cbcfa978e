package cli

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"hush/runner"
	"hush/runner/httpcall"
	"hush/ui/inert"
	"hush/vault/problem"
)

// exitHTTPError is curl's exit code for --fail.
const exitHTTPError = 22

type requestCmd struct {
	Target     []string `arg:"" name:"[method] url" help:"GET by default, or POST with a body. The URL is https, or http for loopback."`
	Method     string   `short:"X" hidden:""` // as curl spells it
	Header     []string `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header, in which $$NAME stands for a secret. Repeats."`
	Data       []string `short:"d" sep:"none" placeholder:"TEXT" help:"The body: text, @file, or @- for stdin. Repeats are joined with &."`
	User       string   `short:"u" placeholder:"NAME:PASS" help:"Basic auth, in which $$NAME stands for a secret."`
	Substitute []string `enum:"body,query" placeholder:"WHERE" help:"Also replace placeholders in the body or the query. Repeats."`
	setsFlag
	stageFlag
	Capture  string  `placeholder:"NAME[=FIELD]" help:"Store the body, or a field of a JSON reply, under this new name."`
	Include  bool    `short:"i" help:"Print the status line and the reply's headers too."`
	MaxBytes int     `placeholder:"N" help:"Cut the body here; 256 KiB by default."`
	Timeout  seconds `placeholder:"TIME" help:"One deadline for the whole call; 30s by default."`
	Fail     bool    `help:"Exit 22 on a status of 400 or more."`
	whyFlag
}

func (*requestCmd) Help() string {
	return example("Any status exits 0, unless --fail is given. Use single quotes, so that the shell leaves $NAME for hush.",
		"hush request https://api.github.com/user --header 'Authorization: Bearer $GITHUB_TOKEN'",
		"hush request POST https://api.stripe.com/v1/refunds --user '$STRIPE_KEY:' --data charge=ch_123")
}

func (c *requestCmd) Run(s *session) error {
	method, url := c.Target[0], c.Target[len(c.Target)-1]
	if len(c.Target) == 1 {
		method = c.Method
	} else if len(c.Target) > 2 || c.Method != "" {
		return problem.New("too many arguments", "give a method and a URL, and put quotes around each --header")
	}
	body, err := c.body()
	if err != nil {
		return err
	}
	if err := s.open(); err != nil {
		return err
	}
	result, err := s.submit(runner.Request{Sets: c.Set, Stage: c.Stage, Why: c.Why, HTTP: &httpcall.Call{
		Method: method, URL: url, Headers: c.Header, Body: body, Substitute: c.Substitute, User: c.User,
		Include: c.Include, MaxBytes: c.MaxBytes, Timeout: time.Duration(c.Timeout), Capture: httpcall.ParseCapture(c.Capture),
	}}, runner.Streams{})
	if err == nil {
		err = c.print(s, result.HTTP)
	}
	s.notes(result.Notes)
	if err != nil || result.HTTP.Code < http.StatusBadRequest {
		return err
	}
	if c.Fail || !c.Include {
		s.notice("the server answered " + result.HTTP.Status)
	}
	if c.Fail {
		return exitCode(exitHTTPError)
	}
	return nil
}

func (c *requestCmd) body() ([]byte, error) {
	var parts [][]byte
	for _, data := range c.Data {
		part, err := readData(data)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return bytes.Join(parts, []byte("&")), nil
}

func readData(data string) ([]byte, error) {
	path, named := strings.CutPrefix(data, "@")
	if !named {
		return []byte(data), nil
	}
	source := os.Stdin
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return nil, problem.With(err, "--data takes text, @file, or @- for stdin")
		}
		defer source.Close()
	}
	return io.ReadAll(io.LimitReader(source, httpcall.MaxBody+1))
}

// print gives a pipe the reply's own bytes, and a terminal only text.
func (c *requestCmd) print(s *session, reply *httpcall.Result) error {
	text := pick(c.Include, reply.Head(), "") + string(reply.Body)
	if isTerminal(os.Stdout) && text != "" {
		text = strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text)
		text = inert.Lines(strings.TrimSuffix(text, "\n")) + "\n"
	}
	_, err := io.WriteString(s.foreignStdout(), text)
	return err
}

// seconds is a duration such as 1m30s, or a bare number of seconds.
type seconds time.Duration

func (s *seconds) UnmarshalText(text []byte) error {
	if _, err := strconv.ParseFloat(string(text), 64); err == nil {
		text = append(text, 's')
	}
	duration, err := time.ParseDuration(string(text))
	*s = seconds(duration)
	return err
}
