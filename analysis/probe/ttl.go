package probe

import (
	"time"

	"handoff/analysis/fact"
)

const (
	localTTL  = 2 * time.Second
	remoteTTL = time.Minute
	// maxBackoffTTL caps the TTL of a remote result, which grows with each unchanged measurement.
	maxBackoffTTL  = 5 * time.Minute
	finalResultTTL = time.Hour
)

func getCacheTTL(query fact.Query, e *cacheEntry) time.Duration {
	switch {
	case isFinalResult(e.result):
		return finalResultTTL
	case fact.IsRemote(query):
		return min(remoteTTL*time.Duration(1+e.unchangedCount), maxBackoffTTL)
	}
	return localTTL
}

// isFinalResult reports whether result is a forge result that is very unlikely to change.
func isFinalResult(result fact.Result) bool {
	switch value := result.Value.(type) {
	case fact.PullInfo:
		return value.State == fact.Merged
	case fact.Repo:
		return true
	}
	return false
}

// isImmutable reports whether result depends only on object ids. An unknown result can change after a fetch.
func isImmutable(query fact.Query, result fact.Result) bool {
	if !result.OK() {
		return false
	}
	switch q := query.(type) {
	case fact.Blob:
		return fact.IsObjectID(q.SHA)
	case fact.Blame:
		return true
	case fact.CodeDiff:
		return q.To != ""
	case fact.CodeSearch:
		return q.SHA != ""
	case fact.CodeRemoval:
		return true
	case fact.CommitSize:
		return fact.IsObjectID(q.SHA)
	case fact.Diff:
		return fact.IsObjectID(q.From) && fact.IsObjectID(q.To)
	case fact.Range:
		return (q.From == "" || fact.IsObjectID(q.From)) && fact.IsObjectID(q.To)
	case fact.ForgeCommit:
		commit, _ := result.Value.(fact.Commit)
		return commit.SHA != ""
	}
	return false
}

const (
	evictionInterval = 2 * time.Second
	// An unused entry stays cached for an undo or a reopened file. Its TTL is shorter above maxUnusedEntries.
	unusedEntryTTL   = 2 * time.Minute
	overCapacityTTL  = 5 * time.Second
	maxUnusedEntries = 500
)

// evictUnusedEntries deletes the entries that are not watched and were not read within their TTL.
func (w *watcher) evictUnusedEntries(now time.Time) {
	if now.Sub(w.lastEviction) < evictionInterval {
		return
	}
	w.lastEviction = now
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	ttl := unusedEntryTTL
	if len(s.entries)-len(w.keysByQuery) > maxUnusedEntries {
		ttl = overCapacityTTL
	}
	for query, e := range s.entries {
		if e.wasRead.Swap(false) || e.isWatched {
			e.lastUsed = now
		} else if now.Sub(e.lastUsed) > ttl {
			delete(s.entries, query)
		}
	}
}
