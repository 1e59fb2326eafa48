package parallel

import (
	"errors"
	"io"
	"slices"
	"testing"
)

func TestForEachProcessesEveryIndexOnce(t *testing.T) {
	for _, count := range []int{0, 1, 7, 8, 1000} {
		callCounts := make([]int, count)
		ForEach(count, 7, func(i int) { callCounts[i]++ })
		if slices.ContainsFunc(callCounts, func(callCount int) bool { return callCount != 1 }) {
			t.Errorf("count %d: calls per index are %v, expected 1 each", count, callCounts)
		}
	}
}

func TestForEachPropagatesWorkerPanic(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "injected" {
			t.Errorf("got %v", cause)
		}
	}()
	ForEach(1000, 1, func(int) { panic("injected") })
}

func TestRunWaitsForAllTasksAndReturnsFirstError(t *testing.T) {
	signal := make(chan error)
	err := Run(func() error { return nil }, func() error { return <-signal }, func() error {
		signal <- io.EOF
		return io.ErrClosedPipe
	})
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v, expected %v", err, io.EOF)
	}
}
