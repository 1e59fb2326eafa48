package fact

import "time"

// Blame queries the commit that last changed each line of the file Path at the commit SHA, ignoring white space.
type Blame struct {
	gitQuery[[]CommitTime]
	Root, SHA, Path string
}

// HeadReflog queries the newest entries of HEAD's reflog, newest first. Each has the time at which HEAD moved to its commit.
type HeadReflog struct {
	gitQuery[[]ReflogEntry]
	Root string
}

// ReflogEntry is one move of HEAD. PreviousBranch is set for a checkout, and IsCommit if the move created its commit.
type ReflogEntry struct {
	CommitTime
	PreviousBranch string
	IsCommit       bool
}

// CommitTime is a commit id with a time.
type CommitTime struct {
	SHA  string
	Time time.Time
}
