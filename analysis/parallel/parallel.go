// Package parallel runs independent tasks on a limited number of goroutines.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// ForEach calls process for every index in [0, count), and returns when all calls have returned.
// A worker takes batchSize indices at a time, so a count of at most batchSize starts no goroutine.
// A panic in process is propagated to the caller after all workers have stopped.
func ForEach(count, batchSize int, process func(int)) {
	ForEachWithLimit(count, batchSize, runtime.GOMAXPROCS(0), process)
}

// Run calls all tasks concurrently, and returns the error of the first one in the list that fails.
func Run(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	ForEachWithLimit(len(tasks), 1, len(tasks), func(i int) { errs[i] = tasks[i]() })
	return cmp.Or(errs...)
}

// ForEachWithLimit is ForEach with at most maxWorkers workers instead of GOMAXPROCS.
func ForEachWithLimit(count, batchSize, maxWorkers int, process func(int)) {
	var nextIndex atomic.Int64
	var panicValue atomic.Pointer[any]
	runWorker := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicValue.Store(&cause)
			}
		}()
		for start := 0; start < count; {
			start = int(nextIndex.Add(int64(batchSize))) - batchSize
			for i := start; i < min(start+batchSize, count); i++ {
				process(i)
			}
		}
	}
	var workers sync.WaitGroup
	for range min((count-1)/batchSize, maxWorkers-1) {
		workers.Go(runWorker)
	}
	runWorker()
	workers.Wait()
	if cause := panicValue.Load(); cause != nil {
		panic(*cause)
	}
}
