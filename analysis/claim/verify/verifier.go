// Package verify compares claims with facts, and reports typed mismatches. It knows no rule and no severity.
// Each kind of claim has one file, which defines its Handler.
package verify

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/repo"
)

// Handler implements one kind of claim. Every field is required.
type Handler struct {
	Verify func(*Verifier, *claim.Claim) claim.Verdict
	// Describe adds what else is currently true of the claim, for a hover.
	Describe func(*Verifier, *claim.Verified, *Description)
	// Recheck returns a shell command that shows the claim's current state, or "". The command is only displayed.
	Recheck func(*claim.Verified) string
	Link    func(*Verifier, *claim.Verified) Link
}

// Verifier verifies the claims of one handoff. Like its repo.Context, it serves one run of the core, on one goroutine.
type Verifier struct {
	repo *repo.Context
	// contractIsExplicit is true if the author or the settings chose the handoff's contract.
	contractIsExplicit bool
	handlers           map[claim.Kind]*Handler
}

// New returns a verifier for the kinds in handlers.
func New(context *repo.Context, contractIsExplicit bool, handlers map[claim.Kind]*Handler) *Verifier {
	return &Verifier{context, contractIsExplicit, handlers}
}

// VerifyClaims returns claims with their verdicts, without the tokens that do not resolve. cache may be nil.
func (v *Verifier) VerifyClaims(claims []claim.Claim, cache *VerdictCache) []claim.Verified {
	previous := cache.beginVersion(v, claims)
	verified := make([]claim.Verified, 0, len(claims))
	var pathSpan document.Span
	for i := range claims {
		c := &claims[i]
		// A path with spaces that resolves hides the tokens within it, and a past state of the checkout has nothing to compare with.
		if c.IsID() && pathSpan.Contains(c.Span) && pathSpan != c.Span || c.InPastText && !c.IsID() {
			continue
		}
		if c.InPastText && (c.State == claim.Current && c.Kind != claim.Time || c.State == claim.Changed) {
			c = new(*c)
			c.State = claim.Mentioned
		}
		verdict := previous.lookupVerdict(claims, i)
		if verdict == nil {
			verdict = new(v.verifyClaim(c))
		}
		cache.storeVerdict(i, verdict)
		if verdict.Result == claim.NotAClaim {
			continue
		}
		c = withKind(c, verdict.ActualKind)
		if c.Kind == claim.Path {
			pathSpan = c.Span
		}
		verified = append(verified, claim.Verified{Claim: c, Verdict: *verdict})
	}
	v.relateMissingCommits(verified)
	return verified
}

// verifyClaim returns the verdict of c's handler, with its age and its root cause.
func (v *Verifier) verifyClaim(c *claim.Claim) claim.Verdict {
	verdict, measuredAt := repo.TrackAge(v.repo, func() claim.Verdict {
		if external := v.isInOtherCheckout(c); isTrueOrPending(external) && c.Repo == nil {
			return unknownUnlessPending(external, "it may describe another checkout, "+c.Directory)
		}
		verdict := v.handlers[c.Kind].Verify(v, c)
		if reason := v.findUnobservableReason(c, &verdict); reason != "" {
			return unknown(reason)
		}
		if verdict.Drift != nil && !c.InPastText {
			return v.assignRootCause(withKind(c, verdict.ActualKind), verdict)
		}
		return verdict
	})
	if verdict.Result == claim.Unknown && !c.KindIsExplicit && verdict.ResolvedID == "" {
		return notAClaim
	}
	verdict.MeasuredAt = measuredAt
	return verdict
}

// withKind returns a copy of c with kind, or c itself if kind is empty.
func withKind(c *claim.Claim, kind claim.Kind) *claim.Claim {
	if kind != "" {
		c = new(*c)
		c.Kind = kind
	}
	return c
}

// Description holds lines of plain text.
type Description []string

func (d *Description) addLine(format string, args ...any) {
	*d = append(*d, fmt.Sprintf(format, args...))
}

// DescribeClaim lists what else is currently true of c. It omits what has not been measured.
func (v *Verifier) DescribeClaim(c *claim.Verified) (lines Description) {
	v.handlers[c.Kind].Describe(v, c, &lines)
	return lines
}

// FormatRecheck returns the result of Handler.Recheck for c.
func (v *Verifier) FormatRecheck(c *claim.Verified) string { return v.handlers[c.Kind].Recheck(c) }

// Link is a web page or a file. Line counts from 1, and is 0 if no line is cited.
type Link struct {
	URL, Path string
	Line      int
}

// FindLink returns the target of c. It is the zero Link if there is none, or if c is itself a URL.
func (v *Verifier) FindLink(c *claim.Verified) Link {
	if !c.IsID() || strings.Contains(c.Text, "://") {
		return Link{}
	}
	return v.handlers[c.Kind].Link(v, c)
}

// linkResolvedID links to c.ResolvedID if that is a URL or a regular file.
func linkResolvedID(v *Verifier, c *claim.Verified) Link {
	switch id := c.ResolvedID; {
	case strings.HasPrefix(id, "https://") || strings.HasPrefix(id, "http://"):
		return Link{URL: id}
	case filepath.IsAbs(id) && v.repo.Stat(id).Value.IsRegular:
		return Link{Path: id, Line: cmp.Or(c.CurrentLine, claim.OperandOf[claim.LineReference](c.Claim).Line)}
	}
	return Link{}
}

func noDescription(*Verifier, *claim.Verified, *Description) {}

func noRecheck(*claim.Verified) string { return "" }

func noLink(*Verifier, *claim.Verified) Link { return Link{} }
