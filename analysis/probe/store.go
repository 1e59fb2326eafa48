// Package probe caches facts. It measures them with the probers in its subpackages, and refreshes the watched ones.
package probe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
	"handoff/analysis/probe/forge"
	"handoff/analysis/probe/git"
	"handoff/analysis/probe/recovery"
	"handoff/analysis/probe/system"
)

// Options come from the user's own settings, never from a repository's.
type Options struct {
	// Hosts are the allowed forge hosts, in addition to the default host.
	Hosts []string
	// Probes maps a name to a command line, in which "{id}" is the placeholder for the id.
	Probes map[string][]string
}

type prober interface {
	Measure(context.Context, []fact.Query) fact.ResultMap
}

// Store holds measured facts. It is safe for concurrent use.
type Store struct {
	probers      map[fact.Domain]prober
	system       *system.Prober
	pollInterval time.Duration

	// ctx is cancelled by Close. Batches use it instead of a caller's context, because callers share them.
	ctx        context.Context
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	mu          sync.RWMutex
	entries     map[fact.Query]*cacheEntry
	inFlight    map[fact.Query]*batch
	subscribers map[*func([]fact.Query)]struct{}
	watcher     *watcher
}

type cacheEntry struct {
	result fact.Result
	// startedAt is the start time of the measurement. The result may omit later changes.
	startedAt time.Time
	// unchangedCount is the number of consecutive measurements that returned the same result.
	unchangedCount int
	// wasRead is set by Lookup. The watcher converts it to lastUsed, so that Lookup need not read the clock.
	wasRead  atomic.Bool
	lastUsed time.Time
	// isWatched is true while the watcher refreshes the result.
	isWatched bool
}

// New returns an empty store. It does no I/O.
func New(options Options) *Store {
	s := &Store{
		system:       system.New(options.Probes),
		pollInterval: defaultPollInterval,
		entries:      map[fact.Query]*cacheEntry{},
		inFlight:     map[fact.Query]*batch{},
		subscribers:  map[*func([]fact.Query)]struct{}{},
	}
	s.probers = map[fact.Domain]prober{
		fact.Files:  files.New(),
		fact.Git:    git.New(),
		fact.Forge:  forge.New(options.Hosts),
		fact.System: s.system,
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Lookup returns the cached result of any age, or a pending result. It starts no measurement.
func (s *Store) Lookup(query fact.Query) fact.Result {
	s.mu.RLock()
	defer s.mu.RUnlock()
	e := s.entries[query]
	if e == nil {
		return fact.Result{}
	}
	if !e.wasRead.Load() {
		e.wasRead.Store(true)
	}
	return e.result
}

// Subscribe calls notify with the queries whose results changed or were first stored.
// Calls come from several goroutines, with no lock held.
func (s *Store) Subscribe(notify func(changed []fact.Query)) (cancel func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribers[&notify] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subscribers, &notify)
	}
}

func (s *Store) notifySubscribers(changed []fact.Query) {
	if len(changed) == 0 {
		return
	}
	s.mu.RLock()
	subscribers := slices.Collect(maps.Keys(s.subscribers))
	s.mu.RUnlock()
	for _, notify := range subscribers {
		_ = recovery.Run(func() { (*notify)(changed) }) // A panic in one subscriber must not affect the others.
	}
}

// closeTimeout limits the wait for a blocked system call, such as one on a disconnected network drive.
const closeTimeout = 2 * time.Second

// Close stops the watcher, cancels all batches, and waits up to closeTimeout for child processes to exit.
func (s *Store) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	stopped := make(chan struct{})
	go func() {
		s.goroutines.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(closeTimeout):
	}
}
