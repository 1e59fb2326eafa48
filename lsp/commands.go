package lsp

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

const (
	commandApply   = "handoff.apply"
	commandVerify  = "handoff.verify"
	commandRefresh = "handoff.refresh"
	commandPickup  = "handoff.pickup"
	commandNew     = "handoff.new"
)

// command implements a workspace/executeCommand. A document argument comes first, as a URI or an object with a "uri".
type command struct {
	run func(*server, context.Context, invocation) (any, error)
	// title, if set, offers the command as a code action on every handoff.
	title string
	// isApplicable, if set, restricts that action to some handoffs. arguments follow the URI in the action.
	isApplicable func(*analysis.Handoff) bool
	arguments    []any
}

// commandOptions may be a command's last argument.
type commandOptions struct {
	// Show overrides whether the server shows the result itself.
	Show *bool `json:"show,omitzero"`
	// Next and Force correspond to --next and --force.
	Next  bool `json:"next,omitzero"`
	Force bool `json:"force,omitzero"`
}

func listCommands() map[string]command {
	return map[string]command{
		commandApply:   {run: (*server).applyAction},
		commandVerify:  {run: (*server).verifyHandoffs, title: "Re-verify all ids"},
		commandRefresh: {run: (*server).refreshBlocks, title: "Refresh all measured blocks", isApplicable: (*analysis.Handoff).HasMeasuredBlocks},
		commandPickup:  {run: (*server).runPickup, title: "Show the pickup report", arguments: []any{commandOptions{Show: new(true)}}},
		commandNew: {
			run: (*server).createHandoff, title: "Start the next handoff, and archive the current one",
			arguments: []any{"", commandOptions{Show: new(true), Next: true}},
		},
	}
}

type invocation struct {
	Command   string           `json:"command"`
	Arguments []jsontext.Value `json:"arguments"`
	// uri is the first argument, or its "uri" member. snapshot is nil unless that document is open.
	uri      string
	snapshot *snapshot
}

func (call invocation) decodeArgument(index int, value any) error {
	if index >= len(call.Arguments) {
		return newParamsError("%s requires argument %d", call.Command, index+1)
	}
	return decodeParams(call.Arguments[index], value)
}

func (call invocation) decodeOptions() (options commandOptions) {
	if last := len(call.Arguments) - 1; last > 0 {
		_ = call.decodeArgument(last, &options)
	}
	return options
}

// resolvePath returns the file or directory of call.uri, which need not be open.
func (call invocation) resolvePath() (string, error) {
	if !strings.HasPrefix(call.uri, "file:") {
		return "", newParamsError("the first argument of %s must be a file: URI, not %q", call.Command, call.uri)
	}
	return workspace.ResolvePath(normalizeURI(call.uri).FsPath())
}

func (s *server) executeCommand(raw []byte) (any, error) {
	var call invocation
	if err := decodeParams(raw, &call); err != nil {
		return nil, err
	}
	command, known := listCommands()[call.Command]
	if !known {
		return nil, newParamsError("unknown command %q; valid commands are %s", call.Command, slices.Sorted(maps.Keys(listCommands())))
	}
	var id documentID
	if call.decodeArgument(0, &id.URI) == nil || call.decodeArgument(0, &id) == nil {
		call.uri, call.snapshot = id.URI, s.latestSnapshot(id.URI)
	}
	return asyncHandler(func(ctx context.Context) (any, error) { return command.run(s, ctx, call) }), nil
}

func listApplicableCommands(b *buffer, h *analysis.Handoff) (applicable []protocol.Command) {
	all := listCommands()
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if entry := all[id]; entry.title != "" && (entry.isApplicable == nil || entry.isApplicable(h)) {
			applicable = append(applicable, newCommand(entry.title, id, append([]any{b.uri}, entry.arguments...)...))
		}
	}
	return applicable
}

func newCommand(title, id string, arguments ...any) protocol.Command {
	command := protocol.Command{Title: title, Command: id}
	for _, argument := range arguments {
		command.Arguments = append(command.Arguments, mustEncode(argument))
	}
	return command
}

// mustEncode panics if value has no JSON encoding.
func mustEncode(value any) jsontext.Value {
	data, err := protocol.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

var errNotOpen = errors.New("no such handoff is open")

// verifyHandoffs measures all facts of call.uri again, or of every open handoff if there is no argument, and shows the verdict counts.
func (s *server) verifyHandoffs(ctx context.Context, call invocation) (any, error) {
	defer s.beginProgress(ctx, "Verifying ids")()
	var snapshots []*snapshot
	var files []workspace.File
	for _, b := range s.listBuffers() {
		if snap := b.loadState().latest; len(call.Arguments) == 0 && snap.file().Err == nil || call.snapshot != nil && call.snapshot.buffer == b {
			snapshots, files = append(snapshots, snap), append(files, snap.file())
		}
	}
	err := errNotOpen
	for i, result := range workspace.EvaluateAll(ctx, s.workspace, files, workspace.Policy{}, workspace.Check) {
		if result.Err != nil {
			return nil, result.Err
		}
		if result.Value != nil {
			b := snapshots[i].buffer
			b.markDebounced(snapshots[i])
			// Unchanged results do not notify the subscription, but their measurement times have changed.
			b.subscription.Refresh()
			s.showMessage(protocol.MessageTypeInfo, path.Base(normalizeURI(string(b.uri)).Path())+": "+result.Value.Tally.String())
			err = nil
		}
	}
	return nil, err
}

// refreshBlocks updates the measured blocks of an open handoff, and shows a warning that lists the skipped ones.
func (s *server) refreshBlocks(ctx context.Context, call invocation) (any, error) {
	if call.snapshot == nil {
		return nil, errNotOpen
	}
	var result analysis.RefreshResult
	edit, err := s.computeEdit(ctx, call.snapshot, func(in analysis.Input) (_ document.Change, err error) {
		result, err = workspace.Refresh(call.decodeOptions().Force)(in)
		return result.Change, err
	})
	if err == nil && result.BlockCount > 0 {
		err = s.applyEdit(ctx, edit)
	}
	if err == nil && len(result.Skipped) > 0 {
		s.showMessage(protocol.MessageTypeWarning, "handoff "+result.String())
	}
	return nil, err
}
