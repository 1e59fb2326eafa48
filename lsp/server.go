// Package lsp implements the language server: the protocol, the open buffers and the request handlers.
package lsp

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"handoff/analysis"
	"handoff/analysis/workspace"
)

const (
	serverName           = "handoff"
	defaultDebounceDelay = 750 * time.Millisecond
)

// Options configure a server.
type Options struct {
	Version string
	// Offline disables network requests, overriding the settings.
	Offline bool
	// Log may be nil. It must not write to the server's output.
	Log *zap.Logger
}

type server struct {
	version   string
	log       *zap.Logger
	workspace *workspace.Workspace
	conn      jsonrpc2.Conn
	handlers  map[string]handler
	// debounceDelay is the time between the last edit and the measurement of its facts.
	debounceDelay time.Duration
	// ctx is cancelled when the server stops.
	ctx  context.Context
	stop context.CancelFunc
	// refreshNeeded signals that the client's inlay hints and code lenses are out of date.
	refreshNeeded chan struct{}
	// client is set by initialize, before any other handler runs.
	client client
	phase  atomic.Int32
	// requests maps the jsonrpc2.ID of each running request to its context.CancelFunc.
	requests sync.Map
	problems reportedProblems

	mu          sync.Mutex
	directories []string
	buffers     map[uri.URI]*buffer
}

// Serve runs the server on in and out until the exit notification, EOF, the client's termination or the cancellation of ctx.
// It returns the exit status, which is 0 only after a shutdown request.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) (int, error) {
	return newServer(options).serve(ctx, in, out)
}

func newServer(options Options) *server {
	s := &server{
		version: options.Version, log: cmp.Or(options.Log, zap.NewNop()), debounceDelay: defaultDebounceDelay,
		workspace:     workspace.New(workspace.Options{Offline: options.Offline}),
		refreshNeeded: make(chan struct{}, 1),
		buffers:       map[uri.URI]*buffer{},
	}
	s.handlers = map[string]handler{
		protocol.MethodInitialize:                         newSyncHandler(s.initialize),
		protocol.MethodShutdown:                           newSyncHandler(s.shutdown),
		protocol.MethodExit:                               newNotificationHandler(s.exit),
		protocol.MethodCancelRequest:                      newNotificationHandler(s.cancelRequest),
		protocol.MethodWorkspaceDidChangeConfiguration:    newNotificationHandler(s.didChangeConfiguration),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: newNotificationHandler(s.didChangeWorkspaceFolders),
		protocol.MethodTextDocumentDidOpen:                newNotificationHandler(s.didOpen),
		protocol.MethodTextDocumentDidChange:              newNotificationHandler(s.didChange),
		protocol.MethodTextDocumentDidSave:                newNotificationHandler(s.didSave),
		protocol.MethodTextDocumentDidClose:               newNotificationHandler(s.didClose),
		protocol.MethodTextDocumentCompletion:             newDocumentHandler(s, s.handleCompletion),
		protocol.MethodTextDocumentHover:                  newDocumentHandler(s, s.handleHover),
		protocol.MethodTextDocumentCodeAction:             newDocumentHandler(s, s.handleCodeAction),
		protocol.MethodTextDocumentInlayHint:              newDocumentHandler(s, s.handleInlayHint),
		protocol.MethodTextDocumentCodeLens:               newDocumentHandler(s, s.handleCodeLens),
		protocol.MethodTextDocumentDocumentLink:           newDocumentHandler(s, s.handleDocumentLink),
		protocol.MethodTextDocumentDefinition:             newDocumentHandler(s, s.handleDefinition),
		protocol.MethodTextDocumentDocumentSymbol:         newDocumentHandler(s, s.handleDocumentSymbol),
		protocol.MethodCodeActionResolve:                  s.resolveAction,
		protocol.MethodWorkspaceExecuteCommand:            s.executeCommand,
	}
	return s
}

func (s *server) serve(ctx context.Context, in io.Reader, out io.Writer) (int, error) {
	s.ctx, s.stop = context.WithCancel(ctx)
	defer s.workspace.Close()
	defer s.stop()
	s.conn = jsonrpc2.NewConn(newStream(in, out, s.stop), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(s.ctx, s.handleMessage)
	go s.sendRefreshes()
	go analysis.WarmCaches()
	// Closing the connection would block on an uninterruptible read of standard input.
	var err error
	select {
	case <-s.ctx.Done():
	case <-s.conn.Done():
		if s.ctx.Err() == nil {
			err = s.conn.Err()
		}
	}
	if s.phase.Load() == phaseShutDown {
		return 0, nil
	}
	return 1, err
}

func (s *server) notifyClient(method string, params any) {
	if err := s.conn.Notify(s.ctx, method, params); s.ctx.Err() == nil {
		s.logError(method, err)
	}
}

// callClient must not be called from a synchronous handler, which would block the read of the response.
func (s *server) callClient(ctx context.Context, method string, params, result any) error {
	const responseTimeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	_, err := s.conn.Call(ctx, method, params, result)
	return err
}

func (s *server) showMessage(kind protocol.MessageType, message string) {
	s.notifyClient(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: sanitizeMessage(message)})
}

// sendSignal sends without blocking on a channel of capacity 1, which coalesces a burst of signals.
func sendSignal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
