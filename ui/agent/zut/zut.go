// Package zut serves the agent tools as an extension of the zut coding agent.
// While no hush window is open, zut's own panel takes approvals and passwords.
package zut

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"hush/ui/agent"
	"hush/vault/crash"
)

// lastAnswers is how long calls may go on after the input has ended.
const lastAnswers = time.Second

// session is one conversation with zut.
type session struct {
	wire  *agent.Wire
	panel *panel
	call  func(context.Context, agent.Caller, string, json.RawMessage) agent.Result

	folders []string
	calls   sync.WaitGroup
}

// Serve answers zut until it shuts the extension down or the process is told to end.
func Serve(in io.Reader, out io.Writer, version string) error {
	box := agent.New(true)
	s := &session{wire: agent.NewWire(in, out), call: box.Call}
	s.panel = &panel{queue: box.Fallback(), send: s.send, now: time.Now}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	crash.Go(func() { s.panel.follow(ctx, box.Fallback().Changed()) })
	return box.Serve(func() error {
		s.register(version)
		s.listen(ctx)
		time.AfterFunc(lastAnswers, crash.Guard(cancel))
		box.Close()
		s.calls.Wait()
		return nil
	})
}

// register touches no file, since zut takes 250 ms of silence for the end of the list.
func (s *session) register(version string) {
	s.send(outgoing{Type: "hello", Protocol: 2, Name: "hush", Version: version, Capabilities: []string{"commands", "tools", "panels"}})
	for _, tool := range agent.Tools() {
		s.send(outgoing{Type: "register_tool", Name: tool.Name, Description: tool.Description, Schema: tool.Schema()})
	}
	s.send(outgoing{Type: "register_command", Name: "hush", Description: "Show the hush request that is waiting for you"})
	s.send(outgoing{Type: "ready"})
}

func (s *session) listen(ctx context.Context) {
	for {
		line, err := s.wire.Read()
		if err != nil && !errors.Is(err, agent.ErrLongFrame) {
			return
		}
		var frame incoming
		// A frame may hold a typed character, so no error says more than this.
		if json.Unmarshal(line, &frame) != nil {
			s.send(outgoing{Type: "notify", Level: "error", Message: "hush ignored a frame that is malformed or too long"})
			continue
		}
		if frame.Type == "shutdown" {
			s.send(outgoing{Type: "shutdown_ack"})
			return
		}
		s.handle(ctx, frame)
	}
}

func (s *session) handle(ctx context.Context, frame incoming) {
	switch frame.Type {
	case "hello_ack":
		// The process's own folder is the extension's.
		s.folders = []string{frame.Cwd}
	case "tool_call":
		folders := s.folders
		s.calls.Go(crash.Guard(func() {
			result := s.call(ctx, agent.Caller{Name: "zut", Folders: func() []string { return folders }}, frame.Name, frame.Args)
			s.send(outgoing{Type: "tool_result", ID: frame.ID, Content: []content{{"text", result.Text}}, IsError: result.IsError})
		}))
	case "command_invoked":
		s.panel.reopen(frame.ID)
	case "panel_key":
		s.panel.press(frame.PanelID, frame.Key, frame.Text)
	case "panel_close":
		s.panel.closed(frame.PanelID)
	}
}

func (s *session) send(frame outgoing) {
	encoded, _ := json.Marshal(frame) // its only raw part is a schema
	_ = s.wire.Write(encoded)         // a host that has gone shows at the next read
}
