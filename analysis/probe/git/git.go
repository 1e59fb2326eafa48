// Package git measures repository facts by running git. It executes no program from the repository's configuration, writes nothing and
// makes no network requests.
package git

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/recovery"
)

const (
	maxProcesses   = 8
	processTimeout = 10 * time.Second
)

// Prober measures the queries of the git domain. It does not cache results.
type Prober struct {
	semaphore chan struct{}
	timeout   time.Duration
}

// New returns a Prober. It starts no process.
func New() *Prober {
	return &Prober{semaphore: make(chan struct{}, maxProcesses), timeout: processTimeout}
}

// Measure returns a result for each of queries. It is safe for concurrent use.
func (p *Prober) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	m := &measurement{Prober: p, ctx: ctx, results: make(fact.ResultMap, len(queries)), repos: map[string]*repo{}}
	for _, query := range queries {
		if _, isDuplicate := m.results[query]; isDuplicate {
			continue
		}
		m.results[query] = fact.NewUnknown("internal error: unsupported git query")
		if err := m.assignQuery(query); err != nil {
			m.storeResult(query, nil, err)
		}
	}
	for _, r := range m.repos {
		r.dispatchQueries()
	}
	m.workers.Wait()
	return m.results
}

func (r *repo) dispatchQueries() {
	r.dispatchCodeQueries()
	dispatchEach(r, r.measureVersion)
	dispatchEach(r, r.measureCheckout)
	dispatchEach(r, func(fact.Head) (fact.HeadInfo, error) { return r.getHead() })
	dispatchEach(r, r.measureRefs)
	dispatchEach(r, r.measureStatus)
	dispatchEach(r, r.measureStashes)
	dispatchEach(r, r.measureWorktrees)
	dispatchEach(r, r.measureCommitSize)
	dispatchEach(r, r.measureRange)
	dispatchEach(r, r.measureUnpushed)
	dispatchEach(r, r.measureNarrowFetch)
	dispatchEach(r, r.measureDiff)
	dispatchEach(r, r.measureBlame)
	dispatchEach(r, r.measureHeadReflog)
	dispatchEach(r, r.measureTracked)
	dispatchEach(r, r.measureMarkdown)
	dispatchEach(r, r.measureSuccessor)
	dispatchEach(r, r.measureMergeStatus)
	dispatchEach(r, r.measureIgnoreConfig)
	dispatchBatch(r, r.measureObjects)
	dispatchBatch(r, r.measureIgnored)
	dispatchBatch(r, r.measureLastCommits)
	dispatchBatch(r, r.measureDeletedFiles)
	dispatchBatch(r, r.measureRemovals)
	dispatchBatch(r, r.measureBlobs)
	dispatchBatch(r, r.measureBySubject)
	dispatchBatch(r, r.measureReverts)
	dispatchBatch(r, r.measureFilesWithID)
	dispatchBatch(r, r.measureContentDiffs)
	queriesByTips := map[fact.Reachable][]fact.Reachable{}
	for _, q := range filterByType[fact.Reachable](r.queries) {
		tips := fact.Reachable{From: q.From, Target: q.Target}
		queriesByTips[tips] = append(queriesByTips[tips], q)
	}
	for _, queries := range queriesByTips {
		startBatch(r, queries, r.measureReachability)
	}
}

// measurement holds the state of one Measure call.
type measurement struct {
	*Prober
	ctx     context.Context
	repos   map[string]*repo
	workers sync.WaitGroup
	mutex   sync.Mutex
	results fact.ResultMap
}

// assignQuery validates query and appends it to the queries of its checkout.
func (m *measurement) assignQuery(query fact.Query) error {
	if !isValidQuery(query) || !isValidCodeQuery(query) {
		return errors.New("not a valid git id, name or path")
	}
	root, err := resolveQueryRoot(query)
	if err != nil {
		return err
	}
	if m.repos[root] == nil {
		var paths checkoutPaths
		if root != "" {
			if paths, err = readCheckoutPaths(root); err != nil {
				return err
			}
		}
		m.repos[root] = newRepo(m, paths)
	}
	m.repos[root].queries = append(m.repos[root].queries, query)
	return nil
}

