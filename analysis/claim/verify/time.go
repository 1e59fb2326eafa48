package verify

import (
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// Time gives the age of a stated time.
var Time = &Handler{(*Verifier).verifyTime, noDescription, noRecheck, noLink}

func (v *Verifier) verifyTime(c *claim.Claim) claim.Verdict {
	stated, now := c.When.WithDateOf(v.repo.Handoff.Stated.Written), v.repo.Now
	earliest, _ := stated.Range(now.Location())
	switch {
	case !stated.HasDate && stated.HasClock:
		return unknown("the handoff gives no date for this time")
	case !stated.HasDate:
		return unknown("its day and month are ambiguous; write it as YYYY-MM-DD")
	case stated.HasUnknownZone(now.Location()):
		return unknown(repo.UnknownZoneReason)
	case earliest.After(now.Add(time.Minute)):
		return exists("it is in the future")
	}
	return exists(snippets.FormatAge(earliest, now))
}
