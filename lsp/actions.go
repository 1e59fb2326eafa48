package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

// actionKinds maps the kinds that are not refactorings. An insertion is one, because VS Code's light bulb omits source actions.
var actionKinds = map[analysis.ActionKind]protocol.CodeActionKind{
	analysis.QuickFix: protocol.CodeActionKindQuickFix, analysis.FixAll: protocol.CodeActionKindSourceFixAll,
}

func (c *client) buildActionProvider() any {
	if !c.supportsActionLiterals {
		return true
	}
	return object{"resolveProvider": true, "codeActionKinds": []protocol.CodeActionKind{
		protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactor, protocol.CodeActionKindSourceFixAll,
	}}
}

// handleCodeAction measures no facts, because VS Code sends the request on every cursor movement.
func (s *server) handleCodeAction(ctx context.Context, snap *snapshot, params *documentParams) ([]any, error) {
	h := snap.openHandoff(ctx, false)
	if h == nil {
		return nil, nil
	}
	var actions []any
	addAction := func(action protocol.CodeAction) {
		switch {
		case !isRequestedKind(*action.Kind, params.Context.Only):
		case s.client.supportsActionLiterals:
			actions = append(actions, &action)
		default:
			actions = append(actions, &action.Command)
		}
	}
	lines := snap.file().Doc.Lines
	span := s.client.toSpan(lines, params.Range)
	for _, action := range h.Actions(span) {
		codeAction := protocol.CodeAction{Title: action.Title, Kind: new(cmp.Or(actionKinds[action.Kind], protocol.CodeActionKindRefactor))}
		ref := actionRef{string(snap.buffer.uri), snap.version, action.ID, span.Start, span.End}
		if s.client.supportsActionLiterals && s.client.supportsEditResolve {
			codeAction.Data = mustEncode(ref)
		} else {
			codeAction.Command = newCommand(action.Title, commandApply, ref)
		}
		if action.IsPreferred {
			codeAction.IsPreferred = new(true)
		}
		if action.Finding != nil {
			codeAction.Diagnostics = []protocol.Diagnostic{snap.buffer.toDiagnostic(lines, action.Finding)}
		}
		addAction(codeAction)
	}
	// Helix does not support code lenses, so each command is also a code action.
	for _, codeAction := range listApplicableCommands(snap.buffer, h) {
		addAction(protocol.CodeAction{Title: codeAction.Title, Kind: new(protocol.CodeActionKindRefactor), Command: codeAction})
	}
	return actions, nil
}

func isRequestedKind(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(prefix protocol.CodeActionKind) bool {
		return prefix == "" || strings.HasPrefix(string(kind)+".", string(prefix)+".")
	})
}

// changeTimeout limits the wait for the facts of a change. A fact that is still pending is written as unknown.
const changeTimeout = 10 * time.Second

var (
	errStale = jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesContentModified),
		"the document changed after this code action was listed; request it again")
	errNotApplicable = jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed),
		"this code action does not apply to the current repository state; request it again")
)

// actionRef identifies a code action between textDocument/codeAction and its resolution.
type actionRef struct {
	URI     string `json:"uri"`
	Version int32  `json:"version"`
	ID      string `json:"id"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
}

// resolveAction returns the received action with its "edit" member set.
func (s *server) resolveAction(raw []byte) (any, error) {
	var action map[string]jsontext.Value
	var ref actionRef
	if err := decodeParams(raw, &action); err != nil {
		return nil, err
	}
	if err := decodeParams(action["data"], &ref); err != nil || ref.URI == "" {
		return action, err
	}
	snap := s.latestSnapshot(ref.URI)
	return asyncHandler(func(ctx context.Context) (any, error) {
		edit, err := s.computeActionEdit(ctx, snap, ref)
		action["edit"] = mustEncode(edit)
		return action, err
	}), nil
}

// applyAction is the fallback for clients without codeAction/resolve.
func (s *server) applyAction(ctx context.Context, call invocation) (any, error) {
	var ref actionRef
	if err := call.decodeArgument(0, &ref); err != nil {
		return nil, err
	}
	edit, err := s.computeActionEdit(ctx, call.snapshot, ref)
	if err != nil {
		return nil, err
	}
	return nil, s.applyEdit(ctx, edit)
}

func (s *server) computeActionEdit(ctx context.Context, snap *snapshot, ref actionRef) (*workspaceEdit, error) {
	if snap == nil || snap.version != ref.Version || ref.Start < 0 || ref.Start > ref.End || ref.End > len(snap.text) {
		return nil, errStale
	}
	return s.computeEdit(ctx, snap, func(in analysis.Input) (document.Change, error) {
		var actions []analysis.Action
		workspace.RunWithoutNetwork(in, func() {
			if h := analysis.Open(in); h != nil {
				actions = h.Actions(document.Span{Start: ref.Start, End: ref.End})
			}
		})
		if index := slices.IndexFunc(actions, func(action analysis.Action) bool { return action.ID == ref.ID }); index >= 0 {
			return actions[index].Change()
		}
		return nil, errNotApplicable
	})
}

// computeEdit evaluates feature with fresh facts and the latest content of all buffers.
func (s *server) computeEdit(ctx context.Context, snap *snapshot, feature workspace.Feature[document.Change]) (*workspaceEdit, error) {
	defer s.beginProgress(ctx, "Measuring")()
	s.flushBuffers()
	change, err := workspace.Evaluate(ctx, s.workspace, snap.file(), workspace.Policy{Timeout: changeTimeout}, feature)
	if err != nil {
		return nil, err
	}
	return s.buildWorkspaceEdit(ctx, snap, change)
}

// flushBuffers submits the latest snapshot of each buffer without waiting for debounceDelay.
func (s *server) flushBuffers() {
	for _, b := range s.listBuffers() {
		if current := b.loadState(); current.latest != current.debounced {
			b.submitFile(current.latest.file())
			b.markDebounced(current.latest)
		}
	}
}
