// Package lsptest is an LSP client for tests and benchmarks. It connects to any server over pipes
// or a process's standard streams, and tracks open documents as an editor does.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"

	"handoff/analysis/document"
)

const waitTimeout = 20 * time.Second

// T is the subset of testing.TB that a Client needs. Client methods call Fatalf on failure.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Object is a JSON object.
type Object = map[string]any

// Message is a notification or a request from the server.
type Message struct {
	Method     string
	Params     json.RawMessage
	ReceivedAt time.Time
}

// Client is one connection to a server.
type Client struct {
	// Input is the server's input stream, for sending malformed messages.
	Input io.WriteCloser
	// Encoding is the position encoding negotiated by Initialize.
	Encoding document.Encoding

	t          T
	conn       jsonrpc2.Conn
	exited     chan struct{}
	exitStatus int
	// isIncremental is set if the server requested incremental synchronization.
	isIncremental bool

	mu              sync.Mutex
	messages        []Message
	messageReceived chan struct{}
	documents       map[string]*Document
	settings        any
}

// NewPipeClient runs a server in this process.
func NewPipeClient(t T, serve func(ctx context.Context, in io.Reader, out io.Writer) (int, error)) *Client {
	t.Helper()
	// OS pipes are buffered, like those of a real editor.
	serverIn, input := createPipe(t)
	output, serverOut := createPipe(t)
	ctx, cancel := context.WithCancel(context.Background())
	return newClient(t, input, output, cancel, func() int {
		defer serverOut.Close()
		status, _ := serve(ctx, serverIn, serverOut)
		return status
	})
}

// NewProcessClient starts command and connects to its standard streams.
func NewProcessClient(t T, command *exec.Cmd) *Client {
	t.Helper()
	serverIn, input := createPipe(t)
	output, serverOut := createPipe(t)
	command.Stdin, command.Stdout = serverIn, serverOut
	if err := command.Start(); err != nil {
		t.Fatalf("starting the server: %v", err)
	}
	serverIn.Close()
	serverOut.Close()
	return newClient(t, input, output, func() { _ = command.Process.Kill() }, func() int {
		_ = command.Wait()
		return command.ProcessState.ExitCode()
	})
}

func createPipe(t T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() {
		r.Close()
		w.Close()
	})
	return r, w
}

func newClient(t T, input io.WriteCloser, output io.Reader, kill func(), wait func() int) *Client {
	c := &Client{Input: input, t: t, exited: make(chan struct{}), messageReceived: make(chan struct{}), documents: map[string]*Document{}}
	c.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{output, input}))
	c.conn.Go(context.Background(), c.handleMessage)
	go func() {
		defer close(c.exited)
		c.exitStatus = wait()
	}()
	t.Cleanup(func() {
		input.Close()
		select {
		case <-c.exited:
		case <-time.After(3 * time.Second):
		}
		kill()
		<-c.exited
	})
	return c
}

func (c *Client) handleMessage(_ context.Context, request *jsonrpc2.Request) (result any, _ error) {
	request = request.Clone()
	message := Message{request.Method(), json.RawMessage(request.Params()), time.Now()}
	if message.Method == "workspace/applyEdit" {
		var params struct{ Edit WorkspaceEdit }
		result = Object{"applied": json.Unmarshal(message.Params, &params) == nil && c.ApplyEdit(params.Edit) == nil}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if message.Method == "workspace/configuration" {
		result = []any{c.settings}
	}
	c.messages = append(c.messages, message)
	close(c.messageReceived)
	c.messageReceived = make(chan struct{})
	return result, nil
}

// SetSettings sets the response to workspace/configuration.
func (c *Client) SetSettings(section any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings = section
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) {
	c.t.Helper()
	if err := c.conn.Notify(context.Background(), method, params); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// TryCall sends a request and decodes its result, which may be nil. The server's error is a *jsonrpc2.Error.
func (c *Client) TryCall(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	var raw jsonrpc2.RawMessage
	if _, err := c.conn.Call(ctx, method, params, &raw); err != nil || result == nil || len(raw) == 0 {
		return err
	}
	return json.Unmarshal(raw, result)
}

// Call is like TryCall, but fails the test on an error.
func (c *Client) Call(method string, params, result any) {
	c.t.Helper()
	if err := c.TryCall(method, params, result); err != nil {
		c.t.Fatalf("%s: %v", method, err)
	}
}

// Messages returns the received messages in order.
func (c *Client) Messages() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.messages)
}

// ClearMessages discards the received messages, which bounds memory use in a long run.
func (c *Client) ClearMessages() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.messages = nil
}

// WaitForMessage calls isDone after each received message until it returns true, and fails the test after waitTimeout.
func (c *Client) WaitForMessage(description string, isDone func([]Message) bool) {
	c.t.Helper()
	deadline := time.After(waitTimeout)
	for {
		c.mu.Lock()
		messages, arrived := c.messages, c.messageReceived
		c.mu.Unlock()
		if isDone(messages) {
			return
		}
		select {
		case <-arrived:
		case <-deadline:
			last := ""
			for _, message := range messages[max(0, len(messages)-5):] {
				last += "\n" + message.Method + " " + string(message.Params)
			}
			c.t.Fatalf("timed out waiting for %s; the last messages:%s", description, last)
			return
		}
	}
}

// Wait waits for the server to exit, and returns its exit status.
func (c *Client) Wait() int {
	c.t.Helper()
	select {
	case <-c.exited:
	case <-time.After(waitTimeout):
		c.t.Fatalf("timed out waiting for the server to exit")
	}
	return c.exitStatus
}

// Shutdown sends shutdown and exit, and returns the server's exit status.
func (c *Client) Shutdown() int {
	c.t.Helper()
	c.Call("shutdown", nil, nil)
	c.Notify("exit", nil)
	return c.Wait()
}
