package recovery

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"handoff/analysis/fact"
)

func TestCallReturnsResults(t *testing.T) {
	if value, err := Call(func() (int, error) { return 7, io.EOF }); value != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("Call returned %d, %v", value, err)
	}
}

func TestCallReturnsRedactedPanicWithStack(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3xK9mQ2", 4)
	_, err := Call(func() (int, error) { panic("invalid token " + token) })
	panicErr, ok := errors.AsType[*PanicError](err)
	if !ok || !strings.HasPrefix(err.Error(), "internal error: invalid token") || strings.Contains(err.Error(), token) {
		t.Fatalf("Call returned %v", err)
	}
	if !strings.Contains(panicErr.Stack, t.Name()) {
		t.Errorf("the stack omits the panicking function:\n%s", panicErr.Stack)
	}
}

func TestMeasureBatchReturnsUnknownAfterPanic(t *testing.T) {
	queries := []fact.Query{fact.Stat{Path: "a"}, fact.Stat{Path: "b"}}
	results := MeasureBatch(t.Context(), queries, func(context.Context, []fact.Query) fact.ResultMap { panic("injected") })
	for _, query := range queries {
		if result := results[query]; result.State != fact.Unknown || result.Reason != "internal error: injected" {
			t.Errorf("%+v: got %+v", query, result)
		}
	}
}
