package workspace

import (
	"errors"
	"path/filepath"
	"testing"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
)

func TestSubscriptionPublishesUnknownFactsAfterPanic(t *testing.T) {
	w := New(Options{Offline: true})
	defer w.Close()
	views, hasPanicked := make(chan View, 8), false
	subscription := w.Subscribe(func(analysis.Input) {}, func(view View) {
		if !hasPanicked {
			hasPanicked = true
			panic("injected")
		}
		views <- view
	})
	subscription.SetDocument(File{Path: filepath.Join(t.TempDir(), "HANDOFF.md"), Doc: &document.Document{}})
	view := <-views
	if _, ok := errors.AsType[*PanicError](view.Err); !ok || view.Input.Facts.Lookup(fact.GitVersion{}).State != fact.Unknown {
		t.Errorf("got %+v, expected a PanicError and unknown facts", view)
	}
	subscription.Refresh()
	if view := <-views; view.Err != nil {
		t.Errorf("the next view has the error %v", view.Err)
	}
}
