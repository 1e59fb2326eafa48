// Package claim defines claims and verdicts as plain data. Its subpackages extract claims, verify them and assign severities.
package claim

import (
	"regexp"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/timestamp"
)

// Kind is the type of thing that a claim is about. Its value appears in JSON output.
type Kind string

// The built-in kinds.
const (
	Commit   Kind = "commit"
	Branch   Kind = "branch"
	Worktree Kind = "worktree"
	Pull     Kind = "pr"
	Run      Kind = "run"
	Process  Kind = "process"
	Port     Kind = "port"
	Path     Kind = "path"
	Time     Kind = "time"
	Custom   Kind = "custom"
	Target   Kind = "target"
	Symbol   Kind = "symbol"
	Evidence Kind = "evidence"
)

// State is what the text asserts. Its value follows "said to be" in messages.
type State string

// The states.
const (
	// Mentioned asserts only that the id exists.
	Mentioned State = ""
	// NotAsserted marks an id that is history, a plan or an example.
	NotAsserted State = "history or a plan"
	// Unparsed marks an id that seems to have a state which could not be parsed.
	Unparsed State = "in a state that could not be read"
	// Current marks the HEAD, branch, worktree or time of the handoff's own work.
	Current         State = "current"
	Gone            State = "gone"
	Merged          State = "merged"
	Unmerged        State = "not merged"
	RefTip          State = "the tip of a ref"
	Pushed          State = "pushed"
	Unpushed        State = "not pushed"
	InSync          State = "in sync"
	Ahead           State = "ahead"
	Behind          State = "behind"
	Clean           State = "clean"
	Dirty           State = "dirty"
	Changed         State = "changed"
	Edited          State = "edited"
	Open            State = "open"
	Closed          State = "closed"
	Draft           State = "a draft"
	NoPull          State = "not opened yet"
	Passing         State = "passing"
	Failing         State = "failing"
	Running         State = "running"
	Live            State = "live"
	RequiredReading State = "there to read"
	Absent          State = "not there yet"
)

// IsCI reports whether s is a state of CI checks.
func (s State) IsCI() bool { return s == Passing || s == Failing || s == Running }

// IsMerge reports whether s says that a commit or branch is, or is not, in Claim.Ref.
func (s State) IsMerge() bool { return s == Merged || s == Unmerged }

// IsRelation reports whether s relates a commit or branch to a ref, or may do so.
func (s State) IsRelation() bool { return s.IsMerge() || s == RefTip || s == Unparsed }

// IsPush reports whether s compares a commit or branch with a remote.
func (s State) IsPush() bool {
	return s == Pushed || s == Unpushed || s == InSync || s == Ahead || s == Behind
}

// Rank orders the claims of one kind that compete to be Current. The lowest wins.
type Rank uint8

// The ranks.
const (
	RankExplicit Rank = iota
	RankWeakLabel
	RankOutsideStatusSection
)

// Claim is an id, or a state of the handoff's own work, as written in the text.
type Claim struct {
	Kind Kind
	// Text is what Span covers, and ID is its normalized form. ID is empty for a state of the handoff's own branch, tree or pull request.
	Text, ID string
	Span     document.Span
	Block    *document.Block
	// State is the asserted state, and StateSpan covers the words that assert it, if any.
	State     State
	StateSpan document.Span
	// Number is the numeric form of ID for a pull request, run, process, port or stash.
	Number int
	// Operand is kind-specific data of a comparable type. Read it with OperandOf.
	Operand any
	// Ref is the other operand of a relation, as written: the target of a merge or a push, or the ref of RefTip.
	Ref string
	// Directory is a path that introduces a claim about a checkout, and may be another checkout.
	Directory string
	// Repo is the repository that the text gives for the id. NearbyRepo is one that its block may name.
	Repo, NearbyRepo *fact.Repo
	// When is a time claim's value, or the time that the claim's block states.
	When timestamp.Partial
	// Job identifies the first process or port in the block, which represents all of them.
	Job       string
	Ambiguity Ambiguity
	Rank      Rank
	// KindIsExplicit is true if the text names the kind of the id. Any other token counts only if it resolves.
	KindIsExplicit bool
	// LabeledAsOtherID is true if the text names another type of id, such as an image digest.
	LabeledAsOtherID bool
	// InCode is true in a code span, a code block or a URL.
	InCode bool
	// MayBeExternal is true if the id may belong to another repository or machine.
	MayBeExternal bool
	// RepoIsInferred is true if Repo comes from another mention of the id.
	RepoIsInferred bool
	// RetiresID is true if the claim makes every other mention of the id NotAsserted.
	RetiresID bool
	// IsInspected is true for the claim of a hover or a definition request, which justifies a slow search.
	IsInspected bool
	// InPastText is true in text that is no longer current, and InMeasuredBlock between measured-block markers.
	InPastText, InMeasuredBlock bool
}

// IsID reports whether the claim's text is an id, and not the words of a state.
func (c *Claim) IsID() bool { return c.Span != c.StateSpan }

// IsTmux reports whether the claim names a tmux session.
func (c *Claim) IsTmux() bool { return c.Operand == TmuxSession{} }

// IsStash reports whether the claim names a stash entry.
func (c *Claim) IsStash() bool { return c.Kind == Worktree && strings.HasPrefix(c.ID, "stash@") }

// IsOwnAnchor reports whether the claim is a link to a heading of the handoff itself.
func (c *Claim) IsOwnAnchor() bool { return c.Kind == Path && strings.HasPrefix(c.ID, "#") }

// FirstToken returns the index of the claim's first token in its block.
func (c *Claim) FirstToken() int { return c.Block.Tokenized().TokenAfter(c.Span.Start - c.Block.Start) }

// OperandOf returns c.Operand if it is a T, or else the zero T.
func OperandOf[T any](c *Claim) T {
	operand, _ := c.Operand.(T)
	return operand
}

// The types of Claim.Operand.
type (
	// Subject is the text after a commit id, which may be its subject.
	Subject string
	// StashEntry is what identifies a stash besides its index: its commit id, or the text after it, which may include its message.
	StashEntry struct{ SHA, Description string }
	// Program is the command that a process is said to run.
	Program string
	// TmuxSession marks a process claim whose ID is a tmux session name.
	TmuxSession struct{}
	// Comparison is the operand of InSync, Ahead and Behind.
	Comparison struct {
		CommitCount int
		Base        string
	}
	// LineReference is a list of cited lines and ranges, which starts with Line.
	LineReference struct {
		Line int
		// Numbers is the list as written, at Offset from the start of the claim. PreviousNumbers is what a corrected list first cited.
		Numbers, PreviousNumbers string
		Offset                   int
	}
	// Anchor is the fragment of a link to a markdown file, without its "#".
	Anchor string
	// TestedContent is what a test result says about the content that it tested.
	TestedContent struct {
		// TreeState is Clean, Dirty or Mentioned.
		TreeState State
		// Digests is the space-separated value of the Content field. UnprovableReason is set if that field has no digest.
		Digests, UnprovableReason string
	}
	// Tracker is a kind of id that settings define.
	Tracker struct {
		Name string
		// Pattern matches a whole token.
		Pattern *regexp.Regexp
		// URL contains the placeholder {id}.
		URL string
		// Probe is true if the user's settings have a probe command called Name.
		Probe bool
	}
)

// AnyCommitCount is the Comparison.CommitCount of "ahead" or "behind" with no number.
const AnyCommitCount = -1

// Trackers is passed by pointer: extracted claims are cached for as long as the pointer is the same.
type Trackers struct{ List []Tracker }
