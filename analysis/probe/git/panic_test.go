package git

import (
	"bufio"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// Each case injects a panic on a different goroutine. The Stashes query of the same batch must be unaffected.
func TestPanicMakesOnlyAffectedFactsUnknown(t *testing.T) {
	t.Parallel()
	fixture := gittest.New(t)
	root, sha := fixture.Dir, fixture.Commit("Initial commit")
	for name, testCase := range map[string]struct {
		query  fact.Query
		inject func(*repo)
	}{
		"single query": {fact.Head{Root: root}, func(r *repo) { r.getHead = func() (fact.HeadInfo, error) { panic("injected") } }},
		"nested goroutine": {fact.Reachable{Root: root, SHA: sha, From: fact.DefaultRefs}, func(r *repo) {
			r.getRefs = func() (fact.RefsInfo, error) { panic("injected") }
		}},
		"output reader": {fact.Head{Root: root}, func(r *repo) {
			r.getHead = func() (fact.HeadInfo, error) {
				return fact.HeadInfo{}, r.streamOutput(newInvocation("version"), func(*bufio.Reader) error { panic("injected") })
			}
		}},
		"batch": {fact.Ignored{Root: root, Path: "a"}, func(r *repo) {
			dispatchBatch(r, func([]fact.Ignored) resultLookup[fact.Ignored, bool] { panic("injected") })
			r.queries = r.queries[1:]
		}},
	} {
		m := &measurement{Prober: New(), ctx: t.Context(), results: fact.ResultMap{}, repos: map[string]*repo{}}
		requireNoError(t, m.assignQuery(testCase.query))
		requireNoError(t, m.assignQuery(fact.Stashes{Root: root}))
		testCase.inject(m.repos[root])
		m.repos[root].dispatchQueries()
		m.workers.Wait()
		if result := m.results[testCase.query]; result.State != fact.Unknown || result.Reason != "internal error: injected" {
			t.Errorf("%s: got %+v, expected unknown", name, result)
		}
		result := m.results[fact.Stashes{Root: root}]
		if !result.OK() || len(m.semaphore) != 0 {
			t.Errorf("%s: the unaffected query returned %+v, and %d process slots are held", name, result, len(m.semaphore))
		}
	}
}
