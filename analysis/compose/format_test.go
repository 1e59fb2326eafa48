package compose_test

import (
	"strings"
	"testing"
	"time"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
)

// version1Handoff has the formats that the first release stored in users' files. Never change it.
const version1Handoff = declaredHeader + `<!-- handoff-measured v1 header at=2027-01-05T10:14:22Z ` +
	`written=2027-01-05T10:14:22Z head=2aeb44080e sum=166c44d5 -->

- **Date:** 2027-01-05 10:14:22 +00:00
- **Repository:** “w1”
- **Branch:** ` + "`` feat/a$b|`x` ``\n- **HEAD:** `2aeb44080e`" + `
- **Tree:** dirty

<!-- /handoff-measured -->

` + "- `go test ./...` failed (exit 1) at `723bd4fe35` (clean), measured 2027-01-05 10:20:00 +01:00, " +
	"in 1.2s on linux/amd64. Log: `/var/cache/run.log`\n"

// unknownFactSource returns an unknown result for every query.
type unknownFactSource struct{}

func (unknownFactSource) Lookup(fact.Query) fact.Result { return fact.NewUnknown("not here") }

func openText(text string) *analysis.Handoff {
	doc, err := document.Parse(text, nil)
	if err != nil {
		return nil
	}
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	return analysis.Open(analysis.Input{Doc: doc, AssumeHandoff: true, Facts: unknownFactSource{}, Now: now})
}

func TestVersion1FormatsParse(t *testing.T) {
	h := openText(version1Handoff)
	var descriptions []string
	for _, c := range h.Claims() {
		if c.State == claim.Current && c.Kind != claim.Time || c.Kind == claim.Evidence {
			earliest, _ := c.When.Range(time.UTC)
			treeState := string(claim.OperandOf[claim.TestedContent](c.Claim).TreeState)
			descriptions = append(descriptions, strings.Join([]string{string(c.Kind), c.ID, treeState, earliest.UTC().Format(time.TimeOnly)}, " "))
		}
	}
	actual := strings.Join(descriptions, "; ")
	if actual != "branch feat/a$b|`x`  10:14:22; commit 2aeb44080e  10:14:22; evidence 723bd4fe35 clean 09:20:00" {
		t.Error(actual)
	}
	if unforced, _ := h.Refresh(false); !strings.Contains(unforced.String(), "cannot be measured now") {
		t.Errorf("expected an unedited block: %s", unforced)
	}
	forced, err := h.Refresh(true)
	const expectedMarker = "v1 header at=2030-01-02T03:04:05Z written=2027-01-05T10:14:22Z head=2aeb44080e sum="
	if err != nil || !strings.Contains(forced.Change[0].Apply(), expectedMarker) {
		t.Errorf("%+v, %v", forced, err)
	}
}

func FuzzMarkers(f *testing.F) {
	const opening, closing = "<!-- handoff-measured v1 tree at=x written= head=`$ sum=00000000 -->", "<!-- /handoff-measured -->"
	for _, seed := range []string{
		version1Handoff, opening + closing, "> " + opening + "\n>\n> " + closing,
		opening + opening + "\n" + closing + closing, "- a " + opening + "\r\n" + closing + " b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		h := openText(text)
		if h == nil {
			return
		}
		refreshed, err := h.Refresh(true)
		if err != nil || refreshed.BlockCount == 0 {
			return
		}
		for _, edit := range refreshed.Change[0].Edits {
			old := text[edit.Start:edit.End]
			if !strings.HasPrefix(old, "<!--") || !strings.HasSuffix(old, "-->") || strings.Count(old, "handoff-measured") < 2 {
				t.Errorf("it replaces %q, which is not a block", old)
			}
		}
		if len(refreshed.Change[0].Edits) != refreshed.BlockCount {
			t.Errorf("%d blocks, but %d edits", refreshed.BlockCount, len(refreshed.Change[0].Edits))
		}
	})
}
