package workspace

import (
	"reflect"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe"
	"handoff/analysis/settings"
)

const settingsPollInterval = 700 * time.Millisecond

// User returns the settings that only the user's file can set.
func (w *Workspace) User() *settings.User { return w.settings.User() }

// SetEditorSettings replaces the editor's settings, which are a JSON object.
func (w *Workspace) SetEditorSettings(json []byte) {
	if w.settings.SetEditor(json) {
		w.invalidateViews()
	}
}

// pollSettings runs from the first Subscribe until Close.
func (w *Workspace) pollSettings() {
	for ticks := time.Tick(settingsPollInterval); ; {
		select {
		case <-w.ctx.Done():
			return
		case <-ticks:
			if w.settings.Reload() {
				w.invalidateViews()
			}
		}
	}
}

func (w *Workspace) invalidateViews() { w.forEachSubscription((*Subscription).Refresh) }

func (w *Workspace) forEachSubscription(visit func(*Subscription)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for subscription := range w.subscriptions {
		visit(subscription)
	}
}

// currentStore replaces the store when the hosts or probes change, because its cached results depend on them.
func (w *Workspace) currentStore() *probe.Store {
	user := w.User()
	options := probe.Options{Hosts: user.Hosts, Probes: user.Probes}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.store != nil && (w.ctx.Err() != nil || reflect.DeepEqual(options, w.storeOptions)) {
		return w.store
	}
	if w.store != nil {
		go w.store.Close()
	}
	w.store, w.storeOptions, w.isSubscribed = probe.New(options), options, false
	return w.store
}

// subscribeToStore is deferred until the first View, because a store with a subscriber measures extra facts for watching.
func (w *Workspace) subscribeToStore() {
	store := w.currentStore()
	w.mu.Lock()
	defer w.mu.Unlock()
	if store == w.store && !w.isSubscribed {
		w.isSubscribed = true
		store.Subscribe(func([]fact.Query) { w.forEachSubscription((*Subscription).notify) })
	}
}
