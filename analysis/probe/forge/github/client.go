// Package github queries one GitHub or GitHub Enterprise host. It uses GraphQL with a token, and REST without one and for workflow runs.
//
// It reads credentials with go-gh but sends requests with net/http: go-gh's api package requires a token, and its GraphQL client hides
// the rate limit headers of a successful response.
package github

import (
	"context"
	"net/http"
	"slices"
	"time"

	"handoff/analysis/fact"
)

const (
	measureTimeout = 45 * time.Second
	// maxBatchSize keeps a GraphQL request below GitHub's node and execution time limits.
	maxBatchSize = 250
	maxPages     = 10
	// pageSize is GitHub's maximum page size, which paginated requests use.
	pageSize = 100
	// maxListLength limits the number of pull requests or comments in a result.
	maxListLength = 30
)

// Client holds the state shared between Measure calls: connections, rate limits and cached responses.
type Client struct {
	host            string
	configuredHosts []string
	httpClient      *http.Client
	keyring         keyringCache
	rateLimiter     rateLimiter
	cache           responseCache
}

// New returns a client for host, which must be normalized and allowlisted. configuredHosts comes from the user's settings.
func New(host string, configuredHosts []string) *Client {
	return &Client{host: host, configuredHosts: configuredHosts, httpClient: newHTTPClient()}
}

// Measure returns a result for each of queries, which the caller must have validated.
func (c *Client) Measure(ctx context.Context, queries []fact.Query) fact.ResultMap {
	ctx, cancel := context.WithTimeout(ctx, measureTimeout)
	defer cancel()
	s := &session{Client: c, credentials: c.findCredentials(ctx), results: fact.ResultMap{}, responses: map[string]httpResponse{}}
	s.restURL, s.graphQLURL = resolveEndpoints(c.host)

	var selections []*fieldSelection
	var restQueries []fact.Query
	for _, query := range queries {
		if selection := s.buildSelection(query); selection != nil {
			selections = append(selections, selection)
		} else {
			restQueries = append(restQueries, query)
		}
	}
	for batch := range slices.Chunk(selections, maxBatchSize) {
		for len(batch) > 0 {
			batch = s.executeBatch(ctx, batch)
		}
	}
	// GitHub requires REST clients to send requests serially.
	for _, query := range restQueries {
		value, err := s.queryREST(ctx, query)
		s.storeResult(query, value, err)
	}
	return s.results
}

// session holds the state of one Measure call.
type session struct {
	*Client
	credentials
	restURL, graphQLURL string
	results             fact.ResultMap
	// responses deduplicates REST requests by URL.
	responses map[string]httpResponse
	// hostErr is set by a host-wide failure. Later requests return it without being sent.
	hostErr error
}

func (s *session) storeResult(query fact.Query, value any, err error) {
	s.results[query] = fact.NewKnown(value)
	if err != nil {
		s.results[query] = fact.NewUnknown(s.formatReason(err))
	}
}
