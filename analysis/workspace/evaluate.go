package workspace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/parallel"
	"handoff/analysis/probe"
	"handoff/analysis/probe/recovery"
	"handoff/analysis/settings"
)

// Special values of Policy.MaxLocalAge and Policy.MaxRemoteAge.
const (
	// UseCacheTTL accepts a result that is within its TTL or is being watched.
	UseCacheTTL = probe.UseCacheTTL
	// AnyAge accepts every cached result.
	AnyAge = probe.AnyAge
)

// maxRounds exceeds the longest chain of dependent queries, and terminates an infinite one.
const maxRounds = 32

// Policy sets the maximum age of facts and the timeouts for measuring them.
// The zero value measures every fact again, with only the probes' own timeouts.
type Policy struct {
	// MaxLocalAge and MaxRemoteAge limit the age of cached local and remote results.
	MaxLocalAge, MaxRemoteAge time.Duration
	// Timeout limits the total wait, and RemoteTimeout each wait for remote queries. 0 means no limit.
	Timeout, RemoteTimeout time.Duration
	// AllowPending leaves facts pending or stale after a timeout, for a provisional result. Otherwise they are unknown.
	AllowPending bool
}

func (p Policy) selectMaxAge(query fact.Query) time.Duration {
	if fact.IsRemote(query) {
		return p.MaxRemoteAge
	}
	return p.MaxLocalAge
}

// Result is the outcome of a Feature for one file.
type Result[T any] struct {
	Value T
	// Err is File.Err, the feature's error, a *PanicError or the context's error.
	Err error

	input    analysis.Input
	recorder *recorder
}

// Feature is an analysis of one input. It is called again as facts arrive, so it must have no side effects.
type Feature[T any] func(analysis.Input) (T, error)

// Evaluate runs feature on file, measures the facts that it queried, and repeats until there is no new query.
func Evaluate[T any](ctx context.Context, w *Workspace, file File, policy Policy, feature Feature[T]) (T, error) {
	result := EvaluateAll(ctx, w, []File{file}, policy, feature)[0]
	return result.Value, result.Err
}

// EvaluateAll is like Evaluate for several files, which run in parallel and share each round of measurement.
func EvaluateAll[T any](ctx context.Context, w *Workspace, files []File, policy Policy, feature Feature[T]) []Result[T] {
	b := w.newBatch(files, policy)
	results := make([]Result[T], len(files))
	var validIndices []int
	for i, file := range files {
		results[i].Err = file.Err
		if file.Err == nil {
			validIndices = append(validIndices, i)
		}
	}
	run := func(indices []int) {
		b.directoryResults.Clear()
		parallel.ForEach(len(indices), 1, func(i int) {
			results[indices[i]] = runFeature(b, files[indices[i]], feature, results[indices[i]].recorder)
		})
	}
	measureCtx, cancel := withOptionalTimeout(ctx, policy.Timeout)
	defer cancel()
	run(validIndices)
	for round := 0; ; round++ {
		recorders := make([]*recorder, len(validIndices))
		for i, index := range validIndices {
			recorders[i] = results[index].recorder
		}
		queries := b.selectNextQueries(recorders)
		if len(queries) == 0 {
			return results
		}
		if round == maxRounds || b.measureQueries(measureCtx, queries) != nil {
			break
		}
		run(slices.DeleteFunc(slices.Clone(validIndices), func(index int) bool { return !b.hasChangedResults(results[index].recorder) }))
	}
	if err := ctx.Err(); err != nil {
		for _, index := range validIndices {
			results[index] = Result[T]{Err: err}
		}
		return results
	}
	b.isFinal = !policy.AllowPending
	run(validIndices)
	return results
}

func runFeature[T any](b *batch, file File, feature Feature[T], previous *recorder) (result Result[T]) {
	// The previous result is being replaced, so its allocations are reused.
	result.recorder = &recorder{batch: b, results: fact.ResultMap{}}
	if previous != nil {
		clear(previous.results)
		result.recorder.results, result.recorder.lookups = previous.results, previous.lookups[:0]
	}
	defer Recover(&result.Err)
	in, effective := b.buildInput(file)
	in.Facts, result.recorder.offline = result.recorder, b.options.Offline || effective.Offline
	result.input = in
	if name := b.options.Contract; name != "" && in.ForcedContract == nil {
		result.Err = errors.New(settings.FormatUnknownName("contract", name, in.Config.Catalog.Names()))
		return result
	}
	result.Value, result.Err = feature(in)
	return result
}

// batch is the state of one call of EvaluateAll.
type batch struct {
	*Workspace
	store     *probe.Store
	buffers   overlay
	documents map[string]*document.Document
	policy    Policy
	startedAt time.Time
	// measured holds the queries that satisfy policy, and lastRound those measured in the last round.
	measured, lastRound map[fact.Query]bool
	// isFinal is set when no more queries will be measured.
	isFinal bool
	// directoryResults maps each directory queried in this round to its *directoryResult.
	directoryResults sync.Map
}

func (w *Workspace) newBatch(files []File, policy Policy) *batch {
	b := &batch{
		Workspace: w, store: w.currentStore(), policy: policy, startedAt: time.Now(),
		documents: make(map[string]*document.Document, len(files)), measured: map[fact.Query]bool{},
	}
	for _, file := range files {
		b.documents[file.Path] = file.Doc
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	b.buffers = w.buffers
	return b
}

// selectNextQueries returns the unmeasured local queries or, if there are none, the remote ones, which then share one request.
func (b *batch) selectNextQueries(recorders []*recorder) []fact.Query {
	var queries []fact.Query
	seen := map[fact.Query]bool{}
	for query := range iterateLookups(recorders...) {
		if !b.measured[query] && !seen[query] {
			seen[query], queries = true, append(queries, query)
		}
	}
	if local := slices.DeleteFunc(slices.Clone(queries), fact.IsRemote); len(local) > 0 {
		return local
	}
	return queries
}

func (b *batch) measureQueries(ctx context.Context, queries []fact.Query) error {
	if fact.IsRemote(queries[0]) {
		var cancel context.CancelFunc
		ctx, cancel = withOptionalTimeout(ctx, b.policy.RemoteTimeout)
		defer cancel()
	}
	if err := b.store.Measure(ctx, queries, b.policy.selectMaxAge(queries[0])); err != nil {
		return err
	}
	b.lastRound = make(map[fact.Query]bool, len(queries))
	for _, query := range queries {
		b.measured[query], b.lastRound[query] = true, true
	}
	return nil
}

// hasChangedResults reports whether the last round changed a result that source returned.
func (b *batch) hasChangedResults(source *recorder) bool {
	for query, measuredAt := range iterateLookups(source) {
		if b.lastRound[query] && (measuredAt.IsZero() || !b.store.Lookup(query).MeasuredAt.Equal(measuredAt)) {
			return true
		}
	}
	return false
}

func withOptionalTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, timeout)
}

// MeasureFact measures query without using a cached result.
func MeasureFact[T any](ctx context.Context, w *Workspace, query fact.TypedQuery[T]) fact.Fact[T] {
	measured, err := Evaluate(ctx, w, File{}, Policy{}, func(in analysis.Input) (fact.Fact[T], error) {
		return fact.Get(in.Facts, query), nil
	})
	if err != nil {
		return fact.Unavailable[T](err.Error())
	}
	return measured
}

// PanicError is a recovered panic, which fails only the file or the request that caused it.
type PanicError = recovery.PanicError

// Recover stores a panic in its argument as a *PanicError. It must be deferred directly.
// It is a variable because recover has no effect when called through a wrapper function.
var Recover = recovery.Recover
