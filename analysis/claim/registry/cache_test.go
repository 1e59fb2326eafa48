package registry

import (
	"reflect"
	"testing"

	"handoff/analysis/claim"
	"handoff/analysis/claim/extract"
	"handoff/analysis/claim/verify"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// countingSource has a checkout at /repo whose only file is a/kept.go, and counts the other queries.
type countingSource struct{ queryCount int }

func (s *countingSource) Lookup(query fact.Query) fact.Result {
	if _, ok := query.(fact.Checkout); ok {
		return fact.NewKnown(fact.CheckoutInfo{Root: "/repo"})
	}
	s.queryCount++
	if stat, ok := query.(fact.Stat); ok {
		return fact.NewKnown(fact.FileInfo{Exists: stat.Path == "/repo/a/kept.go"})
	}
	return fact.NewUnknown("not measured")
}

func TestCacheVerifiesOnlyChangedClaims(t *testing.T) {
	var cache verify.VerdictCache
	for _, step := range []struct {
		text, branch   string
		expectsQueries bool
	}{
		{"See `a/kept.go` and `a/lost.go`.", "", true},
		{"Now see `a/kept.go`\n\nand also `a/lost.go`.", "", true},
		{"Typing.\n\nNow see `a/kept.go`\n\nand also `a/lost.go`.", "", false},
		{"At 2026-01-02.\n\nNow see `a/kept.go`\n\nand also `a/lost.go`.", "", false},
		{"At 2026-01-02.\n\nNow see `a/kept.go`\n\nand also `a/lost.go`.", "other", true},
		{"At 2026-01-02.\n\nNow see `a/lost.go`\n\nand also `a/kept.go`.", "other", true},
	} {
		doc, _ := document.Parse(step.text, nil)
		claims, facts := Pipeline.Claims(doc, extract.Layout{}), new(countingSource)
		verifyClaims := func(cache *verify.VerdictCache) []claim.Verified {
			context := repo.Resolve(repo.Environment{Facts: facts}, repo.Handoff{Root: "/repo", Stated: repo.Work{Branch: step.branch}})
			return NewVerifier(context, false).VerifyClaims(claims, cache)
		}
		actual := verifyClaims(&cache)
		if hasQueries := facts.queryCount > 0; hasQueries != step.expectsQueries {
			t.Errorf("%q: made %d queries", step.text, facts.queryCount)
		}
		if expected := verifyClaims(nil); !reflect.DeepEqual(actual, expected) {
			t.Errorf("%q:\n  actual %v\nexpected %v", step.text, actual, expected)
		}
	}
}
