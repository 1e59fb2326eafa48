// Package system measures queries about processes, ports and tmux sessions,
// and runs the probes in the user's settings.
package system

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"

	"handoff/analysis/fact"
	"handoff/analysis/probe/recovery"
)

// maxConcurrency limits concurrent queries, and therefore subprocesses.
const maxConcurrency = 4

// Prober measures the queries of [fact.System]. It is safe for concurrent use.
type Prober struct {
	probes map[string][]string

	mu sync.Mutex
	// lastTmux is the result of the last `tmux list-panes`.
	lastTmux tmuxSnapshot
}

// In a container the boot time is an estimate, and start times would drift with it.
var enableBootTimeCache = sync.OnceFunc(func() { process.EnableBootTimeCache(true) })

// New returns a prober. probes maps a name to a command line, in which "{id}" is replaced by the id.
func New(probes map[string][]string) *Prober {
	enableBootTimeCache()
	return &Prober{probes: probes}
}

// batch shares the expensive listings between the queries of one call.
type batch struct {
	getPanes   func() ([]pane, error)
	getSockets func() ([]net.ConnectionStat, error)
}

// Measure returns a result for each query.
func (p *Prober) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	b := batch{
		getPanes:   sync.OnceValues(func() ([]pane, error) { return p.listPanes(ctx) }),
		getSockets: sync.OnceValues(func() ([]net.ConnectionStat, error) { return listSockets(ctx) }),
	}
	return recovery.MeasureEach(queries, 1, maxConcurrency, func(q fact.Query) (any, error) { return p.measureQuery(ctx, b, q) })
}

func (p *Prober) measureQuery(ctx context.Context, b batch, query fact.Query) (any, error) {
	switch q := query.(type) {
	case fact.Process:
		return b.getProcess(ctx, q.PID)
	case fact.Processes:
		return b.listJobs(ctx, q.Root)
	case fact.Isolation:
		return measureIsolation(q.Path), nil
	case fact.Port:
		return b.findListener(ctx, q.Number)
	case fact.TmuxSession:
		panes, err := b.getPanes()
		return findSession(panes, q.Name), err
	case fact.CustomProbe:
		return p.runCustomProbe(ctx, q)
	}
	return nil, fmt.Errorf("%T is not a system query", query)
}

// Outdated returns the queries whose results do not match the current state. It
// starts no subprocess, and is cheap enough to call every second.
func (p *Prober) Outdated(ctx context.Context, results fact.ResultMap) []fact.Query {
	getPorts := sync.OnceValue(getListeningPorts)
	getTmux := sync.OnceValue(func() tmuxSnapshot { return p.getCurrentTmuxSnapshot(ctx) })
	var outdated []fact.Query
	for query, result := range results {
		changed := false
		switch value := result.Value.(type) {
		case fact.ProcessInfo:
			changed = hasProcessChanged(ctx, value)
		case []fact.ProcessInfo:
			changed = slices.ContainsFunc(value, func(job fact.ProcessInfo) bool { return hasProcessChanged(ctx, job) })
		case fact.Listener:
			port, _ := query.(fact.Port)
			changed = getPorts() != nil && getPorts()[port.Number] != value.Listening || hasProcessChanged(ctx, value.Process)
		case fact.IsolationInfo:
			isolation, _ := query.(fact.Isolation)
			changed = measureIsolation(isolation.Path) != value
		case fact.TmuxSessionInfo:
			session, _ := query.(fact.TmuxSession)
			changed = !getTmux().isValid || findSession(getTmux().panes, session.Name) != value
		}
		if changed {
			outdated = append(outdated, query)
		}
	}
	return outdated
}
