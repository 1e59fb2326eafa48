package probe

import (
	"maps"
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/fswatch"
	"handoff/analysis/probe/recovery"
)

const (
	defaultPollInterval = 700 * time.Millisecond
	// minTimeoutDuration distinguishes a timeout, which is retried, from an immediate failure, which is not.
	minTimeoutDuration = 2 * time.Second
)

// watcher refreshes watched results. It polls their watch keys, and repeats each measurement that started
// before one of its keys changed.
type watcher struct {
	store  *Store
	wakeup chan struct{}

	// These fields are guarded by Store.mu.
	documents       map[string][]fact.Query
	keysAreStale    bool
	latencyWarnings []string

	// These fields are accessed only by the watcher's goroutine.
	keysByQuery  map[fact.Query][]fswatch.WatchKey
	monitor      fswatch.Monitor
	lastEviction time.Time
	// hasFailed is true if the last poll panicked. The next successful poll measures all watched queries again.
	hasFailed bool
}

// Watch replaces the watched queries of document, and takes ownership of the slice. It does not measure pending queries.
// The first call also enables the eviction of unused entries.
func (s *Store) Watch(document string, queries []fact.Query) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	if s.watcher == nil {
		s.watcher = &watcher{store: s, wakeup: make(chan struct{}, 1), documents: map[string][]fact.Query{}}
		s.goroutines.Go(s.watcher.run)
	}
	w := s.watcher
	if _, isWatched := w.documents[document]; !isWatched {
		select {
		case w.wakeup <- struct{}{}:
		default:
		}
	}
	w.documents[document], w.keysAreStale = queries, true
}

// Unwatch removes the watched queries of document.
func (s *Store) Unwatch(document string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watcher != nil {
		delete(s.watcher.documents, document)
		s.watcher.keysAreStale = true
	}
}

// LatencyWarnings returns a warning, with the cause, for each checkout whose change detection latency exceeds two seconds.
func (s *Store) LatencyWarnings() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.watcher == nil {
		return nil
	}
	return s.watcher.latencyWarnings
}

func (w *watcher) run() {
	defer w.monitor.Close()
	ticker := time.NewTicker(w.store.pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-w.store.ctx.Done():
			return
		case <-ticker.C:
		case <-w.wakeup:
		}
		if err := recovery.Run(w.poll); err != nil {
			w.monitor.Close()
			w.monitor, w.hasFailed = fswatch.Monitor{}, true
			w.store.notifySubscribers(w.invalidateResults(err))
		}
	}
}

func (w *watcher) poll() {
	w.store.startBatches(w.updateKeys(), AnyAge)
	w.monitor.Poll()
	stale, systemResults := w.findStaleQueries(time.Now())
	stale = append(stale, w.store.system.Outdated(w.store.ctx, systemResults)...)
	w.evictUnusedEntries(time.Now())
	w.store.startBatches(stale, ForceRefresh)
	w.hasFailed = false
}

// invalidateResults makes the watched results unknown, because a failed poll cannot detect changes to them.
// It returns the queries whose results changed.
func (w *watcher) invalidateResults(cause error) (changed []fact.Query) {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	w.keysAreStale = true
	for query, e := range s.entries {
		if e.isWatched && e.result.Reason != cause.Error() && !isImmutable(query, e.result) {
			e.result = fact.NewUnknown(cause.Error())
			e.result.MeasuredAt = time.Now()
			changed = append(changed, query)
		}
	}
	return changed
}

// getWatchedResults returns the cached results of the watched queries and of their dependencies, and the dependencies.
// It returns nil if neither has changed since the last call.
func (w *watcher) getWatchedResults() (results fact.ResultMap, dependencies []fact.Query) {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if !w.keysAreStale {
		return nil, nil
	}
	w.keysAreStale, results = false, fact.ResultMap{}
	for queue := slices.Concat(slices.Collect(maps.Values(w.documents))...); len(queue) > 0; queue = queue[1:] {
		query := queue[0]
		if e := s.entries[query]; e != nil && results[query].State == fact.Pending {
			results[query] = e.result
			direct := getWatchDependencies(query, results)
			dependencies, queue = append(dependencies, direct...), append(queue, direct...)
		}
	}
	for query, e := range s.entries {
		_, e.isWatched = results[query]
	}
	return results, dependencies
}

// updateKeys recomputes the watch keys of each watched query, and returns the queries that the keys depend on.
func (w *watcher) updateKeys() []fact.Query {
	results, dependencies := w.getWatchedResults()
	if results == nil {
		return nil
	}
	keysByQuery := make(map[fact.Query][]fswatch.WatchKey, len(results))
	var allKeys []fswatch.WatchKey
	for query := range results {
		keys := getWatchKeys(query, results)
		// A result omits a git directory or worktree that was moved away, so its location stays watched until it returns.
		for _, key := range w.keysByQuery[query] {
			if key.IsLocation() && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		keysByQuery[query], allKeys = keys, append(allKeys, keys...)
	}
	w.keysByQuery = keysByQuery
	w.monitor.SetKeys(allKeys,
		func(root string) fswatch.Contents { return getWorktreeContents(root, results) },
		func(root string) fswatch.Contents { return getMarkdownContents(root, results) })
	return dependencies
}

// findStaleQueries returns the queries to measure again, and the results that the system prober must validate.
func (w *watcher) findStaleQueries(now time.Time) (stale []fact.Query, systemResults fact.ResultMap) {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	w.latencyWarnings = w.monitor.LatencyWarnings()
	systemResults = fact.ResultMap{}
	var expired []fact.Query
	for query, keys := range w.keysByQuery {
		e := s.entries[query]
		if e == nil || s.inFlight[query] != nil || isImmutable(query, e.result) {
			continue
		}
		hasChanged := func(key fswatch.WatchKey) bool { return w.monitor.HasChangedSince(key, e.startedAt) }
		switch {
		case w.hasFailed:
			stale = append(stale, query)
		case isExpired(query, e, now):
			expired = append(expired, query)
		case slices.ContainsFunc(keys, hasChanged):
			stale = append(stale, query)
		case query.Domain() == fact.System && e.result.OK() && !fact.IsRemote(query):
			systemResults[query] = e.result
		}
	}
	return append(stale, w.applyRateLimit(expired, now)...), systemResults
}

// isExpired reports whether the age of e requires a new measurement of a watched query.
func isExpired(query fact.Query, e *cacheEntry, now time.Time) bool {
	age := now.Sub(e.result.MeasuredAt)
	if fact.IsRemote(query) {
		return age >= getCacheTTL(query, e)
	}
	timedOut := !e.result.OK() && e.result.MeasuredAt.Sub(e.startedAt) >= minTimeoutDuration
	return timedOut && age >= remoteTTL<<min(e.unchangedCount, 6)
}