// resolveQueryRoot returns the checkout root of query, or "" for fact.GitVersion, which needs none.
func resolveQueryRoot(query fact.Query) (string, error) {
	switch q := query.(type) {
	case fact.GitVersion:
		return "", nil
	case fact.Checkout:
		return findCheckoutRoot(q.Dir)
	}
	if root := fact.GetField[string](query, "Root"); root != "" {
		return root, nil
	}
	return "", errors.New("internal error: the query has no git checkout")
}

func (m *measurement) storeResult(query fact.Query, value any, err error) {
	result := fact.NewKnown(value)
	if err != nil {
		result = fact.NewUnknown(err.Error())
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.results[query] = result
}

// dispatchEach calls measure for each query of type Q, in a separate goroutine.
func dispatchEach[Q fact.TypedQuery[T], T any](r *repo, measure func(Q) (T, error)) {
	for _, query := range filterByType[Q](r.queries) {
		startBatch(r, []Q{query}, func([]Q) resultLookup[Q, T] { return measure })
	}
}

// resultLookup returns the result of one query from a measured batch.
type resultLookup[Q, T any] func(Q) (T, error)

// dispatchBatch calls measure once for all queries of type Q, in a separate goroutine.
func dispatchBatch[Q fact.TypedQuery[T], T any](r *repo, measure func([]Q) resultLookup[Q, T]) {
	startBatch(r, filterByType[Q](r.queries), measure)
}

func startBatch[Q fact.TypedQuery[T], T any](r *repo, queries []Q, measure func([]Q) resultLookup[Q, T]) {
	if len(queries) == 0 {
		return
	}
	r.workers.Go(func() {
		// If measure panics, OnceValue repeats the panic for each query.
		measureOnce := sync.OnceValue(func() resultLookup[Q, T] { return measure(queries) })
		for _, query := range queries {
			value, err := recovery.Call(func() (T, error) { return measureOnce()(query) })
			r.storeResult(query, value, err)
		}
	})
}

func filterByType[Q any](queries []fact.Query) (matching []Q) {
	for _, query := range queries {
		if q, ok := query.(Q); ok {
			matching = append(matching, q)
		}
	}
	return matching
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	values := make([]To, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}

func newSet(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// repo is the state of one checkout during one measurement. Its get functions are memoized, so that queries share git output.
type repo struct {
	*measurement
	checkoutPaths
	queries []fact.Query

	getGitDirError     func() error
	getHead            func() (fact.HeadInfo, error)
	getRefs            func() (fact.RefsInfo, error)
	getShallowBoundary func() map[string]bool
	getHeadReflog      func() ([]commit, error)
	getUnreachable     func() ([]commit, error)
	getDefaultHistory  func() (history, error)
	getReachable       func() (history, error)
}

func newRepo(m *measurement, paths checkoutPaths) *repo {
	r := &repo{measurement: m, checkoutPaths: paths}
	r.getGitDirError = sync.OnceValue(r.verifyGitDir)
	r.getHead = sync.OnceValues(r.readHead)
	r.getRefs = sync.OnceValues(r.readRefs)
	r.getShallowBoundary = sync.OnceValue(r.readShallowBoundary)
	r.getHeadReflog = sync.OnceValues(r.readHeadReflog)
	r.getUnreachable = sync.OnceValues(r.readUnreachable)
	r.getDefaultHistory = sync.OnceValues(r.readDefaultHistory)
	r.getReachable = sync.OnceValues(r.readReachable)
	return r
}

func (r *repo) measureVersion(fact.GitVersion) (string, error) {
	out, err := r.readOutput(newInvocation("version"))
	if err != nil {
		return "", err
	}
	fields := strings.Fields(out)
	if len(fields) < 3 || !strings.HasPrefix(out, "git version ") {
		return "", errUnexpectedOutput
	}
	// Drop platform suffixes, as in 2.47.0.windows.1.
	parts := strings.Split(fields[2], ".")
	return strings.Join(parts[:min(3, len(parts))], "."), nil
}
