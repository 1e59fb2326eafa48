package repo

import (
	"time"

	"handoff/analysis/fact"
)

// Lookup implements fact.Source, and records the measurement time of each known fact for TrackAge.
func (r *Context) Lookup(query fact.Query) fact.Result {
	result := r.Facts.Lookup(query)
	if result.OK() {
		r.recordFactTime(result.MeasuredAt)
	}
	return result
}

// Prefetch requests a fact that the next round may need, where measuring it now costs less than another round.
func (r *Context) Prefetch(query fact.Query) { r.Facts.Lookup(query) }

// TrackAge calls compute, and returns its result with the measurement time of the oldest fact that it read.
func TrackAge[T any](r *Context, compute func() T) (result T, oldest time.Time) {
	outer := r.oldestFactTime
	r.oldestFactTime = time.Time{}
	result = compute()
	oldest = r.oldestFactTime
	r.recordFactTime(outer)
	return result, oldest
}

func (r *Context) recordFactTime(measuredAt time.Time) {
	if !measuredAt.IsZero() && (r.oldestFactTime.IsZero() || measuredAt.Before(r.oldestFactTime)) {
		r.oldestFactTime = measuredAt
	}
}

// memo caches a value that many claims derive from the same facts.
type memo[T any] struct {
	value          T
	oldestFactTime time.Time
	isSet          bool
}

// get returns the cached value, and records the age of the facts behind it as if they had been read again.
func (m *memo[T]) get(r *Context, compute func() T) T {
	if !m.isSet {
		m.value, m.oldestFactTime = TrackAge(r, compute)
		m.isSet = true
	}
	r.recordFactTime(m.oldestFactTime)
	return m.value
}
