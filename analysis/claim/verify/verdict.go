package verify

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/snippets"
)

const (
	otherRepositoryReason = "it may belong to another repository"
	unparsedStateReason   = "it exists, but the state that the text gives it could not be parsed"
)

var (
	notAClaim = claim.Verdict{Result: claim.NotAClaim}
	pending   = claim.Verdict{Result: claim.Pending, Detail: "still checking"}
)

func holds(detail string) claim.Verdict { return claim.Verdict{Result: claim.Holds, Detail: detail} }

func exists(detail string) claim.Verdict { return claim.Verdict{Result: claim.Exists, Detail: detail} }

func unknown(detail string) claim.Verdict {
	return claim.Verdict{Result: claim.Unknown, Detail: detail}
}

func differs(mismatch claim.Mismatch, cause, detail string) claim.Verdict {
	return claim.Verdict{Result: claim.Differs, Detail: detail, Drift: &claim.Drift{Mismatch: mismatch, Cause: cause}}
}

// unknownUnlessPending is pending while source is, and then unknown with detail.
func unknownUnlessPending[T any](source fact.Fact[T], detail string) claim.Verdict {
	if source.IsPending() {
		return pending
	}
	return unknown(detail)
}

// verdictFromMissingFact is the verdict that depends on source, which is not known.
func verdictFromMissingFact[T any](source fact.Fact[T]) claim.Verdict {
	return unknownUnlessPending(source, source.Reason)
}

// isTrueOrPending reports whether condition holds or may still turn out to.
func isTrueOrPending(condition fact.Fact[bool]) bool { return condition.Value || condition.IsPending() }

// requireCheckout wraps a Handler.Verify that needs a git repository.
func requireCheckout(verify func(*Verifier, *claim.Claim) claim.Verdict) func(*Verifier, *claim.Claim) claim.Verdict {
	return func(v *Verifier, c *claim.Claim) claim.Verdict {
		if !v.repo.Checkout.OK() {
			return verdictFromMissingFact(v.repo.Checkout)
		}
		return verify(v, c)
	}
}

// withSubmoduleAmbiguity marks a mismatch about a missing id if a submodule may have that id.
func (v *Verifier) withSubmoduleAmbiguity(verdict claim.Verdict) claim.Verdict {
	files := v.repo.TrackedFiles()
	if files.IsPending() {
		return pending
	}
	if files.OK() && len(files.Value.Submodules) > 0 {
		verdict.Drift.Ambiguity |= claim.RepositoryHasSubmodules
		verdict.Detail += "; it may belong to a submodule"
	}
	return verdict
}

// withNameCorrection offers to replace c with a name that git reported, in a code span if it has markdown syntax.
func withNameCorrection(verdict claim.Verdict, c *claim.Claim, name string) claim.Verdict {
	span, text := c.Span, snippets.EscapeLine(name)
	code, inCodeSpan := c.Block.Tokenized().CodeSpanAt(c.FirstToken())
	switch {
	case redact.Text(name) != name:
		return verdict
	case !strings.ContainsAny(name, "`*[]<>|&$\\() "):
	case inCodeSpan && code.Shift(c.Block.Start) == c.Span:
		span, text = code.OuterSpan.Shift(c.Block.Start), snippets.FormatCode(name)
	case !c.InCode:
		text = snippets.FormatCode(name)
	default:
		return verdict
	}
	if c.Block.Kind == document.Row {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	verdict = verdict.WithCorrection(span, name)
	verdict.Drift.Correction.Edits[0].Text = text
	return verdict
}
