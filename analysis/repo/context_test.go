package repo

import (
	"path/filepath"
	"testing"
	"time"

	"handoff/analysis/fact"
)

var (
	testRoot = filepath.FromSlash("/repo")
	testPath = filepath.Join(testRoot, "HANDOFF.md")
	testTime = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
)

// newFacts describes an uncommitted handoff in a checkout with one commit.
func newFacts() fact.ResultMap {
	return fact.ResultMap{
		fact.Checkout{Dir: testRoot}:                        fact.NewKnown(fact.CheckoutInfo{Root: testRoot}),
		fact.Stat{Path: testPath}:                           fact.NewKnown(fact.FileInfo{Exists: true, ModTime: testTime}),
		fact.LastCommit{Root: testRoot, Path: "HANDOFF.md"}: fact.NewKnown(fact.Commit{}),
		fact.Head{Root: testRoot}:                           fact.NewKnown(fact.HeadInfo{SHA: "4be91c0"}),
		fact.Range{Root: testRoot, To: "4be91c0"}:           fact.NewKnown(fact.RangeInfo{Commits: []fact.Commit{{SHA: "4be91c0"}}}),
	}
}

func newContext(facts fact.ResultMap) *Context {
	facts[fact.HeadReflog{Root: testRoot}] = fact.NewKnown([]fact.CommitTime(nil))
	return Resolve(Environment{Facts: facts, Now: testTime}, Handoff{Path: testPath, Root: testRoot})
}

func TestBaselineIsUnknownIfAnyInputFails(t *testing.T) {
	if baseline := newContext(newFacts()).Baseline(); baseline != fact.Of("4be91c0") {
		t.Fatalf("the baseline is %+v, expected 4be91c0", baseline)
	}
	for query := range newFacts() {
		facts := newFacts()
		facts[query] = fact.NewUnknown("git failed")
		if baseline := newContext(facts).Baseline(); baseline != fact.Unavailable[string]("git failed") {
			t.Errorf("the baseline is %+v when %T fails, expected unknown", baseline, query)
		}
	}
}

func TestMemoizedValueKeepsTheAgeOfItsFacts(t *testing.T) {
	facts, expected := newFacts(), testTime.Add(-time.Minute)
	head := facts[fact.Head{Root: testRoot}]
	head.MeasuredAt = expected
	facts[fact.Head{Root: testRoot}] = head
	r := newContext(facts)
	for call := range 2 {
		if _, actual := TrackAge(r, r.Baseline); !actual.Equal(expected) {
			t.Errorf("call %d reports %v as its oldest fact, expected %v", call, actual, expected)
		}
	}
}
