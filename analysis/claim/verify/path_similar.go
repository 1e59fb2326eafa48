package verify

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// findSimilarPath returns the existing path that nearly matches the missing one, or "". Each component must have exactly one match.
// Unless allowsMisspelling is set, the two may differ only in case and Unicode normalization.
func (v *Verifier) findSimilarPath(missing string, allowsMisspelling bool) fact.Fact[string] {
	for directory := path.Dir(missing); directory != "."; directory = path.Dir(directory) {
		v.repo.Prefetch(fact.DirectoryListing{Dir: v.repo.Abs(directory)})
	}
	found := ""
	for component := range strings.SplitSeq(missing, "/") {
		listing := fact.Get(v.repo, fact.DirectoryListing{Dir: v.repo.Abs(found)})
		if !listing.OK() {
			return fact.PropagateFailure[string](listing)
		}
		matches := []string{component}
		if !slices.Contains(listing.Value, component) {
			matches = filterNames(listing.Value, component, pathutil.EqualFold)
		}
		if len(matches) == 0 && allowsMisspelling {
			matches = filterNames(listing.Value, component, pathutil.IsMisspelling)
		}
		if len(matches) != 1 {
			return v.findSimilarTrackedPath(missing, allowsMisspelling)
		}
		found = path.Join(found, matches[0])
	}
	if found == missing {
		return fact.Of("")
	}
	return fact.Of(found)
}

func filterNames(names []string, cited string, matches func(cited, actual string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matches(cited, name) })
}

// findSimilarTrackedPath returns the NFC or NFD form of missing if that is the suffix of a tracked path.
// With allowsOtherDirectory it also accepts the only file of that name, if the two have the same top directory.
func (v *Verifier) findSimilarTrackedPath(missing string, allowsOtherDirectory bool) fact.Fact[string] {
	files := v.repo.TrackedFiles()
	if !files.OK() {
		return fact.PropagateFailure[string](files)
	}
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		if name := form.String(missing); name != missing && len(files.Value.FindBySuffix(name)) > 0 {
			return fact.Of(name)
		}
	}
	top, _, _ := strings.Cut(missing, "/")
	matches := files.Value.FindBySuffix(path.Base(missing))
	if allowsOtherDirectory && len(matches) == 1 && strings.HasPrefix(matches[0], top+"/") && isDistinctiveName(path.Base(missing)) {
		return fact.Of(matches[0])
	}
	return fact.Of("")
}

// isDistinctiveName is false for names such as index.ts and README.md, which any directory may get.
func isDistinctiveName(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.ContainsAny(strings.Trim(stem, "_"), "_-") || stem != strings.ToLower(stem) && stem != strings.ToUpper(stem)
}
