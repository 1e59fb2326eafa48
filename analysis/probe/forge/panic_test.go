package forge

import (
	"context"
	"testing"

	"handoff/analysis/fact"
)

type clientFunc func([]fact.Query) fact.ResultMap

func (f clientFunc) Measure(_ context.Context, queries []fact.Query) fact.ResultMap {
	return f(queries)
}

func TestClientPanicMakesOnlyItsHostUnknown(t *testing.T) {
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	failing, working := fact.Login{Host: "a.example.com"}, fact.Login{Host: "b.example.com"}
	prober := New([]string{failing.Host, working.Host})
	prober.clients[failing.Host] = clientFunc(func([]fact.Query) fact.ResultMap { panic("injected") })
	prober.clients[working.Host] = clientFunc(func([]fact.Query) fact.ResultMap {
		return fact.ResultMap{working: fact.NewKnown(fact.LoginStatus{})}
	})
	results := prober.Measure(t.Context(), []fact.Query{failing, working})
	if result := results[failing]; result.State != fact.Unknown || result.Reason != "internal error: injected" || !results[working].OK() {
		t.Errorf("got %+v", results)
	}
}
