package forge_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
)

func newStaticHandler(body string, header ...string) http.HandlerFunc {
	return func(writer http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			writer.Header().Set(header[i], header[i+1])
		}
		_, _ = io.WriteString(writer, body)
	}
}

// expectCommonReason measures every query type, and expects unknown results with one identical Reason that contains reason.
func (f fixture) expectCommonReason(ctx context.Context, reason string) {
	f.Helper()
	reasons := map[string]bool{}
	for query, result := range f.Measure(ctx, listAllQueries(f.repoID, forgetest.DeriveSHA("a"))) {
		reasons[result.Reason] = true
		if result.State != fact.Unknown || !strings.Contains(result.Reason, reason) {
			f.Errorf("%T: got %+v, expected unknown with %q", query, result, reason)
		}
	}
	if len(reasons) != 1 {
		f.Errorf("expected one distinct reason, got: %v", reasons)
	}
}

func TestFailuresAreUnknown(t *testing.T) {
	for name, test := range map[string]struct {
		failure http.HandlerFunc
		reason  string
	}{
		"dropped":      {forgetest.DropConnection, "could not reach github.localhost"},
		"outage":       {forgetest.ServeUnavailable, "server error"},
		"bad token":    {forgetest.ServeUnauthorized, "github.localhost"},
		"html":         {forgetest.ServeCaptivePortal, "invalid response"},
		"null":         {newStaticHandler("null"), "invalid response"},
		"empty object": {newStaticHandler("{}"), "invalid response"},
		"empty data":   {newStaticHandler(`{"data": {"r0": null}}`), "invalid response"},
		"oversized":    {newStaticHandler(strings.Repeat(" ", 9<<20)), "size or page limit"},
		"redirect":     {http.RedirectHandler("http://elsewhere.example.com/", http.StatusTemporaryRedirect).ServeHTTP, "another host"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithAndWithoutToken(t, func(f fixture) {
				f.server.SetFailureHandler(test.failure)
				f.expectCommonReason(f.Context(), test.reason)
				f.expectOnlyFakeHostRequests()
				f.server.SetFailureHandler(nil)
				f.expectValue(fact.ForgeBranch{Repo: f.repoID, Branch: "main"}, "")
			})
		})
	}
}

func (f fixture) expectOnlyFakeHostRequests() {
	f.Helper()
	for _, request := range f.server.Requests() {
		if request.Host != "api."+forgetest.Host {
			f.Errorf("request to an unexpected host: %+v", request)
		}
	}
}

func TestUnresponsiveServerTimesOut(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		f.server.SetFailureHandler(func(writer http.ResponseWriter, request *http.Request) {
			cancel()
			forgetest.BlockUntilCancelled(writer, request)
		})
		f.expectCommonReason(ctx, "timed out")
		f.expectRequestCount(1)
	})
}

func TestCrossOriginPaginationLink(t *testing.T) {
	f := newFixture(t, true)
	run := `{"id": 1, "status": "queued", "head_sha": "` + forgetest.DeriveSHA("a") + `", "jobs": []}`
	f.server.SetFailureHandler(newStaticHandler(run, "Link", `<http://elsewhere.example.com/2>; rel="next"`))
	f.expectUnknown(fact.WorkflowRun{Repo: f.repoID, ID: 1}, "another host")
	f.server.SetFailureHandler(newStaticHandler(run, "Link", `<?page=2>; rel="next"`))
	f.expectUnknown(fact.WorkflowRun{Repo: f.repoID, ID: 1}, "size or page limit")
	f.expectOnlyFakeHostRequests()
}

func TestInaccessibleRepositoryIsUnknown(t *testing.T) {
	runWithAndWithoutToken(t, func(f fixture) {
		f.repo.SetAccess(forgetest.Hidden)
		f.expectCommonReason(f.Context(), "acme/widgets is private or does not exist")
		f.repo.SetAccess(forgetest.Private)
		if f.loggedIn {
			f.expectValue(fact.Pull{Repo: f.repoID, Number: 1}, fact.PullInfo{Number: 1})
		} else {
			f.expectCommonReason(f.Context(), "gh auth login")
		}
	})
}

