package verify

import (
	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// Port verifies that a local port has a listener.
var Port = &Handler{(*Verifier).verifyPort, (*Verifier).describePort, formatPortRecheck, noLink}

func (v *Verifier) verifyPort(c *claim.Claim) claim.Verdict {
	if verdict, isUnobservable := v.checkObservable(c); isUnobservable {
		return verdict
	}
	port := fact.Get(v.repo, fact.Port{Number: c.Number})
	return v.verifyLiveness(c, "port "+c.ID, fact.Derive(port.Value.Listening, port), "has no listener")
}

func (v *Verifier) describePort(c *claim.Verified, description *Description) {
	if c.Result != claim.Unknown {
		v.describeProcessInfo(fact.Get(v.repo, fact.Port{Number: c.Number}).Value.Process, description)
	}
}

func formatPortRecheck(c *claim.Verified) string { return "lsof -nP -iTCP:" + c.ID + " -sTCP:LISTEN" }
