package compose_test

import (
	"slices"
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/workspace"
)

const (
	declaredHeader = "<!-- handoff: freeform -->\n# Handoff\n\n"
	cursorMarker   = "‸"
)

// fixture is a git repository whose remote is on a fake forge.
type fixture struct {
	*gittest.Repo
	t      *testing.T
	remote *forgetest.Repo
	w      *workspace.Workspace
}

func newFixture(t *testing.T) *fixture {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	forge := forgetest.New(t)
	forge.Setenv(t)
	f := &fixture{Repo: gittest.New(t), t: t, remote: forge.EnsureRepo("acme", "api"), w: workspace.New(workspace.Options{})}
	t.Cleanup(f.w.Close)
	f.RunGit("remote", "add", "origin", f.remote.RemoteURL())
	f.WriteFile("src/upload.go", "package upload\n")
	f.RunGit("update-ref", "refs/remotes/origin/main", f.Commit("Add the uploader"))
	return f
}

func evaluate[T any](f *fixture, text string, feature workspace.Feature[T]) T {
	f.t.Helper()
	result, err := workspace.Evaluate(f.t.Context(), f.w, workspace.Parse(f.Path("HANDOFF.md"), text), workspace.Policy{}, feature)
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

func extractCursor(text string) (string, int) {
	return strings.Replace(text, cursorMarker, "", 1), strings.Index(text, cursorMarker)
}

// applyAction applies the first action at cursorMarker whose title contains titlePart. It returns the new text, or "" if there is none.
func (f *fixture) applyAction(text, titlePart string) string {
	f.t.Helper()
	text, offset := extractCursor(text)
	return evaluate(f, text, workspace.NewFeature(func(h *analysis.Handoff) (string, error) {
		actions := h.Actions(document.EmptySpan(offset))
		index := slices.IndexFunc(actions, func(action analysis.Action) bool { return strings.Contains(action.Title, titlePart) })
		if index < 0 {
			return "", nil
		}
		change, err := actions[index].Change()
		if err != nil {
			return "", err
		}
		return change[0].Apply(), nil
	}))
}

// expectClaimsHold fails the test if text has a finding or a claim that does not hold. It returns the claims.
func (f *fixture) expectClaimsHold(text string) []claim.Verified {
	f.t.Helper()
	report := evaluate(f, text, workspace.Check)
	for _, finding := range report.Findings {
		f.t.Errorf("%s: %s\n%s", finding.Rule, finding.Message, text)
	}
	for _, c := range report.Claims {
		if !c.Result.IsConfirmed() && c.State != claim.NotAsserted {
			f.t.Errorf("%s %q is %s: %s\n%s", c.Kind, c.Text, c.Result, c.Detail, text)
		}
	}
	return report.Claims
}
