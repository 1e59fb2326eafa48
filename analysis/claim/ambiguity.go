package claim

// Ambiguity is a set of reasons why a claim may not be a statement about this checkout now. Package severity describes each.
type Ambiguity uint32

// The reasons that extractors find in the text.
const (
	OutsideStatusSection Ambiguity = 1 << iota
	LongParagraph
	MayDescribeOtherWork
	OtherLanguage
	MentionedInPassing
	CompetingClaims
	RepositoryLabel
	BareFileName
	MayBeElsewhere
	MayBeExternalID
	// MayBeOtherID marks an unlabeled id where other types of id are common. It affects the verdict only.
	MayBeOtherID
	// MentionsRewrite and MentionsRevert mark a commit whose rewrite or revert the text may describe. They affect the verdict only.
	MentionsRewrite
	MentionsRevert
	// MentionsRemoval marks a path in a sentence about a removal or an earlier state. It affects the verdict only.
	MentionsRemoval
	// MayNotBeCheckedOut marks a current branch under a heading with no known role, or near a word such as "abandoned".
	// It affects the verdict only.
	MayNotBeCheckedOut
	// LabelledAsBaseline marks a HEAD that is metadata about when the handoff was written. It affects the verdict only.
	LabelledAsBaseline

	// The reasons that verifiers find in facts.

	RepositoryHasSubmodules
	HandoffIsCommitted
	NoTraceOfBranch
	OnlyMarkdownChanged
	OnOtherMachine
	RecentDeletion
	ParentDirectoryMissing
	BaselineIsAncestor
)

// UncertainContext is the set of reasons that concern the text around a claim about the checkout.
const UncertainContext = OutsideStatusSection | LongParagraph | MayDescribeOtherWork |
	OtherLanguage | MentionedInPassing | CompetingClaims

// ResolvedByBaseline is the set of reasons that do not apply to a claim that was true when it was written.
const ResolvedByBaseline = OutsideStatusSection | LongParagraph | OtherLanguage | MayNotBeCheckedOut

// HasAny reports whether a contains any of reasons.
func (a Ambiguity) HasAny(reasons Ambiguity) bool { return a&reasons != 0 }

// AddIf adds reason to a if condition is true.
func (a *Ambiguity) AddIf(condition bool, reason Ambiguity) {
	if condition {
		*a |= reason
	}
}
