package workspace

import (
	"iter"
	"time"

	"handoff/analysis"
	"handoff/analysis/fact"
	"handoff/analysis/history"
)

const (
	offlineReason = "handoff is offline; to ask, drop --offline and the offline setting"
	timeoutReason = "it was not measured in time; try again"
)

// storeLookup is a query and the measurement time of its result, which is zero if the result was pending.
type storeLookup struct {
	query      fact.Query
	measuredAt time.Time
}

// recorder is the fact.Source of one run of a Feature. It memoizes each result for the run, and records the store lookups.
type recorder struct {
	batch       *batch
	offline     bool
	results     fact.ResultMap
	lookups     []storeLookup
	directories []*directoryResult
	// skipsRemote is set during RunWithoutNetwork.
	skipsRemote bool
	// hasPendingLocal is set once a local query was pending.
	hasPendingLocal bool
}

// Lookup implements fact.Source.
func (r *recorder) Lookup(query fact.Query) fact.Result {
	if result, ok := r.results[query]; ok {
		return result
	}
	if r.skipsRemote && !r.offline && fact.IsRemote(query) {
		return r.batch.store.Lookup(query)
	}
	result := r.computeResult(query)
	r.results[query] = result
	r.hasPendingLocal = r.hasPendingLocal || result.State == fact.Pending && !fact.IsRemote(query)
	return result
}

func (r *recorder) computeResult(query fact.Query) fact.Result {
	if directory, ok := query.(history.DirectoryQuery); ok {
		computed := r.batch.queryDirectory(directory.Directory)
		r.directories = append(r.directories, computed)
		return computed.result
	}
	if query, ok := query.(fact.IsHandoff); ok {
		return r.classifyFile(query)
	}
	if r.offline && fact.IsRemote(query) {
		return fact.Result{State: fact.Unknown, Reason: offlineReason, MeasuredAt: r.batch.startedAt}
	}
	return r.batch.lookupStore(query, &r.lookups)
}

// iterateLookups yields the store lookups of recorders, and those of each directoryResult once.
func iterateLookups(recorders ...*recorder) iter.Seq2[fact.Query, time.Time] {
	return func(yield func(fact.Query, time.Time) bool) {
		lists := make([][]storeLookup, 0, len(recorders))
		seen := map[*directoryResult]bool{}
		for _, source := range recorders {
			lists = append(lists, source.lookups)
			for _, directory := range source.directories {
				if !seen[directory] {
					seen[directory], lists = true, append(lists, directory.lookups)
				}
			}
		}
		for _, list := range lists {
			for _, entry := range list {
				if !yield(entry.query, entry.measuredAt) {
					return
				}
			}
		}
	}
}

// RunWithoutNetwork calls run, whose remote queries return cached results and are not scheduled for measurement.
func RunWithoutNetwork(in analysis.Input, run func()) {
	if r, ok := in.Facts.(*recorder); ok {
		r.skipsRemote = true
		defer func() { r.skipsRemote = false }()
	}
	run()
}

// willRerun reports whether a later run is certain to replace the result for in.
func willRerun(in analysis.Input) bool {
	r, ok := in.Facts.(*recorder)
	return ok && r.hasPendingLocal && !r.batch.policy.AllowPending
}

// lookupStore returns the store's result for query with the overlay applied, and appends the lookup to lookups.
func (b *batch) lookupStore(query fact.Query, lookups *[]storeLookup) fact.Result {
	result := b.store.Lookup(query)
	*lookups = append(*lookups, storeLookup{query, result.MeasuredAt})
	if b.isFinal && !b.measured[query] && (result.State == fact.Pending || b.startedAt.Sub(result.MeasuredAt) > b.policy.selectMaxAge(query)) {
		return fact.Result{State: fact.Unknown, Reason: timeoutReason, MeasuredAt: time.Now()}
	}
	return b.buffers.applyTo(query, result)
}
