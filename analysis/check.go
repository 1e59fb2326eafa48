package analysis

import (
	"maps"
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/claim/verify"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/note"
	"handoff/analysis/repo"
	"handoff/analysis/rule"
)

// verifyClaims returns claims with their verdicts. It sets InPastText on those that an archive mark or a newer handoff makes past.
func (h *Handoff) verifyClaims(claims []claim.Claim, cache *verify.VerdictCache) []claim.Verified {
	if len(claims) == 0 || h.isPickup || h.findPastReason().Value == "" {
		return h.verifier.VerifyClaims(claims, cache)
	}
	isPast := h.findSuppressionReason().Value != ""
	if isPast || h.in.Selection == Listed {
		claims = slices.Clone(claims)
		for i := range claims {
			c := &claims[i]
			c.InPastText = c.InPastText || isPast || h.repo.FindLineBaseline(c).Value.Source == repo.CommittedLine
		}
	}
	return h.verifier.VerifyClaims(claims, cache)
}

// findSuppressionReason returns why the whole handoff gets no drift findings, or "".
func (h *Handoff) findSuppressionReason() fact.Fact[string] {
	reason := h.findPastReason()
	switch {
	case reason.Value == history.ArchivedReason || h.in.Selection == Discovered:
		return reason
	case h.in.Selection == Named || reason.Value == "":
		return fact.Of("")
	}
	if modified := h.repo.IsHandoffModified(); modified.OK() && !modified.Value && h.repo.HandoffCommit().Value.SHA != "" {
		return reason
	}
	return fact.Of("")
}

// describeSuccessor returns how a newer handoff supersedes one that still gets drift findings, or "".
func (h *Handoff) describeSuccessor() string {
	if h.findSuppressionReason().Value != "" {
		return ""
	}
	return h.findPastReason().Value
}

func (h *Handoff) getVerdicts() []claim.Verified {
	if h.verified == nil {
		h.verified = h.verifyClaims(h.note.Claims, h.in.VerdictCache)
	}
	return h.verified
}

func (h *Handoff) findPastReason() fact.Fact[string] {
	if h.pastReason == nil {
		h.pastReason = new(history.FindPastReason(h.note, h.repo))
	}
	return *h.pastReason
}

// Claims returns the verified claims in document order, with each Detail sanitized.
func (h *Handoff) Claims() []claim.Verified {
	claims := append([]claim.Verified(nil), h.getVerdicts()...)
	for i := range claims {
		claims[i].Detail = rule.SanitizeLine(claims[i].Detail)
	}
	return claims
}

// Findings runs the rules, and returns their findings in document order.
func (h *Handoff) Findings() []rule.Finding {
	if h.findings == nil {
		config := h.in.getConfig()
		pass := rule.Pass{
			Note: h.note, Repo: h.repo, Verifier: h.verifier, Verified: h.getVerdicts(), FindPastReason: h.findSuppressionReason,
			Successor: h.describeSuccessor(), Catalog: &config.Catalog, Levels: config.Levels,
		}
		h.findings = pass.Run()
	}
	return h.findings
}

// CheckSecrets runs only the secret rule, on a file that is named as a handoff but not recognized as one. It queries no fact.
// It returns nil for any other file, and if there is no finding.
func CheckSecrets(in Input) []rule.Finding {
	source := in.getSource()
	if !source.Recognition.IsNamedAsHandoff || len(note.ScanSecrets(in.Doc)) == 0 {
		return nil
	}
	levels := map[string]rule.Level{}
	maps.Copy(levels, in.getConfig().Levels)
	for _, other := range rule.All() {
		if other.Name != "secret" {
			levels[other.Name] = rule.Off
		}
	}
	source.Recognition = detect.Result{Method: detect.ByName, Contract: contract.Freeform()}
	pass := rule.Pass{Note: note.Parse(source), Catalog: &in.getConfig().Catalog, Levels: levels}
	if findings := pass.Run(); len(findings) > 0 {
		return findings
	}
	return nil
}

// PastReason returns the reason that the handoff is not current, or "".
func (h *Handoff) PastReason() string { return rule.SanitizeLine(h.findPastReason().Value) }

// Tally counts the verdicts.
func (h *Handoff) Tally() claim.Tally { return claim.CountVerdicts(h.getVerdicts()) }
