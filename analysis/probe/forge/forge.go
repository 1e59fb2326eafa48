// Package forge measures queries about pull requests, checks and workflow runs. It validates each query, enforces the host allowlist,
// and delegates to one client per host.
package forge

import (
	"context"
	"maps"
	"slices"
	"sync"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/github"
	"handoff/analysis/probe/recovery"
)

// client queries one forge host. Measure receives validated, deduplicated queries, returns a result for each, and must be safe for
// concurrent use.
type client interface {
	Measure(context.Context, []fact.Query) fact.ResultMap
}

// Prober measures forge queries. It is safe for concurrent use.
type Prober struct {
	hosts []string

	mu      sync.Mutex
	clients map[string]client
}

// New returns a prober that allows hosts in addition to github.com and the hosts in gh's configuration. It does no I/O.
// hosts must come from the user's own settings, never from a repository's.
func New(hosts []string) *Prober {
	return &Prober{hosts: slices.Clone(hosts), clients: map[string]client{}}
}

// Measure returns a result for each of queries. Hosts are queried concurrently.
func (p *Prober) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	results := make(fact.ResultMap, len(queries))
	allowedHosts := allowlist(sync.OnceValue(func() []string { return github.ListKnownHosts(p.hosts) }))
	batches := map[string][]fact.Query{}
	for _, query := range queries {
		if _, isDuplicate := results[query]; isDuplicate {
			continue
		}
		if remote, ok := query.(fact.ResolveRemote); ok {
			results[query] = resolveRemote(ctx, remote.RemoteURL, allowedHosts)
			continue
		}
		host, err := validateQuery(query)
		if err == nil {
			host, err = allowedHosts.resolveHost(host)
		}
		if err != nil {
			results[query] = fact.NewUnknown(err.Error())
			continue
		}
		results[query] = fact.Result{}
		batches[host] = append(batches[host], query)
	}

	hostResults := make(chan fact.ResultMap)
	for host, batch := range batches {
		hostClient := p.getClient(host)
		go func() { hostResults <- recovery.MeasureBatch(ctx, batch, hostClient.Measure) }()
	}
	for range batches {
		maps.Copy(results, <-hostResults)
	}
	return results
}

func (p *Prober) getClient(host string) client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients[host] == nil {
		p.clients[host] = github.New(host, p.hosts)
	}
	return p.clients[host]
}
