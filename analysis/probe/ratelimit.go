package probe

import (
	"time"

	"handoff/analysis/fact"
)

// anonymousQueryInterval is the time that each watched query adds to its host's refresh interval. GitHub allows
// 60 unauthenticated requests an hour, a query can take two, and the user's own commands need the remainder.
const anonymousQueryInterval = 3 * time.Minute

func getHost(query fact.Query) string { return fact.GetField[fact.Repo](query, "Repo").Host }

// applyRateLimit returns the expired queries that their host's rate limit permits at now, and the Login queries
// that are needed to determine the limit. The caller must hold Store.mu.
func (w *watcher) applyRateLimit(expired []fact.Query, now time.Time) (stale []fact.Query) {
	if len(expired) == 0 {
		return nil
	}
	s := w.store
	refreshIntervals := map[string]time.Duration{}
	for query := range w.keysByQuery {
		if e := s.entries[query]; e != nil && !isFinalResult(e.result) && !isImmutable(query, e.result) {
			refreshIntervals[getHost(query)] += anonymousQueryInterval
		}
	}
	for _, query := range expired {
		login := fact.Login{Host: getHost(query)}
		if login.Host == "" {
			stale = append(stale, query)
			continue
		}
		loginEntry := s.entries[login]
		if loginEntry == nil || now.Sub(loginEntry.result.MeasuredAt) > maxBackoffTTL {
			if s.inFlight[login] == nil {
				stale = append(stale, login)
			}
			continue
		}
		loginEntry.lastUsed = now
		access, _ := loginEntry.result.Value.(fact.LoginStatus)
		if access.LoggedIn || now.Sub(s.entries[query].result.MeasuredAt) >= refreshIntervals[login.Host] {
			stale = append(stale, query)
		}
	}
	return stale
}
