package hook

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

// policy has short timeouts because the agent blocks on the reply. A fact that times out is unknown.
var policy = workspace.Policy{Timeout: 5 * time.Second, RemoteTimeout: 2 * time.Second}

// ReplyFunc evaluates the handoffs and returns the reply text, or "" for no reply.
type ReplyFunc func(context.Context) string

// PrepareReply returns nil if event involves no handoff. It starts no process.
func PrepareReply(w *workspace.Workspace, event Event) ReplyFunc {
	switch event.Name {
	case PostToolUse:
		return prepareWriteReply(w, event.writes)
	case SessionStart:
		return prepareStartReply(w, event.Dir)
	}
	return nil
}

// prepareStartReply returns nil if dir is outside a repository, because searching a home directory is slow.
func prepareStartReply(w *workspace.Workspace, dir string) ReplyFunc {
	dir, err := workspace.ResolvePath(dir)
	if err != nil || w.Input(workspace.File{Path: filepath.Join(dir, "HANDOFF.md")}).RepositoryRoot == "" {
		return nil
	}
	return func(ctx context.Context) string {
		searchContext, cancel := context.WithTimeout(ctx, policy.Timeout)
		defer cancel()
		file, err := w.FindCurrent(searchContext, dir)
		if errors.Is(err, document.ErrNotText) {
			return formatUndecodable(strings.TrimSuffix(err.Error(), ": "+document.ErrNotText.Error()))
		}
		if err != nil {
			return ""
		}
		text, _ := workspace.Evaluate(ctx, w, file, policy, func(in analysis.Input) (string, error) {
			report, err := workspace.Check(in)
			if report == nil {
				return "", err
			}
			return formatStartReply(checkedFile{file, report}, analysis.Open(in).Age()), nil
		})
		return text
	}
}

// checkWrittenFile checks a handoff in full, and a file that is only named as one for secrets.
func checkWrittenFile(in analysis.Input) (*workspace.Report, error) {
	if findings := analysis.CheckSecrets(in); findings != nil {
		return &workspace.Report{Findings: findings}, nil
	}
	return workspace.Check(in)
}

func prepareWriteReply(w *workspace.Workspace, candidates []Write) ReplyFunc {
	var files []workspace.File
	if len(candidates) > 0 {
		go analysis.WarmCaches()
	}
	for _, write := range candidates {
		if file := workspace.Read(write.Path); (file.Err == nil || errors.Is(file.Err, document.ErrNotText)) && w.NeedsCheck(file) {
			if file.Doc != nil {
				file.NewSpans = write.findWrittenSpans(file.Doc.Lines)
			}
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	return func(ctx context.Context) string {
		var text strings.Builder
		for i, result := range workspace.EvaluateAll(ctx, w, files, policy, checkWrittenFile) {
			if files[i].Err != nil {
				text.WriteString(formatUndecodable(files[i].Path))
			} else if result.Err == nil && result.Value != nil {
				text.WriteString(formatWriteReply(checkedFile{files[i], result.Value}))
			}
		}
		return text.String()
	}
}
