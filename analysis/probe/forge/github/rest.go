package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"handoff/analysis/fact"
)

func (s *session) queryREST(ctx context.Context, query fact.Query) (any, error) {
	switch q := query.(type) {
	case fact.Login:
		return fact.LoginStatus{Description: s.formatReason(errors.New("not logged in, so public repositories only; {login}"))}, nil
	case fact.Pull:
		return s.getPull(ctx, q)
	case fact.OpenPulls:
		return s.listPulls(ctx, q.Repo, "state=open&sort=updated")
	case fact.BranchPulls:
		return s.getBranchPulls(ctx, q)
	case fact.PullChecks:
		return s.getPullChecks(ctx, q)
	case fact.CommitChecks:
		return s.getCommitChecks(ctx, q.Repo, q.SHA)
	case fact.PullComments:
		return s.getComments(ctx, q)
	case fact.ForgeCommit:
		return s.getCommit(ctx, q)
	case fact.ForgeBranch:
		return s.getBranch(ctx, q)
	case fact.WorkflowRun:
		return s.getRun(ctx, q)
	}
	return nil, errors.ErrUnsupported
}

// getResource decodes the resource at path, relative to repo, into value. It returns errNotFound only if repo itself is readable.
func (s *session) getResource(ctx context.Context, repo fact.Repo, path string, value any) error {
	_, err := s.getURL(ctx, repo, s.formatRepoURL(repo)+path, value)
	return err
}

// getPages fetches up to maxPages pages of the list at path. getItems returns the items of one page.
func getPages[Page, Item any](ctx context.Context, s *session, repo fact.Repo, path string, getItems func(Page) []Item) ([]Item, error) {
	var all []Item
	requestURL := s.formatRepoURL(repo) + path
	for range maxPages {
		var page Page
		header, err := s.getURL(ctx, repo, requestURL, &page)
		if err != nil {
			return nil, err
		}
		items := getItems(page)
		if items == nil {
			return nil, errInvalidResponse
		}
		all = append(all, items...)
		if len(items) >= pageSize {
			// A next page can be added without changing the ETag of a full page.
			s.cache.evict(requestURL)
		}
		if requestURL, err = parseNextPageURL(requestURL, header); requestURL == "" {
			return all, err
		}
	}
	return nil, errTooManyResults
}

func parseNextPageURL(currentURL string, header http.Header) (string, error) {
	for link := range strings.SplitSeq(header.Get("Link"), "<") {
		target, parameters, _ := strings.Cut(link, ">")
		if !strings.Contains(parameters, `rel="next"`) {
			continue
		}
		base, err := url.Parse(currentURL)
		if err != nil {
			return "", errInvalidResponse
		}
		next, err := base.Parse(target)
		if err != nil || !isSameOrigin(next, base) {
			return "", errCrossOrigin
		}
		return next.String(), nil
	}
	return "", nil
}

func (s *session) formatRepoURL(repo fact.Repo) string { return s.restURL + "repos/" + repo.String() }

func (s *session) getURL(ctx context.Context, repo fact.Repo, requestURL string, value any) (http.Header, error) {
	if s.responses[s.formatRepoURL(repo)].status == http.StatusNotFound {
		return nil, newNoAccessError(repo)
	}
	resp, err := s.fetchConditional(ctx, requestURL)
	if err != nil {
		return nil, err
	}
	switch resp.status {
	case http.StatusOK:
		if json.Unmarshal(resp.body, value) == nil {
			return resp.header, nil
		}
	// 410 means a deleted issue, 409 an empty repository, and 422 an unknown commit.
	case http.StatusNotFound, http.StatusGone, http.StatusConflict, http.StatusUnprocessableEntity:
		if requestURL == s.formatRepoURL(repo) {
			return nil, newNoAccessError(repo)
		}
		_, err := s.getOwner(ctx, repo)
		return nil, cmp.Or(err, errNotFound)
	}
	return nil, errInvalidResponse
}

// getOwner returns the current login of the owner of repo. Success implies that repo is readable.
func (s *session) getOwner(ctx context.Context, repo fact.Repo) (string, error) {
	var decoded struct{ Owner actor }
	err := s.getResource(ctx, repo, "", &decoded)
	if err == nil && decoded.Owner.Login == "" {
		err = errInvalidResponse
	}
	return decoded.Owner.Login, err
}

// fetchConditional sends a conditional GET for requestURL, at most once per session.
func (s *session) fetchConditional(ctx context.Context, requestURL string) (httpResponse, error) {
	if resp, found := s.responses[requestURL]; found {
		return resp, nil
	}
	cached := s.cache.get(requestURL)
	resp, err := s.sendRequest(ctx, http.MethodGet, requestURL, nil, cached.header.Get("ETag"))
	if err != nil {
		return httpResponse{}, err
	}
	switch resp.status {
	case http.StatusNotModified:
		resp = cached
	case http.StatusOK:
		s.cache.put(requestURL, resp)
	}
	s.responses[requestURL] = resp
	return resp, nil
}

const maxCacheBytes = 2 << 20

// responseCache stores REST responses by URL for conditional requests. An entry is used only after a 304 response.
type responseCache struct {
	mu        sync.Mutex
	responses map[string]httpResponse
	byteCount int
}

func (c *responseCache) get(requestURL string) httpResponse {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.responses[requestURL]
}

func (c *responseCache) put(requestURL string, resp httpResponse) {
	if resp.header.Get("ETag") == "" || len(resp.body) > maxCacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byteCount += len(resp.body) - len(c.responses[requestURL].body)
	if c.responses == nil || c.byteCount > maxCacheBytes {
		c.responses, c.byteCount = map[string]httpResponse{}, len(resp.body)
	}
	c.responses[requestURL] = resp
}

func (c *responseCache) evict(requestURL string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byteCount -= len(c.responses[requestURL].body)
	delete(c.responses, requestURL)
}
