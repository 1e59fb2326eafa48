package probe

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"handoff/analysis/fact"
)

// stubProber counts calls, and returns the result of getValue for every query.
type stubProber struct {
	callCount, pullCount atomic.Int32
	getValue             func(context.Context) any
}

func (c *stubProber) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	c.callCount.Add(1)
	table, value := fact.ResultMap{}, c.getValue(ctx)
	for _, query := range queries {
		table[query] = fact.NewKnown(value)
		if _, ok := query.(fact.Pull); ok {
			c.pullCount.Add(1)
		}
	}
	return table
}

func installStub(s *Store, domain fact.Domain, getValue func(context.Context) any) *stubProber {
	stub := &stubProber{getValue: getValue}
	s.probers[domain] = stub
	return stub
}

func getConstantValue(context.Context) any { return []string{"same"} }

func newStore(t *testing.T) *Store {
	s := New(Options{})
	t.Cleanup(s.Close)
	return s
}

func measureQueries(t *testing.T, s *Store, maxAge time.Duration, queries ...fact.Query) {
	t.Helper()
	if err := s.Measure(t.Context(), queries, maxAge); err != nil {
		t.Error(err)
	}
}

// runWithFakeClock runs test with a new Store in a synctest bubble.
func runWithFakeClock(t *testing.T, test func(*testing.T, *Store)) {
	synctest.Test(t, func(t *testing.T) { test(t, newStore(t)) })
}

var (
	versionQuery = fact.GitVersion{}
	pullQuery    = fact.Pull{Number: 1}
)

func TestMeasuresOnlyExpiredEntriesAndNotifiesOnlyOnChange(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		git := installStub(s, fact.Git, getConstantValue)
		var notifications atomic.Int32
		s.Subscribe(func(changed []fact.Query) { notifications.Add(int32(len(changed))) })
		for i, step := range []struct {
			wait, maxAge  time.Duration
			expectedCalls int32
		}{{0, AnyAge, 1}, {0, UseCacheTTL, 1}, {0, ForceRefresh, 2}, {time.Hour, AnyAge, 2}, {0, 2 * time.Hour, 2}, {0, UseCacheTTL, 3}} {
			time.Sleep(step.wait)
			measureQueries(t, s, step.maxAge, versionQuery, versionQuery)
			if git.callCount.Load() != step.expectedCalls {
				t.Fatalf("step %d: %d calls", i, git.callCount.Load())
			}
		}
		synctest.Wait()
		if notifications.Load() != 1 || !s.Lookup(versionQuery).MeasuredAt.Equal(time.Now()) {
			t.Errorf("%d notifications; %+v", notifications.Load(), s.Lookup(versionQuery))
		}
	})
}

func TestImmutableFactsAreMeasuredOnce(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		git := installStub(s, fact.Git, getConstantValue)
		for range 2 {
			measureQueries(t, s, ForceRefresh, fact.Range{From: "abc1234", To: "def5678"})
			measureQueries(t, s, ForceRefresh, fact.Range{From: "abc1234", To: "refs/heads/main"})
		}
		if git.callCount.Load() != 3 {
			t.Errorf("%d calls", git.callCount.Load())
		}
	})
}

func TestSlowForgeQueryIsDeduplicatedAndDoesNotBlockLocalQueries(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		installStub(s, fact.Git, getConstantValue)
		forge := installStub(s, fact.Forge, func(ctx context.Context) any {
			time.Sleep(time.Minute)
			return ctx.Err() == nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.Measure(ctx, []fact.Query{pullQuery, versionQuery}, UseCacheTTL); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		if !s.Lookup(versionQuery).OK() || s.Lookup(pullQuery).State != fact.Pending {
			t.Errorf("%+v, %+v", s.Lookup(versionQuery), s.Lookup(pullQuery))
		}
		measureQueries(t, s, UseCacheTTL, pullQuery)
		if s.Lookup(pullQuery).Value != true || forge.callCount.Load() != 1 {
			t.Errorf("%+v after %d calls", s.Lookup(pullQuery), forge.callCount.Load())
		}
	})
}

func TestOlderBatchDoesNotOverwriteNewerResult(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		var git *stubProber
		git = installStub(s, fact.Git, func(context.Context) any {
			if git.callCount.Load() > 1 {
				return "new"
			}
			time.Sleep(time.Minute)
			return "old"
		})
		go measureQueries(t, s, ForceRefresh, versionQuery)
		time.Sleep(time.Second)
		measureQueries(t, s, ForceRefresh, versionQuery)
		time.Sleep(time.Hour)
		if actual := s.Lookup(versionQuery); actual.Value != "new" {
			t.Errorf("%+v", actual)
		}
	})
}

