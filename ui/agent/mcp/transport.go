package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hush/ui/agent"
)

// lastAnswers is how long calls may still be answered after the input has ended.
const lastAnswers = 2 * time.Second

// transport stands in for the SDK's stdio transport, which ends the session at
// the first line that is too long or does not parse.
type transport struct {
	wire *agent.Wire
	// onEnd is called when the input ends.
	onEnd func()

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool
}

func newTransport(wire *agent.Wire, onEnd func()) *transport {
	return &transport{wire: wire, onEnd: onEnd, unanswered: map[jsonrpc.ID]bool{}}
}

func (t *transport) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (t *transport) SessionID() string { return "" }

func (t *transport) Close() error { return nil }

func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := t.wire.Read()
		if errors.Is(err, agent.ErrLongFrame) {
			t.reject(nil, jsonrpc.CodeInvalidRequest, err.Error())
			continue
		} else if err != nil {
			t.end()
			return nil, io.EOF
		}
		if !json.Valid(line) {
			t.reject(nil, jsonrpc.CodeParseError, "the line is not valid JSON")
			continue
		}
		message, err := jsonrpc.DecodeMessage(line)
		if err != nil {
			t.reject(line, jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && !t.expect(request.ID) {
			t.reject(nil, jsonrpc.CodeInvalidRequest, "a request with that id is still being answered")
			continue
		}
		return message, nil
	}
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		// Held until the answer is out, since the client may then use the id again, or the process end.
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.unanswered, response.ID)
		if errors.Is(response.Error, context.Canceled) {
			return nil // a cancelled request gets no response
		}
		response.Error = corrected(response.Error)
	}
	frame, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.wire.Write(frame)
}

// corrected replaces two of the SDK's errors. One quotes all of the params. The
// other has no code, which a client that probes before initialize looks for.
func corrected(err error) error {
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "unmarshaling"):
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the request's params have the wrong shape"}
	case strings.HasSuffix(err.Error(), "during session initialization"):
		return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no such method before initialize"}
	}
	return err
}

// expect notes a call, unless its id is in use.
func (t *transport) expect(id jsonrpc.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	inUse := t.unanswered[id]
	t.unanswered[id] = true
	return !inUse
}

// reject answers a line that the SDK cannot take, by its id if it has one.
func (t *transport) reject(line []byte, code int64, why string) {
	var response struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   *jsonrpc.Error  `json:"error"`
	}
	_ = json.Unmarshal(line, &response)
	if len(response.ID) == 0 || !strings.ContainsRune(`"-0123456789`, rune(response.ID[0])) {
		response.ID = nil
	}
	response.Version, response.Error = "2.0", &jsonrpc.Error{Code: code, Message: why}
	if frame, err := json.Marshal(response); err == nil {
		_ = t.wire.Write(frame) // a client that has gone shows at the next read
	}
}

// end lets the calls in hand be answered, for a client that is a pipe.
func (t *transport) end() {
	t.onEnd()
	for deadline := time.Now().Add(lastAnswers); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		t.mu.Lock()
		left := len(t.unanswered)
		t.mu.Unlock()
		if left == 0 {
			return
		}
	}
}
