package compose_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/compose"
	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/workspace"
)

// generateSpecialText joins random fragments of markup, shell syntax and state keywords.
func generateSpecialText(random *rand.Rand, separator string, extraFragments ...string) string {
	fragments := append([]string{
		"`", "``", "$x", "|", "-->", "<!--", "é", "完了", "“", `"`, "'", "(", "#9", "9a7c3e1", "merged", "gone", "clean", "fix", "_a_", "&amp;",
	}, extraFragments...)
	words := []string{"w"}
	for range 1 + random.IntN(4) {
		words = append(words, fragments[random.IntN(len(fragments))])
	}
	return strings.Join(words, []string{separator, ""}[random.IntN(2)])
}

// randomizeRepository creates random commits and changes, and returns the branch and the changed paths.
func (f *fixture) randomizeRepository(random *rand.Rand) (branch string, changed []string) {
	generateText := func() string {
		return generateSpecialText(random, " ", "PR #3 is open", "PID 4242", "tests passed", "[TODO: x]", "src/absent.go",
			`\`, "<!-- /handoff-measured -->", "~~", "Branch: x", "**")
	}
	branch = generateSpecialText(random, "/")
	f.RunGit("checkout", "-q", "-b", branch)
	for i := range random.IntN(4) {
		if sha := f.Commit(generateText()); i == 0 && random.IntN(2) == 0 {
			f.RunGit("update-ref", "refs/remotes/origin/"+branch, sha)
			f.remote.SetBranch(branch, sha)
			f.remote.SetPull(fact.PullInfo{Number: 7, State: fact.Open, IsDraft: random.IntN(2) == 0,
				Title: generateText(), HeadBranch: branch, HeadSHA: sha})
			outcomes := []fact.Outcome{fact.Passing, fact.Failing, fact.Running}
			f.remote.SetChecks(sha, forgetest.Check{Name: generateText(), Outcome: outcomes[random.IntN(3)]})
		}
	}
	if random.IntN(3) == 0 {
		f.WriteFile("src/upload.go", "stashed")
		f.RunGit("stash", "push", "-m", generateText())
	}
	for i := range random.IntN(4) {
		stem := generateSpecialText(random, " ", "*", "[a]", ":12")
		changed = append(changed, fmt.Sprintf("%s%d%s", stem, i, []string{"", ".go"}[random.IntN(2)]))
		f.WriteFile(changed[i], "text")
	}
	switch random.IntN(4) {
	case 0:
		f.RunGit("mv", "src/upload.go", "src/"+generateSpecialText(random, " ")+".go")
	case 1:
		f.RunGit("rm", "-q", "src/upload.go")
	}
	return branch, changed
}

func TestGeneratedClaimsHold(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the generated file names are not valid on Windows")
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(t)
			branch, changed := f.randomizeRepository(rand.New(rand.NewPCG(seed, 5)))
			text := declaredHeader
			for _, kind := range compose.BlockKinds {
				text = f.applyAction(text+cursorMarker, "Insert measured "+kind.Title)
			}
			evidence := compose.Evidence{
				Args: []string{"sh", "-c", branch}, EndedAt: time.Now(), Platform: "linux/amd64",
				LogPath: fact.Of(f.Path(".git/HEAD")), Revision: fact.Of(f.RunGit("rev-parse", "HEAD")),
			}
			evidence.Content.Changes = evaluate(f, text, func(in analysis.Input) ([]fact.FileState, error) {
				return fact.Get(in.Facts, fact.ContentDiff{Root: f.Dir, SHA: evidence.Revision.Value}).Value.Files, nil
			})
			text += "\n" + evidence.String() + "\n"
			claims := f.expectClaimsHold(text)
			expectClaim := func(kind claim.Kind, state claim.State, id string) {
				if !slices.ContainsFunc(claims, func(c claim.Verified) bool { return c.Kind == kind && c.State == state && c.ID == id }) {
					t.Errorf("%s %q is not extracted with state %q in:\n%s", kind, id, state, text)
				}
			}
			head := compose.AbbreviateSHA(evidence.Revision.Value)
			expectClaim(claim.Branch, claim.Current, branch)
			expectClaim(claim.Commit, claim.Current, head)
			expectClaim(claim.Evidence, claim.Mentioned, head)
			for _, name := range changed {
				expectClaim(claim.Path, claim.Changed, name)
			}
			refreshed := evaluate(f, text, workspace.Refresh(false))
			if refreshed.BlockCount != len(compose.BlockKinds) {
				t.Fatalf("%s\n%s", refreshed, text)
			}
			f.expectClaimsHold(refreshed.Change[0].Apply())
		})
	}
}