func TestProberPanicReturnsUnknown(t *testing.T) {
	s := newStore(t)
	installStub(s, fact.Git, func(context.Context) any { panic("broken") })
	measureQueries(t, s, ForceRefresh, versionQuery)
	if actual := s.Lookup(versionQuery); actual.State != fact.Unknown || !strings.Contains(actual.Reason, "broken") {
		t.Errorf("%+v", actual)
	}
}

func TestCloseCancelsBatchesAndDiscardsResults(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		installStub(s, fact.Git, func(ctx context.Context) any { return <-ctx.Done() })
		time.AfterFunc(time.Second, s.Close)
		err := s.Measure(t.Context(), []fact.Query{versionQuery}, ForceRefresh)
		synctest.Wait()
		if !errors.Is(err, ErrClosed) || s.Lookup(versionQuery).State != fact.Pending {
			t.Errorf("%v; %+v", err, s.Lookup(versionQuery))
		}
	})
}

func TestWatchedForgeQueriesBackOff(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		forge := installStub(s, fact.Forge, getConstantValue)
		measureQueries(t, s, UseCacheTTL, pullQuery)
		s.Watch("a", []fact.Query{pullQuery, fact.Pull{Number: 2}})
		for _, step := range []struct {
			wait          time.Duration
			expectedCalls int32
		}{{59 * time.Second, 1}, {2 * time.Second, 2}, {time.Hour, 15}} {
			time.Sleep(step.wait)
			if forge.callCount.Load() != step.expectedCalls {
				t.Fatalf("%d calls, expected %d", forge.callCount.Load(), step.expectedCalls)
			}
		}
		s.Unwatch("a")
		time.Sleep(time.Hour)
		if forge.callCount.Load() != 15 || s.Lookup(pullQuery).State != fact.Pending {
			t.Errorf("after Unwatch: %d calls; %+v", forge.callCount.Load(), s.Lookup(pullQuery))
		}
	})
}

func TestWatcherRateLimitsAnonymousQueries(t *testing.T) {
	for login, expectedRange := range map[fact.LoginStatus][2]int32{{LoggedIn: true}: {100, 600}, {}: {10, 30}} {
		runWithFakeClock(t, func(t *testing.T, s *Store) {
			forge := installStub(s, fact.Forge, func(context.Context) any { return login })
			var pulls []fact.Query
			for number := range 10 {
				pulls = append(pulls, fact.Pull{Repo: fact.Repo{Host: "example.com"}, Number: number})
			}
			measureQueries(t, s, AnyAge, pulls...)
			s.Watch("a", pulls)
			time.Sleep(time.Hour)
			if queryCount := forge.pullCount.Load() - 10; queryCount < expectedRange[0] || queryCount > expectedRange[1] {
				t.Errorf("%+v: %d pull request queries in an hour", login, queryCount)
			}
		})
	}
}

func TestUnusedEntriesAreEvicted(t *testing.T) {
	runWithFakeClock(t, func(t *testing.T, s *Store) {
		installStub(s, fact.Forge, getConstantValue)
		installStub(s, fact.Git, getConstantValue)
		measureQueries(t, s, AnyAge, versionQuery, pullQuery)
		for edit := range 10_000 {
			editedQuery := fact.Pull{Number: 2 + edit}
			measureQueries(t, s, AnyAge, editedQuery)
			s.Watch("a", []fact.Query{versionQuery, editedQuery})
			if !s.Lookup(pullQuery).OK() {
				t.Fatal("an entry in use was evicted")
			}
			time.Sleep(50 * time.Millisecond)
		}
		s.mu.RLock()
		entryCount := len(s.entries)
		s.mu.RUnlock()
		if entryCount > 2*maxUnusedEntries || !s.Lookup(versionQuery).OK() {
			t.Errorf("%d cached entries; %+v", entryCount, s.Lookup(versionQuery))
		}
	})
}

func BenchmarkLookup(b *testing.B) {
	s := New(Options{})
	defer s.Close()
	var query fact.Query = fact.Stat{Path: b.TempDir()}
	if err := s.Measure(b.Context(), []fact.Query{query}, ForceRefresh); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		s.Lookup(query)
	}
}
