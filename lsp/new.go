package lsp

import (
	"context"
	"errors"
	"fmt"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

// createHandoff creates a handoff on disk, in the checkout that contains call.uri.
func (s *server) createHandoff(ctx context.Context, call invocation) (any, error) {
	path, err := call.resolvePath()
	if err != nil {
		return nil, err
	}
	request := analysis.NewRequest{Next: call.decodeOptions().Next}
	// The contract argument is optional, so argument 1 may be the options.
	_ = call.decodeArgument(1, &request.Contract)
	defer s.beginProgress(ctx, "Measuring")()
	s.flushBuffers()
	creation, err := s.workspace.Plan(ctx, nearestDirectory(path), request, workspace.Policy{Timeout: changeTimeout})
	if _, exists := errors.AsType[*analysis.ExistsError](err); exists {
		return nil, fmt.Errorf("%w; to archive it, open it and choose the action %q", err, "Start the next handoff")
	} else if err != nil {
		return nil, err
	}
	if err := s.applyCreation(ctx, creation); err != nil {
		return nil, err
	}
	if s.shouldShowResult(call) {
		s.showFile(ctx, creation.Path, "The new handoff")
	}
	return object{"uri": s.pathToURI(creation.Path)}, nil
}

// applyCreation does not rename a file that has an open buffer, because saving it would overwrite the new handoff.
// It archives the buffer's text, and replaces that text with the new handoff.
func (s *server) applyCreation(ctx context.Context, creation analysis.Creation) error {
	b := s.findBuffer(creation.Path)
	if b == nil || creation.Archive == "" {
		return workspace.Create(creation)
	}
	step := &creation.Change[len(creation.Change)-1]
	oldText, newText := step.Base, step.Apply()
	edit, err := s.buildWorkspaceEdit(ctx, b.loadState().latest, document.Change{
		document.NewLines(oldText).NewChange(creation.Path, document.Edit{Span: document.Span{End: len(oldText)}, Text: newText}),
	})
	if err != nil {
		return err
	}
	*step = document.NewFile(creation.Archive, oldText)
	step.MetadataFrom = creation.Path
	if err := workspace.Create(creation); err != nil {
		return err
	}
	return s.applyEdit(ctx, edit)
}
