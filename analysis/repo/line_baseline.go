package repo

import (
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
)

// BaselineSource says how a LineBaseline was determined.
type BaselineSource uint8

// The sources.
const (
	// WorkingTree is for a line that is being written, or that is an uncommitted change to a committed handoff. SHA is HEAD.
	WorkingTree BaselineSource = iota
	// CommittedLine is for a committed line. SHA is the commit that last changed it.
	CommittedLine
	// UncommittedHandoff is for a handoff that was never committed. SHA is Context.Baseline, and the working tree may have differed from it.
	UncommittedHandoff
)

// LineBaseline is the state of the checkout when one line of the handoff was written.
type LineBaseline struct {
	Source BaselineSource
	// SHA is empty if the repository has no commit.
	SHA string
	// Time is the latest time at which the line can have been written.
	Time time.Time
}

// FindLineBaseline returns the baseline of the line on which c starts.
func (r *Context) FindLineBaseline(c *claim.Claim) fact.Fact[LineBaseline] {
	if !r.Checkout.OK() {
		return fact.PropagateFailure[LineBaseline](r.Checkout)
	}
	if !slices.ContainsFunc(r.NewSpans, func(span document.Span) bool { return span.Contains(c.Span) }) {
		own := r.HandoffCommit()
		if !own.OK() {
			return fact.PropagateFailure[LineBaseline](own)
		}
		if own.Value.SHA == "" {
			sha, written := r.Baseline(), r.ClaimWriteTime(c.When)
			return fact.Derive(LineBaseline{UncommittedHandoff, sha.Value, written.Value}, fact.Combine(sha.Meta(), written.Meta()))
		}
		doc, commits := r.Handoff.Doc, r.lineCommits.get(r, r.indexLineCommits)
		commit, isCommitted := commits.Value[normalizeLine(doc.Slice(doc.Line(doc.LineIndex(c.Span.Start))))]
		if isCommitted || !commits.OK() {
			return fact.Derive(LineBaseline{CommittedLine, commit.SHA, commit.Time}, commits)
		}
	}
	head := r.Head()
	return fact.Derive(LineBaseline{WorkingTree, head.Value.SHA, r.Now}, head)
}

func normalizeLine(line string) string { return strings.Join(strings.Fields(line), " ") }

// lineCommitsByBlame keeps a keystroke from indexing the committed handoff again.
var lineCommitsByBlame, _ = lru.New[fact.Blame, lineCommitIndex](8)

type lineCommitIndex struct {
	blame   []fact.CommitTime
	commits map[string]fact.CommitTime
}

// indexLineCommits maps each line of the committed handoff to the commit that last changed it, the newest for a repeated line.
// Matching lines by text keeps their commits when uncommitted edits move them.
func (r *Context) indexLineCommits() fact.Fact[map[string]fact.CommitTime] {
	own := r.HandoffCommit().Value
	path, _ := r.HandoffRelativePath()
	query := fact.Blame{Root: r.Handoff.Root, SHA: own.SHA, Path: path}
	text, blame := r.readCommittedText(), fact.Get(r, query)
	if !text.OK() || blame.IsPending() {
		return fact.PropagateFailure[map[string]fact.CommitTime](fact.Combine(text.Meta(), blame.Meta()))
	}
	// The blame of one commit changes when a clone is deepened.
	if cached, isCached := lineCommitsByBlame.Get(query); isCached && slices.Equal(cached.blame, blame.Value) {
		return fact.Of(cached.commits)
	}
	lines, commits := document.NewLines(text.Value), map[string]fact.CommitTime{}
	for index := range lines.LineCount() {
		// Without a blame, as in a partial clone, the handoff's last commit is the latest possible baseline.
		commit, line := fact.CommitTime{SHA: own.SHA, Time: own.CommittedAt}, lines.Line(index)
		if index < len(blame.Value) {
			commit = blame.Value[index]
		}
		if key := normalizeLine(text.Value[line.Start:line.End]); !commits[key].Time.After(commit.Time) {
			commits[key] = commit
		}
	}
	lineCommitsByBlame.Add(query, lineCommitIndex{blame.Value, commits})
	return fact.Of(commits)
}

// HasCommitsSince reports whether HEAD has moved from baseline.
func (r *Context) HasCommitsSince(baseline LineBaseline) fact.Fact[bool] {
	head := r.Head()
	return fact.Derive(head.Value.SHA != baseline.SHA, head)
}
