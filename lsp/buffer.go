package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/uri"

	"handoff/analysis"
	"handoff/analysis/claim/verify"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

// buffer is an open document. An edit only replaces the latest snapshot. The buffer's goroutine checks
// that snapshot against the last View, and its subscription produces new Views.
type buffer struct {
	server *server
	uri    uri.URI
	// path is openedPath with its symlinks resolved. Both are empty for an untitled document.
	path, openedPath string
	subscription     *workspace.Subscription
	// lastParsed lets the next parse reuse its unchanged blocks.
	lastParsed   atomic.Pointer[document.Document]
	stateChanged chan struct{}
	ctx          context.Context
	cancel       context.CancelFunc

	mu            sync.Mutex
	current       bufferState
	debounceTimer *time.Timer

	published publishedState
	// verdictCache is valid for the facts of cachedView. Only the buffer's goroutine accesses either.
	verdictCache verify.VerdictCache
	cachedView   *workspace.View
}

type bufferState struct {
	// debounced is the newest snapshot that was saved or stayed unchanged for debounceDelay.
	latest, debounced *snapshot
	// view is nil until the first facts are measured. viewReplaced is closed when view changes.
	view         *workspace.View
	viewReplaced chan struct{}
}

// snapshot is one version of a document. It is parsed lazily, so a burst of edits costs one parse.
type snapshot struct {
	buffer  *buffer
	version int32
	// savedText is the text that was opened or last saved.
	text, savedText string
	// isOutOfSync is set after an invalid edit, until the client sends the full text.
	isOutOfSync bool
	file        func() workspace.File
}

func (s *server) newBuffer(address string, version int32, text string) *buffer {
	b := &buffer{server: s, uri: uri.URI(address), stateChanged: make(chan struct{}, 1)}
	b.ctx, b.cancel = context.WithCancel(s.ctx)
	if path := uriToPath(address); path != "" {
		var err error
		b.openedPath = filepath.Clean(path)
		b.path, err = workspace.ResolvePath(path)
		s.logError("opening a document", err)
	}
	first := b.newSnapshot(version, text, text, false, time.Time{})
	b.current = bufferState{latest: first, debounced: first, viewReplaced: make(chan struct{})}
	b.subscription = s.workspace.Subscribe(queryDisplayedFacts, b.setView)
	sendSignal(b.stateChanged)
	go b.run()
	return b
}

// queryDisplayedFacts queries the facts that diagnostics, the status, inlay hints and links need.
func queryDisplayedFacts(in analysis.Input) {
	if h := analysis.Open(in); h != nil {
		h.Findings()
		h.Tally()
		h.Hints()
		h.Links()
	}
}

var errOutOfSync = errors.New("the editor sent an invalid edit, so the document is out of sync; close the file and open it again")

func (b *buffer) newSnapshot(version int32, text, savedText string, isOutOfSync bool, editedAt time.Time) *snapshot {
	return &snapshot{b, version, text, savedText, isOutOfSync, sync.OnceValue(func() (file workspace.File) {
		file.Path, file.OpenedPath, file.EditedAt = b.path, b.openedPath, editedAt
		defer workspace.Recover(&file.Err)
		if isOutOfSync {
			file.Err = errOutOfSync
		} else if file.Doc, file.Err = document.Parse(text, b.lastParsed.Load()); file.Err == nil {
			b.lastParsed.Store(file.Doc)
			file.NewSpans = file.Doc.FindNewLines(savedText)
		}
		return file
	})}
}

func (b *buffer) loadState() bufferState {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current
}

func (b *buffer) updateState(change func(*bufferState)) {
	b.mu.Lock()
	change(&b.current)
	b.mu.Unlock()
	sendSignal(b.stateChanged)
}

func (b *buffer) setText(version int32, text string, isOutOfSync bool) {
	next := b.newSnapshot(version, text, b.loadState().latest.savedText, isOutOfSync, time.Now())
	b.updateState(func(current *bufferState) {
		current.latest = next
		if b.debounceTimer != nil {
			b.debounceTimer.Stop()
		}
		b.debounceTimer = time.AfterFunc(b.server.debounceDelay, func() { b.markDebounced(next) })
	})
}

