package claim

import (
	"fmt"

	"handoff/snippets"
)

// Tally counts verdicts.
type Tally struct {
	Holds   int `json:"hold"`
	Exists  int `json:"exist"`
	Differs int `json:"differ"`
	Unknown int `json:"unknown"`
	Pending int `json:"pending,omitempty"`
	// Past counts the ids in past text, whatever their verdicts.
	Past int `json:"past"`
}

// IsCounted reports whether c says something about the present that can be true or false.
func (c *Claim) IsCounted() bool { return !c.InPastText && c.Kind != Time }

// CountVerdicts returns the tally of verified.
func CountVerdicts(verified []Verified) (tally Tally) {
	counters := [...]*int{
		Pending: &tally.Pending, Holds: &tally.Holds, Exists: &tally.Exists, Differs: &tally.Differs, Unknown: &tally.Unknown,
	}
	for i := range verified {
		if c := &verified[i]; c.IsCounted() && (c.KindIsExplicit || c.Result != Pending) {
			*counters[c.Result]++
		} else if c.InPastText && c.Kind != Time && c.Result != Pending {
			tally.Past++
		}
	}
	return tally
}

func (t Tally) String() string {
	if t == (Tally{Past: t.Past}) && t.Past > 0 {
		return snippets.FormatCount(t.Past, "id") + " in past text, none about the present"
	}
	conjugate := func(count int, verb string) string {
		if count == 1 {
			verb += "s"
		}
		return fmt.Sprintf("%d %s", count, verb)
	}
	text := fmt.Sprintf("%s, %s, %s, %d unknown",
		conjugate(t.Holds, "hold"), conjugate(t.Exists, "exist"), conjugate(t.Differs, "differ"), t.Unknown)
	if t.Pending > 0 {
		text += fmt.Sprintf(", %d still checking", t.Pending)
	}
	return text
}
