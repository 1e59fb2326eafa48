package verify

import (
	"fmt"
	"net/url"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// Custom verifies the ids that settings define, with the user's probe command.
var Custom = &Handler{(*Verifier).verifyCustom, (*Verifier).describeCustom, noRecheck, linkResolvedID}

func (v *Verifier) verifyCustom(c *claim.Claim) claim.Verdict {
	tracker := claim.OperandOf[claim.Tracker](c)
	link := strings.ReplaceAll(tracker.URL, "{id}", url.QueryEscape(c.ID))
	if !tracker.Probe {
		return unknown("no probe command is set for " + tracker.Name + " ids").WithResolvedID(link)
	}
	switch result, lines := v.runProbe(c); {
	case !result.OK():
		return verdictFromMissingFact(result).WithResolvedID(link)
	case result.Value.ExitCode != 0:
		// An exit status cannot distinguish a missing id from a network failure.
		return unknown(fmt.Sprintf("its probe exited with status %d: %s", result.Value.ExitCode, lines[0])).WithResolvedID(link)
	default:
		return exists("its probe printed: " + lines[0]).WithResolvedID(link)
	}
}

// runProbe queries the result of c's probe, and also returns the lines of its output.
func (v *Verifier) runProbe(c *claim.Claim) (fact.Fact[fact.ProbeResult], []string) {
	result := fact.Get(v.repo, fact.CustomProbe{Probe: claim.OperandOf[claim.Tracker](c).Name, ID: c.ID})
	return result, strings.Split(strings.TrimSpace(result.Value.Output), "\n")
}

func (v *Verifier) describeCustom(c *claim.Verified, description *Description) {
	const maxLines = 10
	if c.Result == claim.Exists {
		_, lines := v.runProbe(c.Claim)
		*description = lines[1:min(len(lines), maxLines)]
	}
}
