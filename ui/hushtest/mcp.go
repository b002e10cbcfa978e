package hushtest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Args are the arguments of a tool, or the parameters of a request.
type Args map[string]any

// Client speaks MCP to `hush mcp`, by hand rather than through the server's SDK.
type Client struct {
	Process *os.Process

	t     testing.TB
	stdin io.WriteCloser

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan Reply
	frames  strings.Builder
}

// Reply is the answer to a request.
type Reply struct {
	Text    string // a tool's text, or the message of a protocol error
	IsError bool
	Result  json.RawMessage
}

// Pending is a request that has been sent.
type Pending struct {
	ID    int
	t     testing.TB
	reply chan Reply
}

// Server returns a command that runs `hush mcp` or `hush zut` as a client does.
// Were it the test's own child, all the test's commands would count as an agent's.
func (w *World) Server(protocol string) *exec.Cmd {
	client := filepath.Join(filepath.Dir(w.Home), "test-agent")
	_ = os.Symlink("/bin/sh", client) // it may be there already
	const announce = `sh -c '{ echo $$ >&3; } 2>/dev/null; exec "$0" "$1" 3>&-' "$@"; exit`
	cmd := w.Command(client, "-c", announce, "test-agent", Binary(w.t), protocol)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// MCP starts a server and introduces itself as the client "test-agent".
func (w *World) MCP() *Client {
	w.t.Helper()
	cmd := w.Server("mcp")
	c := &Client{t: w.t, waiting: map[int]chan Reply{}}
	announced, announce, err := os.Pipe()
	must(w.t, err)
	defer announced.Close()
	defer announce.Close()
	cmd.Stderr, cmd.ExtraFiles = io.MultiWriter(w.t.Output(), serverLog{c}), []*os.File{announce}
	stdin, err := cmd.StdinPipe()
	must(w.t, err)
	stdout, err := cmd.StdoutPipe()
	must(w.t, err)
	must(w.t, cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() })
	var pid int
	_, err = fmt.Fscanln(announced, &pid)
	must(w.t, err)
	c.stdin = stdin
	c.Process, _ = os.FindProcess(pid)
	go c.listen(bufio.NewReader(stdout))
	c.Request("initialize", Args{"protocolVersion": "2025-06-18", "capabilities": Args{}, "clientInfo": Args{"name": "test-agent", "version": "1"}}).Wait()
	c.Notify("notifications/initialized", Args{})
	return c
}

// Call calls a tool and waits for its result.
func (c *Client) Call(tool string, args Args) Reply {
	c.t.Helper()
	return c.Go(tool, args).Wait()
}

// Go calls a tool without waiting.
func (c *Client) Go(tool string, args Args) *Pending {
	c.t.Helper()
	if args == nil {
		args = Args{}
	}
	return c.Request("tools/call", Args{"name": tool, "arguments": args})
}

// Request sends any request.
func (c *Client) Request(method string, params Args) *Pending {
	c.t.Helper()
	c.mu.Lock()
	c.lastID++
	pending := &Pending{ID: c.lastID, t: c.t, reply: make(chan Reply, 1)}
	c.waiting[pending.ID] = pending.reply
	c.mu.Unlock()
	c.send(Args{"jsonrpc": "2.0", "id": pending.ID, "method": method, "params": params})
	return pending
}

// Notify sends a notification.
func (c *Client) Notify(method string, params Args) {
	c.t.Helper()
	c.send(Args{"jsonrpc": "2.0", "method": method, "params": params})
}

// SendLine sends a line as it is.
func (c *Client) SendLine(line string) {
	c.t.Helper()
	_, err := io.WriteString(c.stdin, line+"\n")
	must(c.t, err)
}

// Frames returns all that the server has written, on stderr too.
func (c *Client) Frames() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frames.String()
}

type serverLog struct{ *Client }

func (l serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.frames.Write(p)
}

// Close ends the server's input, as a client does when it goes away.
func (c *Client) Close() { _ = c.stdin.Close() }

// Wait returns the reply.
func (p *Pending) Wait() Reply {
	p.t.Helper()
	select {
	case reply := <-p.reply:
		return reply
	case <-time.After(2 * Patience):
		p.t.Fatalf("request %d got no reply", p.ID)
		return Reply{}
	}
}

func (c *Client) send(frame Args) {
	c.t.Helper()
	line, err := json.Marshal(frame)
	must(c.t, err)
	c.SendLine(string(line))
}

func (c *Client) listen(server *bufio.Reader) {
	for {
		line, err := server.ReadBytes('\n')
		c.mu.Lock()
		c.frames.Write(line)
		id, reply := parseReply(line)
		for waitingID, waiting := range c.waiting {
			if err != nil {
				reply = Reply{Text: "the server has gone", IsError: true}
			} else if waitingID != id {
				continue
			}
			waiting <- reply
			delete(c.waiting, waitingID)
		}
		c.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// parseReply returns the id 0 for a line that is no reply.
func parseReply(line []byte) (id int, reply Reply) {
	var frame struct {
		ID     int
		Method string
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	if json.Unmarshal(line, &frame) != nil || frame.Method != "" {
		return 0, reply
	}
	if frame.Error != nil {
		return frame.ID, Reply{Text: frame.Error.Message, IsError: true}
	}
	var tool struct {
		Content []struct{ Text string }
		IsError bool
	}
	_ = json.Unmarshal(frame.Result, &tool) // other results have no text
	reply = Reply{IsError: tool.IsError, Result: frame.Result}
	for _, content := range tool.Content {
		reply.Text += content.Text
	}
	return frame.ID, reply
}
