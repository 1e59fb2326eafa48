// Package forgetest is a stateful fake GitHub server on loopback, for tests in this process and in child processes.
//
// The server is the HTTP proxy for every host, responds only for Host and forwards nothing, so a program that uses Env cannot reach a
// real forge. If HANDOFF_TEST_SCHEMAS is a node_modules directory with @octokit/graphql-schema and @octokit/openapi, a request or
// response that violates those schemas fails the test.
package forgetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// Host is the server's host name in remote URLs and links.
	Host = "github.localhost"
	// Token is the only token that the server accepts.
	Token = "fake-token"
	// User is the login of the token's owner.
	User = "octocat"

	apiHost = "api." + Host
)

// Server is the fake GitHub server. Its methods are safe for concurrent use.
type Server struct {
	t          testing.TB
	proxyURL   string
	configDir  string
	hasSchemas bool
	restRouter *http.ServeMux

	mu             sync.Mutex
	token          string
	repos          []*Repo
	requests       []Request
	failureHandler http.HandlerFunc
}

// Request is an entry of the request log.
type Request struct {
	Method, Host, Path, Token, Body string
	// IsConditional is true if the request had an If-None-Match header.
	IsConditional bool
}

// New starts a server with no repositories, and stops it when t ends.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, configDir: t.TempDir(), hasSchemas: hasSchemas(t), token: Token}
	s.restRouter = s.newRESTRouter()
	httpServer := httptest.NewServer(http.HandlerFunc(s.serveHTTP))
	s.proxyURL = httpServer.URL
	t.Cleanup(func() {
		httpServer.CloseClientConnections()
		httpServer.Close()
	})
	return s
}

// LogOut omits the token from later calls to Env and Setenv.
func (s *Server) LogOut() { s.runLocked(func() { s.token = "" }) }

func (s *Server) runLocked(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

// Env returns variables to append to the environment of a child process. They override the user's credentials and proxies.
func (s *Server) Env() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return []string{
		"GH_HOST=" + Host, "GH_TOKEN=" + s.token, "GH_CONFIG_DIR=" + s.configDir,
		"GITHUB_TOKEN=", "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=",
		"GH_TELEMETRY=0", "GH_NO_UPDATE_NOTIFIER=1",
		"HTTP_PROXY=" + s.proxyURL, "HTTPS_PROXY=" + s.proxyURL, "NO_PROXY=",
		"http_proxy=" + s.proxyURL, "https_proxy=" + s.proxyURL, "no_proxy=",
	}
}

// Setenv puts Env in this process's environment until the test ends.
func (s *Server) Setenv(t testing.TB) {
	for _, entry := range s.Env() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// Requests returns the request log, oldest first. An HTTPS request is logged as CONNECT.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// SetFailureHandler routes every request to handler, such as DropConnection. A nil handler restores normal responses.
func (s *Server) SetFailureHandler(handler http.HandlerFunc) {
	s.runLocked(func() { s.failureHandler = handler })
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Method, r.Host, r.URL.RequestURI(), token, string(body), r.Header.Get("If-None-Match") != ""})
	failureHandler := s.failureHandler
	s.mu.Unlock()

	switch {
	case r.Host != apiHost || r.Method == http.MethodConnect:
		http.Error(w, "the fake forge forwards nothing", http.StatusBadGateway)
	case failureHandler != nil:
		failureHandler(w, r)
	case token != Token && (token != "" || r.URL.Path == "/graphql"):
		ServeUnauthorized(w, r)
	case r.URL.Path == "/graphql":
		s.serveGraphQL(w, body)
	default:
		s.restRouter.ServeHTTP(w, r)
	}
}

// BlockUntilCancelled blocks until the request is cancelled.
func BlockUntilCancelled(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// DropConnection closes the connection.
func DropConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// ServeCaptivePortal responds with status 200 and an HTML page.
func ServeCaptivePortal(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<html>Sign in to this network</html>")
}

// ServeUnavailable responds with status 503.
func ServeUnavailable(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusServiceUnavailable, jsonObject{"message": "Service unavailable"})
}

// ServeUnauthorized responds with status 401.
func ServeUnauthorized(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusUnauthorized, jsonObject{"message": "Bad credentials"})
}

// ServeRateLimited responds that the primary rate limit is exhausted: status 403 for REST, and 200 with an error for GraphQL.
func ServeRateLimited(w http.ResponseWriter, r *http.Request) {
	const message = "API rate limit exceeded"
	w.Header().Set("X-RateLimit-Remaining", "0")
	w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
	if r.URL.Path == "/graphql" {
		writeJSON(w, http.StatusOK, jsonObject{"errors": []jsonObject{{"type": "RATE_LIMITED", "message": message}}})
	} else {
		writeJSON(w, http.StatusForbidden, jsonObject{"message": message})
	}
}

// NewRetryAfterHandler returns a handler that reports a secondary rate limit, with Retry-After set to seconds.
func NewRetryAfterHandler(seconds int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", fmt.Sprint(seconds))
		writeJSON(w, http.StatusForbidden, jsonObject{"message": "You have exceeded a secondary rate limit"})
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The client may have disconnected.
}
