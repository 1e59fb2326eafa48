package extract

import (
	"cmp"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// Custom extracts the ids that settings define. It also consumes UUIDs, so that no part of one is read as a commit.
var Custom = &Extractor{shapes: hasDigit | hasJoiner | isProminent, extractID: (*blockExtractor).extractCustom}

func (x *blockExtractor) extractCustom(i int) {
	id := x.Raw(i)
	if tracker, ok := findTracker(x.trackers, id); ok {
		c := x.addToken(claim.Custom, i, id)
		c.KindIsExplicit, c.Operand = true, tracker
	} else if len(id) == 36 && strings.Count(id, "-") == 4 && id[8] == '-' && fact.IsObjectID(strings.ReplaceAll(id, "-", "")) {
		x.addToken(claim.Custom, i, id)
	}
}

// findTracker returns the first tracker whose pattern matches id, with the URL and probe of every tracker of the same name.
func findTracker(trackers *claim.Trackers, id string) (found claim.Tracker, ok bool) {
	for i := 0; trackers != nil && i < len(trackers.List) && !ok; i++ {
		found, ok = trackers.List[i], trackers.List[i].Pattern.FindString(id) == id
	}
	for i := 0; ok && i < len(trackers.List); i++ {
		if other := &trackers.List[i]; other.Name == found.Name {
			found.URL, found.Probe = cmp.Or(other.URL, found.URL), found.Probe || other.Probe
		}
	}
	return found, ok
}
