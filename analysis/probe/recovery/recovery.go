// Package recovery converts panics to errors and unknown facts, so that a bug on one goroutine does not terminate the process.
package recovery

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"handoff/analysis/fact"
	"handoff/analysis/parallel"
	"handoff/analysis/redact"
)

// PanicError is a recovered panic.
type PanicError struct {
	// Cause is the redacted panic value.
	Cause, Stack string
}

func (e *PanicError) Error() string { return "internal error: " + e.Cause }

// Recover stores a panic in err as a *PanicError. It must be deferred directly.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = &PanicError{redact.Text(fmt.Sprint(cause)), string(debug.Stack())}
	}
}

// Call returns the results of function, or a *PanicError if it panics.
func Call[T any](function func() (T, error)) (value T, err error) {
	defer Recover(&err)
	return function()
}

// Run calls function, and returns a *PanicError if it panics.
func Run(function func()) (err error) {
	defer Recover(&err)
	function()
	return nil
}

// MeasureBatch returns the results of measure. If measure panics, the result of every query is unknown.
func MeasureBatch(ctx context.Context, queries []fact.Query, measure func(context.Context, []fact.Query) fact.ResultMap) fact.ResultMap {
	results, err := Call(func() (fact.ResultMap, error) { return measure(ctx, queries), nil })
	if err != nil {
		return MeasureEach(queries, 1, 1, func(fact.Query) (any, error) { return nil, err })
	}
	return results
}

// MeasureEach calls measure for each of queries, as parallel.ForEachWithLimit does. An error or a panic makes that result unknown.
func MeasureEach(queries []fact.Query, batchSize, maxWorkers int, measure func(fact.Query) (any, error)) fact.ResultMap {
	results := make(fact.ResultMap, len(queries))
	var mu sync.Mutex
	parallel.ForEachWithLimit(len(queries), batchSize, maxWorkers, func(i int) {
		value, err := Call(func() (any, error) { return measure(queries[i]) })
		result := fact.NewKnown(value)
		if err != nil {
			result = fact.NewUnknown(redact.Text(err.Error()))
		}
		mu.Lock()
		defer mu.Unlock()
		results[queries[i]] = result
	})
	return results
}