// markSaved makes the text of snap, the latest snapshot, the one that new lines are found against, and ends the debounce.
func (b *buffer) markSaved(snap *snapshot) {
	if snap.savedText != snap.text {
		snap = b.newSnapshot(snap.version, snap.text, snap.text, snap.isOutOfSync, time.Now())
	}
	b.updateState(func(current *bufferState) { current.latest, current.debounced = snap, snap })
}

// markDebounced allows the facts of snap to be measured, unless a newer snapshot exists.
func (b *buffer) markDebounced(snap *snapshot) {
	b.updateState(func(current *bufferState) {
		if current.latest == snap {
			current.debounced = snap
		}
	})
}

func (b *buffer) setView(view workspace.View) {
	b.server.logError("measuring", view.Err)
	b.updateState(func(current *bufferState) {
		close(current.viewReplaced)
		current.view, current.viewReplaced = &view, make(chan struct{})
	})
	b.server.publishProblems()
	b.server.logLatencyWarnings(view.LatencyWarnings)
}

func (b *buffer) run() {
	var submitted *snapshot
	var endProgress func()
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-b.stateChanged:
		}
		current := b.loadState()
		publish := func() { b.server.logError("publishing diagnostics", b.publishDiagnostics(current)) }
		if submitted == nil {
			withRaisedGCPercent(publish)
		} else {
			publish()
		}
		if current.debounced != submitted {
			submitted = current.debounced
			b.submitFile(submitted.file())
		}
		doc := submitted.file().Doc
		isMeasuring := doc != nil && (current.view == nil || current.view.HasPendingFacts || current.view.Input.Doc != doc)
		if isMeasuring && endProgress == nil {
			endProgress = b.server.beginProgress(b.ctx, "Verifying ids")
		} else if !isMeasuring && endProgress != nil {
			endProgress()
			endProgress = nil
		}
	}
}

// gcPercentMu serializes withRaisedGCPercent, so that each call restores the original percentage.
var gcPercentMu sync.Mutex

// withRaisedGCPercent runs a document's first check, whose allocations nearly all stay live. On a 250 KB handoff, this cuts
// the CPU time until the first diagnostics by 15% (44 ms instead of 51 ms, median of 61 starts), with the same peak memory.
func withRaisedGCPercent(check func()) {
	const gcPercent = 800
	gcPercentMu.Lock()
	defer gcPercentMu.Unlock()
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	check()
}

// submitFile passes file to the workspace. b.mu prevents a closed buffer from restoring its overlay.
func (b *buffer) submitFile(file workspace.File) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() == nil {
		b.server.workspace.SetBuffer(file)
		b.subscription.SetDocument(file)
	}
}

func (b *buffer) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancel()
	b.subscription.Close()
	b.server.workspace.RemoveBuffer(b.path)
}

// buildInput combines the snapshot with the facts of view, which may be nil or belong to an earlier version.
func (snap *snapshot) buildInput(view *workspace.View) analysis.Input {
	if view == nil {
		return snap.buffer.server.workspace.Input(snap.file())
	}
	in := view.Input
	in.Doc, in.NewSpans, in.Now = snap.file().Doc, snap.file().NewSpans, time.Now()
	return in
}

// openHandoff analyzes the snapshot with cached facts, and returns nil if it is not a handoff. It waits up to
// viewTimeout for the buffer's first View or, if requireCurrentView is set, for the View of this version.
func (snap *snapshot) openHandoff(ctx context.Context, requireCurrentView bool) *analysis.Handoff {
	const viewTimeout = time.Second
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	for {
		current := snap.buffer.loadState()
		in := snap.buildInput(current.view)
		isReady := current.view != nil && (!requireCurrentView || current.view.Input.Doc == in.Doc || current.latest != snap)
		if h := analysis.Open(in); h == nil || isReady || ctx.Err() != nil {
			return h
		}
		select {
		case <-current.viewReplaced:
		case <-ctx.Done():
		}
	}
}
