package probe

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/recovery"
)

// Special values of Measure's maxAge parameter.
const (
	// ForceRefresh accepts only immutable results and those measured after the call.
	ForceRefresh time.Duration = 0
	// UseCacheTTL accepts a result that is watched or within its TTL.
	UseCacheTTL time.Duration = -1
	// AnyAge accepts any cached result.
	AnyAge time.Duration = math.MaxInt64
)

// ErrClosed is returned by Measure after Close.
var ErrClosed = errors.New("the fact store is closed")

// batch is one call to a prober.
type batch struct {
	queries   []fact.Query
	startedAt time.Time
	done      chan struct{}
}

// batchKey groups queries by domain, and separates local queries from slower remote ones.
type batchKey struct {
	domain   fact.Domain
	isRemote bool
}

// Measure blocks until each query has a result no older than maxAge. Each batch is cached and published to
// subscribers when it completes. If ctx is cancelled first, Measure returns ctx.Err() and the batches keep running.
func (s *Store) Measure(ctx context.Context, queries []fact.Query, maxAge time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for queryBatch := range s.startBatches(queries, maxAge) {
		select {
		case <-queryBatch.done:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.ctx.Done():
		}
	}
	if s.ctx.Err() != nil {
		return ErrClosed
	}
	return nil
}

// startBatches starts measuring the queries that have no fresh result, and returns the batches to wait for.
func (s *Store) startBatches(queries []fact.Query, maxAge time.Duration) map[*batch]struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil
	}
	now := time.Now()
	pendingBatches := map[*batch]struct{}{}
	newBatches := map[batchKey]*batch{}
	enqueueQuery := func(query fact.Query, maxAge time.Duration) {
		if e := s.entries[query]; e != nil && e.isFresh(query, now, maxAge) {
			e.lastUsed = now
			return
		}
		queryBatch := s.inFlight[query]
		if key := (batchKey{query.Domain(), fact.IsRemote(query)}); queryBatch == nil || maxAge == ForceRefresh && queryBatch != newBatches[key] {
			if newBatches[key] == nil {
				newBatches[key] = &batch{startedAt: now, done: make(chan struct{})}
			}
			queryBatch = newBatches[key]
			queryBatch.queries = append(queryBatch.queries, query)
			s.inFlight[query] = queryBatch
		}
		pendingBatches[queryBatch] = struct{}{}
	}
	for _, query := range queries {
		enqueueQuery(query, maxAge)
		// Prefetch the watcher's dependencies, so that an idle server starts no process later.
		if len(s.subscribers) > 0 {
			for _, dependency := range getWatchDependencies(query, nil) {
				enqueueQuery(dependency, AnyAge)
			}
		}
	}
	for key, queryBatch := range newBatches {
		s.goroutines.Go(func() {
			changed := s.storeResults(queryBatch, s.runProber(key.domain, queryBatch.queries))
			close(queryBatch.done)
			s.notifySubscribers(changed)
		})
	}
	return pendingBatches
}

func (e *cacheEntry) isFresh(query fact.Query, now time.Time, maxAge time.Duration) bool {
	// No claim asserts a checkout's location, so a watched Checkout result does not expire.
	_, isCheckout := query.(fact.Checkout)
	switch {
	case isImmutable(query, e.result), isCheckout && e.isWatched && e.result.OK() && maxAge != ForceRefresh:
		return true
	case maxAge == UseCacheTTL:
		return e.isWatched || now.Sub(e.result.MeasuredAt) < getCacheTTL(query, e)
	}
	return now.Sub(e.result.MeasuredAt) < maxAge
}

func (s *Store) runProber(domain fact.Domain, queries []fact.Query) fact.ResultMap {
	if s.probers[domain] == nil {
		return nil
	}
	return recovery.MeasureBatch(s.ctx, queries, s.probers[domain].Measure)
}

// storeResults caches the results of queryBatch, and returns the queries whose results changed.
func (s *Store) storeResults(queryBatch *batch, results fact.ResultMap) (changed []fact.Query) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil // The results of a cancelled batch are only cancellation errors.
	}
	now := time.Now()
	for _, query := range queryBatch.queries {
		if s.inFlight[query] == queryBatch {
			delete(s.inFlight, query)
		}
		result := results[query]
		if result.State == fact.Pending {
			result = fact.NewUnknown(fmt.Sprintf("internal error: no prober returned a result for %T", query))
		}
		e := s.entries[query]
		if e == nil {
			e = &cacheEntry{}
			s.entries[query] = e
		}
		switch {
		case e.startedAt.After(queryBatch.startedAt):
			continue // A newer batch completed first.
		case e.result.State == result.State && e.result.Reason == result.Reason && reflect.DeepEqual(e.result.Value, result.Value):
			e.unchangedCount++
		default:
			e.result, e.unchangedCount = result, 0
			changed = append(changed, query)
		}
		e.result.MeasuredAt, e.startedAt, e.lastUsed = now, queryBatch.startedAt, now
		if info, ok := result.Value.(fact.CheckoutInfo); ok {
			s.cacheRootCheckout(info, e)
		}
	}
	if len(changed) > 0 && s.watcher != nil {
		s.watcher.keysAreStale = true
	}
	return changed
}

// cacheRootCheckout copies source to the Checkout query for info.Root, which saves the watcher a git process.
func (s *Store) cacheRootCheckout(info fact.CheckoutInfo, source *cacheEntry) {
	if rootQuery := (fact.Checkout{Dir: info.Root}); s.entries[rootQuery] == nil && s.inFlight[rootQuery] == nil {
		s.entries[rootQuery] = &cacheEntry{result: source.result, startedAt: source.startedAt, lastUsed: source.lastUsed}
	}
}
