// Package mcp serves the agent tools over the Model Context Protocol.
package mcp

import (
	"context"
	"io"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hush/ui/agent"
)

// rootsTimeout is short because some clients declare roots and never answer.
const rootsTimeout = 700 * time.Millisecond

type server struct {
	box *agent.Toolbox

	mu         sync.Mutex
	roots      []string
	rootsKnown bool
}

// Serve answers one client until its input ends or the process is told to end.
func Serve(in io.Reader, out io.Writer, version string) error {
	s := &server{box: agent.New(false)}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "hush", Version: version}, &sdk.ServerOptions{
		Instructions: agent.Instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		RootsListChangedHandler: func(context.Context, *sdk.RootsListChangedRequest) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.rootsKnown = false
		},
	})
	for _, tool := range agent.Tools() {
		// Not the SDK's typed AddTool, whose errors quote the arguments.
		protocol.AddTool(&sdk.Tool{
			Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.Schema(),
			Annotations: &sdk.ToolAnnotations{
				ReadOnlyHint: tool.Effect == agent.ReadsNames, IdempotentHint: tool.Effect == agent.ReadsNames,
				DestructiveHint: new(tool.Effect == agent.Anything), OpenWorldHint: new(tool.Effect >= agent.ReadsNetwork),
			},
		}, s.call)
	}
	protocol.AddReceivingMiddleware(checkTool)
	return s.box.Serve(func() error {
		return protocol.Run(context.Background(), newTransport(agent.NewWire(in, out), s.box.Close))
	})
}

// checkTool answers the call of an unknown tool with the names of those there are.
func checkTool(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, isCall := request.(*sdk.CallToolRequest)
		if isCall && call.Params != nil {
			if _, err := agent.Find(call.Params.Name); err != nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
			}
		}
		return next(ctx, method, request)
	}
}

func (s *server) call(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	caller := agent.Caller{}
	if client := request.ClientInfo(); client != nil {
		caller.Name = client.Name
	}
	//nolint:staticcheck // Roots are deprecated, but are how most clients still name their project.
	if offers := request.ClientCapabilities(); offers != nil && offers.RootsV2 != nil {
		caller.Folders = func() []string { return s.folders(request.Session) }
	}
	result := s.box.Call(ctx, caller, request.Params.Name, request.Params.Arguments)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}

// folders returns the client's roots, asking once after each change.
func (s *server) folders(session *sdk.ServerSession) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rootsKnown {
		return s.roots
	}
	s.roots, s.rootsKnown = nil, true
	ctx, cancel := context.WithTimeout(context.Background(), rootsTimeout)
	defer cancel()
	listed, err := session.ListRoots(ctx, nil) //nolint:staticcheck // as in call
	if err != nil {
		// A client that was only busy gets another chance.
		s.rootsKnown = ctx.Err() == nil
		return nil
	}
	for _, root := range listed.Roots {
		if root == nil {
			continue
		}
		if uri, err := url.Parse(root.URI); err == nil && (uri.Scheme == "file" || uri.Scheme == "") && filepath.IsAbs(uri.Path) {
			s.roots = append(s.roots, uri.Path)
		}
	}
	return s.roots
}
