package lsp

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"handoff/analysis/redact"
	"handoff/analysis/workspace"
	"handoff/snippets"
)

// handler runs in message order, so it sees the same document versions as the client. It returns a result or an asyncHandler.
type handler func(params []byte) (any, error)

// asyncHandler runs concurrently with subsequent messages, and can be cancelled.
type asyncHandler func(context.Context) (any, error)

func newSyncHandler[P any](handle func(*P) (any, error)) handler {
	return func(raw []byte) (any, error) {
		var params P
		if err := decodeParams(raw, &params); err != nil {
			return nil, err
		}
		return handle(&params)
	}
}

func newNotificationHandler[P any](handle func(*P) error) handler {
	return newSyncHandler(func(params *P) (any, error) { return nil, handle(params) })
}

// documentParams is the union of the parameters of all textDocument methods.
type documentParams struct {
	TextDocument struct {
		URI      string `json:"uri"`
		Language string `json:"languageId"`
		Version  int32  `json:"version"`
		Text     string `json:"text"`
	} `json:"textDocument"`
	Changes  jsontext.Value    `json:"contentChanges"`
	Position protocol.Position `json:"position"`
	Range    protocol.Range    `json:"range"`
	Context  struct {
		Only []protocol.CodeActionKind `json:"only"`
		// TriggerCharacter is empty if the user invoked completion explicitly.
		TriggerCharacter string `json:"triggerCharacter"`
	} `json:"context"`
}

// newDocumentHandler responds with null if the document is not open or could not be parsed.
func newDocumentHandler[R any](s *server, respond func(context.Context, *snapshot, *documentParams) (R, error)) handler {
	return newSyncHandler(func(params *documentParams) (any, error) {
		snap := s.latestSnapshot(params.TextDocument.URI)
		return asyncHandler(func(ctx context.Context) (any, error) {
			if snap == nil || snap.file().Doc == nil {
				return nil, nil
			}
			return respond(ctx, snap, params)
		}), nil
	})
}

func (s *server) handleMessage(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	method, isCall := strings.Clone(request.Method()), request.IsCall()
	result, err := s.dispatchMessage(ctx, request)
	s.logError(method, err)
	switch {
	case !isCall:
		// jsonrpc2 closes the connection if a notification handler returns an error.
		return nil, nil
	case err != nil:
		return nil, toRPCError(err)
	}
	return result, nil
}

func (s *server) dispatchMessage(connection context.Context, request *jsonrpc2.Request) (result any, err error) {
	defer workspace.Recover(&err)
	if err := s.checkPhase(request.Method()); err != nil {
		return nil, err
	}
	handle := s.handlers[request.Method()]
	if handle == nil {
		return nil, jsonrpc2.ErrMethodNotFound
	}
	result, err = handle(request.Params())
	run, isAsync := result.(asyncHandler)
	if !isAsync {
		return result, err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	id := request.ID()
	s.requests.Store(id, cancel)
	defer s.requests.Delete(id)
	jsonrpc2.Async(connection)
	result, err = run(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

func (s *server) cancelRequest(params *struct {
	ID any `json:"id"`
}) error {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case float64:
		id = jsonrpc2.NewNumberID(int64(value))
	case string:
		id = jsonrpc2.NewStringID(value)
	}
	if cancel, ok := s.requests.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}

func toRPCError(err error) *jsonrpc2.Error {
	code := jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed)
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		code = coded.Code
	} else if _, ok := errors.AsType[*workspace.PanicError](err); ok {
		code = jsonrpc2.InternalError
	} else if errors.Is(err, context.Canceled) {
		code = jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled)
	}
	return jsonrpc2.NewError(code, sanitizeMessage(err.Error()))
}

// logError logs err, unless it is nil, a cancellation or an unknown method.
func (s *server) logError(operation string, err error) {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		return
	}
	fields := []zap.Field{zap.String("in", sanitizeMessage(operation)), zap.String("error", sanitizeMessage(err.Error()))}
	if panicked, ok := errors.AsType[*workspace.PanicError](err); ok {
		fields = append(fields, zap.String("stack", panicked.Stack))
	}
	s.log.Warn("failed", fields...)
}

// sanitizeMessage redacts and escapes message. VS Code renders [text](target) in a notification as a link, even to a command.
func sanitizeMessage(message string) string {
	return strings.ReplaceAll(snippets.EscapeLine(redact.Text(message)), "](", "] (")
}

// decodeParams decodes an unpaired surrogate as U+FFFD, because a buffer that contains one must stay in sync.
func decodeParams(raw []byte, params any) error {
	if len(raw) == 0 {
		return nil
	}
	if err := json.Unmarshal(raw, params, jsontext.AllowInvalidUTF8(true)); err != nil {
		return newParamsError("%v", err)
	}
	return nil
}

func newParamsError(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: "+format, args...)
}

type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return decodeParams(data, value) }