func TestPartialErrors(t *testing.T) {
	f := newFixture(t, true)
	forbiddenRepo := f.server.EnsureRepo("acme", "locked")
	forbiddenRepo.SetAccess(forgetest.Forbidden)
	info := f.repo.SetPull(fact.PullInfo{Number: 1})
	forbiddenQuery, allowedQuery := fact.Pull{Repo: forbiddenRepo.Repo, Number: 1}, fact.Pull{Repo: f.repoID, Number: 1}
	results := f.Measure(t.Context(), []fact.Query{forbiddenQuery, allowedQuery})
	if !strings.Contains(results[forbiddenQuery].Reason, "refused access") || results[allowedQuery].Value != info {
		t.Errorf("got %+v", results)
	}

	checks := fact.CommitChecks{Repo: f.repoID, SHA: info.HeadSHA}
	injectErrorAt := func(rollup, path string) {
		f.server.SetFailureHandler(newStaticHandler(`{"data": {"r0": {"q0": {"oid": "` + info.HeadSHA + `",
			"statusCheckRollup": ` + rollup + `}}},
			"errors": [{"type": "FORBIDDEN", "path": ["r0", "q0", "statusCheckRollup"` + path + `]}]}`))
	}
	injectErrorAt("null", "")
	f.expectUnknown(checks, "refused access")
	injectErrorAt(`{"contexts": {"nodes": [{"name": "test", "status": "COMPLETED", "conclusion": "SUCCESS",
		"checkSuite": {"workflowRun": null}}]}}`,
		`, "contexts", "nodes", 0, "checkSuite", "workflowRun"`)
	f.expectValue(checks, fact.CheckSummary{Outcome: fact.Passing, Total: 1})

	f.server.SetFailureHandler(newStaticHandler(`{"data": {"r0": null}, "errors": [{"type": "FORBIDDEN", "path": ["r0", "q1"]}]}`))
	actual := f.Measure(t.Context(), []fact.Query{allowedQuery, fact.OpenPulls{Repo: f.repoID}})[allowedQuery]
	if !strings.Contains(actual.Reason, "refused access") {
		t.Errorf("got %+v", actual)
	}

	f.server.SetFailureHandler(newStaticHandler(`{"data": {"r0": {"q0": null}}}`))
	f.expectUnknown(allowedQuery, "invalid response")
}

func TestRateLimitsStopRequests(t *testing.T) {
	for _, failure := range []http.HandlerFunc{forgetest.ServeRateLimited, forgetest.NewRetryAfterHandler(3600)} {
		runWithAndWithoutToken(t, func(f fixture) {
			f.server.SetFailureHandler(failure)
			f.expectCommonReason(f.Context(), "rate limit")
			requestCount := len(f.server.Requests())
			f.server.SetFailureHandler(nil)
			f.expectCommonReason(f.Context(), "rate limit")
			f.expectRequestCount(requestCount)

			if !f.loggedIn {
				f.Setenv("GH_TOKEN", forgetest.Token)
				f.expectValue(fact.Login{Host: forgetest.Host}, fact.LoginStatus{LoggedIn: true, Description: "logged in as octocat"})
			}
		})
	}
}

func TestRequestsResumeAfterRetryAfter(t *testing.T) {
	f := newFixture(t, true)
	login := fact.Login{Host: forgetest.Host}
	f.server.SetFailureHandler(forgetest.NewRetryAfterHandler(1))
	f.expectUnknown(login, "rate limit")
	f.server.SetFailureHandler(nil)
	for deadline := time.Now().Add(30 * time.Second); !f.measureQuery(login).OK(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("requests did not resume within 30s")
		}
	}
	f.expectRequestCount(2)
}
