package git

import (
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func generateRepository(t testing.TB, commits, files int) (*gittest.Repo, []string) {
	repo := gittest.New(t)
	importCommand := repo.Command("fast-import", "--quiet")
	importCommand.Stdin = strings.NewReader(gittest.BuildHistoryScript(commits, files))
	requireNoError(t, importCommand.Run())
	repo.RunGit("reset", "--hard")
	return repo, strings.Fields(repo.RunGit("rev-list", "HEAD"))
}

func BenchmarkLargeRepository(b *testing.B) {
	repo, shas := generateRepository(b, 10_000, 10_000)
	root := repo.Dir
	repo.RunGit("repack", "-adf")
	repo.RunGit("update-ref", "refs/remotes/origin/main", shas[5])
	repo.RunGit("update-index", "--refresh")
	repo.RunGit("checkout", "-b", "topic", shas[500])
	repo.Date = time.Unix(gittest.HistoryStartTime+9500, 0)
	unreachable := commitFile(repo, "topic", "x", "Topic")
	repo.RunGit("checkout", "main")
	repo.RunGit("branch", "-D", "topic")

	verifyQueries := []fact.Query{fact.Checkout{Dir: root}, fact.Head{Root: root}, fact.Refs{Root: root}, fact.TrackedFiles{Root: root}}
	for _, sha := range shas[:200] {
		verifyQueries = append(verifyQueries, fact.Object{Root: root, ID: sha[:9]}, fact.Reachable{Root: root, SHA: sha})
	}
	buildHoverQueries := func(sha string) []fact.Query {
		queries := []fact.Query{
			fact.Object{Root: root, ID: sha[:9]}, fact.CommitSize{Root: root, SHA: sha}, fact.Range{Root: root, From: sha, To: shas[0]},
		}
		for tipSet := range fact.DefaultRefs + 1 {
			queries = append(queries, fact.Reachable{Root: root, SHA: sha, From: tipSet})
		}
		return queries
	}
	var lastCommits []fact.Query
	for n := range 500 {
		lastCommits = append(lastCommits, fact.LastCommit{Root: root, Path: gittest.HistoryPath(9999 - n)})
	}
	for _, testCase := range []struct {
		name    string
		queries []fact.Query
	}{
		{"verify200", verifyQueries},
		{"hoverRecent", buildHoverQueries(shas[20])},
		{"hover5000Back", buildHoverQueries(shas[5000])},
		{"pickup", []fact.Query{
			fact.Checkout{Dir: root}, fact.Head{Root: root}, fact.Refs{Root: root}, fact.TrackedFiles{Root: root}, fact.Status{Root: root},
			fact.Stashes{Root: root}, fact.Worktrees{Root: root}, fact.MarkdownFiles{Root: root}, fact.Unpushed{Root: root, Rev: shas[0]},
			fact.Range{Root: root, From: shas[50], To: shas[0]}, fact.Diff{Root: root, From: shas[50], To: shas[0]},
		}},
		{"lastCommit500", lastCommits},
		{"lastCommitRecent", lastCommits[:1]},
		{"lastCommitNever", []fact.Query{fact.LastCommit{Root: root, Path: "HANDOFF.md"}}},
		{"removalNever", []fact.Query{fact.Removal{Root: root, Since: shas[0], Path: "d1/e1/absent"}}},
		{"bySubject", []fact.Query{fact.CommitsBySubject{Root: root, Prefix: "Change 77"}}},
		{"successor", []fact.Query{fact.Successor{Root: root, SHA: unreachable}}},
		{"landing", []fact.Query{fact.MergeStatus{Root: root, Branch: "topic", Tip: unreachable}}},
		{"markdown", []fact.Query{fact.MarkdownFiles{Root: root}}},
	} {
		b.Run(testCase.name, func(b *testing.B) {
			for b.Loop() {
				for q, result := range measureQueries(b, testCase.queries...) {
					if !result.OK() {
						b.Fatalf("%T: %s", q, result.Reason)
					}
				}
			}
		})
	}
	b.Run("processPerID200", func(b *testing.B) {
		for b.Loop() {
			for _, sha := range shas[:200] {
				repo.RunGit("cat-file", "-t", sha[:9])
			}
		}
	})
}
