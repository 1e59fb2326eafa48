package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	// requestTimeout slightly exceeds GitHub's 10-second server-side timeout.
	requestTimeout = 12 * time.Second
	maxBodyBytes   = 8 << 20
	maxRedirects   = 5
)

type httpResponse struct {
	status int
	header http.Header
	body   []byte
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			// http.ProxyFromEnvironment caches the environment on its first call.
			Proxy:                  func(r *http.Request) (*url.URL, error) { return httpproxy.FromEnvironment().ProxyFunc()(r.URL) },
			IdleConnTimeout:        90 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if !isSameOrigin(next.URL, via[0].URL) || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

func isSameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// sendRequest sends one HTTP request. The caller handles resource-specific statuses, such as 404.
func (s *session) sendRequest(ctx context.Context, method, requestURL string, body []byte, etag string) (httpResponse, error) {
	isGraphQL := requestURL == s.graphQLURL
	if s.hostErr != nil {
		return httpResponse{}, s.hostErr
	}
	if s.rateLimiter.isBlocked(s.token, isGraphQL) {
		return httpResponse{}, s.getRateLimitError()
	}
	request, err := http.NewRequestWithContext(ctx, method, requestURL, bytes.NewReader(body))
	if err != nil {
		return httpResponse{}, errUnreachable
	}
	request.Header.Set("User-Agent", "handoff")
	request.Header.Set("Accept", "application/vnd.github+json")
	if isGraphQL {
		request.Header.Set("Content-Type", "application/json")
	} else {
		request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}

	resp, err := s.roundTrip(request)
	if err != nil {
		// Otherwise an HTTP/2 connection broken by a system suspend would be reused.
		s.httpClient.CloseIdleConnections()
		s.hostErr = errUnreachable
		if os.IsTimeout(err) || ctx.Err() != nil {
			s.hostErr = errTimeout
		}
		return httpResponse{}, s.hostErr
	}
	return resp, s.checkResponse(resp, isGraphQL)
}

func (s *session) roundTrip(request *http.Request) (httpResponse, error) {
	response, err := s.httpClient.Do(request)
	if err != nil {
		return httpResponse{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	return httpResponse{response.StatusCode, response.Header, body}, err
}

func (s *session) checkResponse(resp httpResponse, isGraphQL bool) error {
	switch {
	case s.rateLimiter.recordResponse(s.token, isGraphQL, resp):
		return s.getRateLimitError()
	case len(resp.body) > maxBodyBytes:
		return errTooManyResults
	case resp.status == http.StatusUnauthorized && s.token != "":
		s.keyring.clearToken()
		s.hostErr = errTokenRejected
		return s.hostErr
	case resp.status == http.StatusUnauthorized, resp.status == http.StatusForbidden && s.token == "":
		return errLoginRequired
	case resp.status == http.StatusForbidden, resp.status == http.StatusUnavailableForLegalReasons:
		return errForbidden
	case resp.status >= http.StatusInternalServerError:
		return errServer
	case resp.status/100 == 3 && resp.status != http.StatusNotModified:
		return errCrossOrigin
	}
	return nil
}

func (s *session) getRateLimitError() error {
	if s.token == "" {
		return errAnonymousRateLimited
	}
	return errRateLimited
}
