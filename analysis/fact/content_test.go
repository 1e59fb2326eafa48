package fact_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"handoff/analysis/fact"
)

func TestDigestEncodingIsStable(t *testing.T) {
	digest := fact.NewDigest([]fact.FileState{{Path: "a.go", Mode: "100644", ObjectID: "e69de29b"}, {Path: "deleted.go"}})
	if parsed, ok := fact.ParseDigest("mwrgwrsrkwrjqghgtwtvygvs"); !ok || parsed != digest || digest.String() != "mwrgwrsrkwrjqghgtwtvygvs" {
		t.Errorf("digest = %s, parsed = %s", digest, parsed)
	}
	for _, text := range []string{"", "ggg", "ggggggggggggaggggggggggg"} {
		if _, ok := fact.ParseDigest(text); ok {
			t.Errorf("ParseDigest(%q) succeeded", text)
		}
	}
}

func TestDigestIgnoresExactlyTheGivenPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var tested, current []fact.FileState
		var changedPaths, ignoredPaths []string
		for i := range 6 {
			file := fact.FileState{Path: fmt.Sprint("file", i), Mode: "100644", ObjectID: fmt.Sprint(random.Int())}
			tested = append(tested, file)
			if random.IntN(4) == 0 {
				file.ObjectID, changedPaths = "edited", append(changedPaths, file.Path)
			}
			if file.ObjectID != "edited" || random.IntN(2) == 0 {
				current = slices.Insert(current, 0, file)
			}
			if random.IntN(2) == 0 {
				ignoredPaths = append(ignoredPaths, file.Path)
			}
		}
		isCompared := func(path string) bool { return !slices.Contains(ignoredPaths, path) }
		expected := len(changedPaths) <= 2 && !slices.ContainsFunc(changedPaths, isCompared)
		if actual := fact.NewDigest(tested).EqualExcept(fact.NewDigest(current), ignoredPaths); actual != expected {
			t.Fatalf("changed %q, ignored %q: EqualExcept = %v", changedPaths, ignoredPaths, actual)
		}
	}
}
