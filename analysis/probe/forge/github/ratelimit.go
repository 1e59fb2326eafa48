package github

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// defaultBackoff is GitHub's recommended delay when a rate-limited response specifies none.
const defaultBackoff = time.Minute

// rateLimiter stores, for each key, the time until which requests are blocked.
type rateLimiter struct {
	mu           sync.Mutex
	blockedUntil map[rateLimitKey]time.Time
}

// rateLimitKey identifies a quota. GitHub has separate GraphQL and REST quotas for each token.
type rateLimitKey struct {
	token     string
	isGraphQL bool
}

func (l *rateLimiter) isBlocked(token string, isGraphQL bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.blockedUntil[rateLimitKey{token, isGraphQL}])
}

func (l *rateLimiter) blockRequests(duration time.Duration, keys ...rateLimitKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.blockedUntil == nil {
		l.blockedUntil = map[rateLimitKey]time.Time{}
	}
	for _, key := range keys {
		if deadline := time.Now().Add(duration); deadline.After(l.blockedUntil[key]) {
			l.blockedUntil[key] = deadline
		}
	}
}

// recordResponse applies the rate limit headers of resp, and reports whether the request was rejected by a rate limit.
func (l *rateLimiter) recordResponse(token string, isGraphQL bool, resp httpResponse) bool {
	isRejected := resp.status == http.StatusForbidden || resp.status == http.StatusTooManyRequests
	isExhausted := resp.header.Get("X-RateLimit-Remaining") == "0"
	if isExhausted {
		l.blockRequests(parseResetDelay(resp.header), rateLimitKey{token, isGraphQL})
	}
	isSecondaryLimit := resp.status == http.StatusTooManyRequests || isRejected && bytes.Contains(resp.body, []byte("rate limit"))
	hasRetryAfter := resp.header.Get("Retry-After") != ""
	if hasRetryAfter || isSecondaryLimit && !isExhausted {
		l.blockRequests(parseRetryAfter(resp.header), rateLimitKey{token, true}, rateLimitKey{token, false})
	}
	return isSecondaryLimit || isRejected && (isExhausted || hasRetryAfter)
}

func parseResetDelay(header http.Header) time.Duration {
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return defaultBackoff
	}
	// GitHub's rate limit window is one hour.
	return min(max(time.Unix(reset, 0).Sub(parseServerTime(header)), time.Second), time.Hour)
}

func parseRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if retryTime, err := http.ParseTime(value); err == nil {
		return retryTime.Sub(parseServerTime(header))
	}
	return defaultBackoff
}

// parseServerTime returns the Date header, which is unaffected by local clock skew, or else the current time.
func parseServerTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}
