package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"handoff/analysis"
	"handoff/analysis/fact"
	"handoff/analysis/probe"
	"handoff/analysis/probe/recovery"
	"handoff/analysis/settings"
)

const (
	// remoteTimeout limits the wait for remote queries before a View is published, to prevent diagnostic flicker.
	remoteTimeout = 400 * time.Millisecond
	// maxExtraQueries limits the queries that EvaluateAndWatch adds to the watched set.
	maxExtraQueries = 256
)

// View is a consistent set of settings and facts for a document. Analyzing it measures nothing.
type View struct {
	// Input has the document version that the facts were measured for.
	Input analysis.Input
	// Problems are the invalid settings that apply to the document.
	Problems []settings.Problem
	// LatencyWarnings name the checkouts in which change detection is delayed, with the cause.
	LatencyWarnings []string
	// HasPendingFacts is set while remote queries are pending, so another View will follow.
	HasPendingFacts bool
	// Err is the feature's error.
	Err error
}

// Subscription updates the View of an open document when facts, settings or other buffers change.
type Subscription struct {
	workspace  *Workspace
	watchID    string
	queryFacts func(analysis.Input)
	onView     func(View)
	notified   chan struct{}
	cancel     context.CancelFunc

	mu   sync.Mutex
	file File
	// isInvalidated forces a new View. Otherwise one is built only if a dependency of the last View has changed.
	isInvalidated bool
	editedPaths   []string
	extraQueries  map[fact.Query]bool

	// Only the subscription's goroutine accesses store and measuredAt.
	store      *probe.Store
	measuredAt map[fact.Query]time.Time
}

// Subscribe calls onView, from one goroutine, with each new View of the file passed to SetDocument.
// A View contains the facts that queryFacts looks up.
func (w *Workspace) Subscribe(queryFacts func(analysis.Input), onView func(View)) *Subscription {
	ctx, cancel := context.WithCancel(w.ctx)
	s := &Subscription{workspace: w, queryFacts: queryFacts, onView: onView, notified: make(chan struct{}, 1), cancel: cancel}
	s.watchID, s.extraQueries = fmt.Sprintf("%p", s), map[fact.Query]bool{}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.subscriptions[s] = true
	w.startPolling.Do(func() { go w.pollSettings() })
	go s.run(ctx)
	return s
}

// SetDocument sets the file whose facts are measured. Callers debounce edits before calling it.
func (s *Subscription) SetDocument(file File) {
	s.updateState(func() { s.file, s.isInvalidated = file, true })
}

// Refresh builds a new View even if nothing has changed.
func (s *Subscription) Refresh() {
	s.updateState(func() { s.isInvalidated = true })
}

// Close cancels the subscription.
func (s *Subscription) Close() {
	s.cancel()
	s.workspace.mu.Lock()
	defer s.workspace.mu.Unlock()
	delete(s.workspace.subscriptions, s)
}

// EvaluateAndWatch is like Evaluate, and watches the local facts that feature queries, so that a repeated call starts no process.
func EvaluateAndWatch[T any](ctx context.Context, s *Subscription, file File, policy Policy, feature Feature[T]) (T, error) {
	result := EvaluateAll(ctx, s.workspace, []File{file}, policy, feature)[0]
	if result.recorder != nil {
		s.updateState(func() {
			if len(s.extraQueries) > maxExtraQueries {
				clear(s.extraQueries)
			}
			for query := range iterateLookups(result.recorder) {
				if !fact.IsRemote(query) {
					s.extraQueries[query] = true
				}
			}
		})
	}
	return result.Value, result.Err
}

func (s *Subscription) updateState(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.notify()
}

func (s *Subscription) notify() {
	select {
	case s.notified <- struct{}{}:
	default:
	}
}

func (s *Subscription) run(ctx context.Context) {
	for {
		select {
		case <-s.notified:
			if err := recovery.Run(func() { s.updateView(ctx) }); err != nil {
				_ = recovery.Run(func() { s.publishFailure(err) }) // If onView panics too, there is no other way to report err.
			}
		case <-ctx.Done():
			if s.store != nil {
				s.store.Unwatch(s.watchID)
			}
			return
		}
	}
}

func (s *Subscription) updateView(ctx context.Context) {
	s.mu.Lock()
	file, isInvalidated, editedPaths := s.file, s.isInvalidated, s.editedPaths
	s.isInvalidated, s.editedPaths = false, nil
	extraQueries := slices.Collect(maps.Keys(s.extraQueries))
	s.mu.Unlock()
	if file.Doc == nil {
		return
	}
	if isInvalidated || s.hasChanged(editedPaths) {
		s.publishView(ctx, file)
	}
	if s.store != nil {
		s.store.Watch(s.watchID, slices.AppendSeq(extraQueries, maps.Keys(s.measuredAt)))
	}
}

// publishFailure publishes a View in which every fact is unknown because of cause.
func (s *Subscription) publishFailure(cause error) {
	s.mu.Lock()
	file := s.file
	s.isInvalidated = true
	s.mu.Unlock()
	input := s.workspace.Input(file)
	input.Facts = failedSource{cause}
	s.onView(View{Input: input, Err: cause})
}

// failedSource is a fact.Source that returns an unknown result for every query.
type failedSource struct{ cause error }

func (s failedSource) Lookup(fact.Query) fact.Result { return fact.NewUnknown(s.cause.Error()) }

func (s *Subscription) hasChanged(editedPaths []string) bool {
	for query, before := range s.measuredAt {
		isAffected := func(path string) bool { return affectsQuery(path, query) }
		if !s.store.Lookup(query).MeasuredAt.Equal(before) || slices.ContainsFunc(editedPaths, isAffected) {
			return true
		}
	}
	return false
}

func (s *Subscription) publishView(ctx context.Context, file File) {
	s.workspace.subscribeToStore()
	// A repository may have been created or removed.
	s.workspace.checkoutRoots.Clear()
	policy := Policy{MaxLocalAge: UseCacheTTL, MaxRemoteAge: UseCacheTTL, RemoteTimeout: remoteTimeout, AllowPending: true}
	if s.measuredAt == nil {
		// The first View cannot cause flicker.
		policy.RemoteTimeout = time.Millisecond
	}
	result := EvaluateAll(ctx, s.workspace, []File{file}, policy, func(in analysis.Input) (struct{}, error) {
		s.queryFacts(in)
		return struct{}{}, nil
	})[0]
	if ctx.Err() != nil {
		return
	}
	source := result.recorder
	s.store, s.measuredAt = source.batch.store, map[fact.Query]time.Time{}
	var pending []fact.Query
	for query, measuredAt := range iterateLookups(source) {
		s.measuredAt[query] = measuredAt
		if measuredAt.IsZero() {
			pending = append(pending, query)
		}
	}
	if len(pending) > 0 {
		// The store notifies this subscription when the results arrive.
		go source.batch.store.Measure(ctx, pending, UseCacheTTL) //nolint:errcheck // It fails only after ctx is cancelled.
	}
	result.input.Facts = source.results
	s.onView(View{
		Input: result.input, Problems: s.workspace.Settings(file).Problems, LatencyWarnings: s.store.LatencyWarnings(),
		HasPendingFacts: len(pending) > 0, Err: result.Err,
	})
}
