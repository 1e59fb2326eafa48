package git

import (
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// newDivergedRepository creates two commits on topic, and checks out main one commit ahead of the merge base.
func newDivergedRepository(t *testing.T) (repo *gittest.Repo, first, tip string) {
	repo = gittest.New(t)
	commitFile(repo, "shared", "1\n2\n3\n4\n5\n", "Start")
	repo.RunGit("checkout", "-b", "topic")
	first = commitFile(repo, "shared", "one\n2\n3\n4\n5\n", "Spell one")
	tip = commitFile(repo, "new", "x\n", "Add new")
	repo.RunGit("checkout", "main")
	commitFile(repo, "shared", "1\n2\nthree\n4\n5\n", "Spell three")
	repo.Date = repo.Date.Add(time.Hour)
	return repo, first, tip
}

func TestMergeStatus(t *testing.T) {
	t.Parallel()
	type script [][]string
	pullMerge := fact.MergeStatusInfo{Merged: true, Contained: true, PullNumber: 7}
	// A later commit of main changes a file of the branch.
	sameFiles := fact.MergeStatusInfo{MayBeMerged: true}
	squash := script{{"merge", "--squash", "topic"}, {"commit", "-m", "Spell things (#7)"}}
	for name, testCase := range map[string]struct {
		steps    script
		expected fact.MergeStatusInfo
		// mergeRevision is the expected merge or squash commit.
		mergeRevision string
	}{
		"not merged":   {expected: sameFiles},
		"merge":        {script{{"merge", "topic"}}, fact.MergeStatusInfo{Merged: true, Contained: true}, "HEAD"},
		"pull request": {script{{"merge", "topic", "-m", "Merge pull request #7 from team/topic"}}, pullMerge, "HEAD"},
		"titled merge": {script{{"merge", "topic", "-m", "Spell things (#7)"}}, pullMerge, "HEAD"},
		"another name": {script{{"branch", "topic-2", "topic"}, {"merge", "topic-2"}}, fact.MergeStatusInfo{Contained: true}, ""},
		"fast-forward": {script{{"reset", "--hard", "HEAD~"}, {"merge", "topic"}}, fact.MergeStatusInfo{Merged: true, Contained: true}, ""},
		"squash":       {squash, fact.MergeStatusInfo{Merged: true, Squashed: true, PullNumber: 7}, "HEAD"},
		"rebase":       {script{{"cherry-pick", "main..topic"}}, fact.MergeStatusInfo{Merged: true}, "HEAD"},
		"partial pick": {steps: script{{"cherry-pick", "topic"}}, expected: sameFiles},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, _, tip := newDivergedRepository(t)
			for _, step := range testCase.steps {
				repo.RunGit(step...)
			}
			if testCase.mergeRevision != "" {
				mergeSHA := repo.RunGit("rev-parse", testCase.mergeRevision)
				testCase.expected.MergeCommit = measureValue(t, fact.Object{Root: repo.Dir, ID: mergeSHA}).Commit
			}
			commitFile(repo, "new", "later\n", "Move on")
			expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic", Tip: tip}, testCase.expected)
			repo.RunGit("branch", "-D", "topic")
			expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic", Tip: tip}, testCase.expected)
			expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic"}, testCase.expected)
		})
	}
}

func TestSquashAfterMergingDefaultBranch(t *testing.T) {
	t.Parallel()
	repo, first, _ := newDivergedRepository(t)
	commitFile(repo, "other", "x\n", "Other work")
	repo.RunGit("checkout", "topic")
	repo.RunGit("merge", "main")
	repo.RunGit("checkout", "main")
	repo.RunGit("merge", "--squash", "topic")
	squash := repo.Commit("Spell things")
	expectEqual(t, measureValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic"}).MergeCommit.SHA, squash)
	repo.RunGit("branch", "-D", "topic")
	expectEqual(t, measureValue(t, fact.Successor{Root: repo.Dir, SHA: first}).Commit.SHA, squash)
}

func TestSquashWithModifiedPatch(t *testing.T) {
	t.Parallel()
	repo, _, tip := newDivergedRepository(t)
	commitFile(repo, "new", "reviewed\n", "Add new (#9)")
	query := fact.MergeStatus{Root: repo.Dir, Branch: "topic", Tip: tip}
	expectValue(t, query, fact.MergeStatusInfo{MayBeMerged: true})
	repo.RunGit("branch", "-D", "topic")
	expectEqual(t, measureValue(t, query).PullNumber, 9)
	commitFile(repo, "new", "again\n", "Add new (#10)")
	expectValue(t, query, fact.MergeStatusInfo{MayBeMerged: true})
}

func TestMergeStatusOfReusedBranchName(t *testing.T) {
	t.Parallel()
	repo, _, _ := newDivergedRepository(t)
	repo.RunGit("merge", "topic")
	expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "top"}, fact.MergeStatusInfo{})
	repo.RunGit("branch", "-D", "topic")
	expectEqual(t, measureValue(t, fact.MergeStatus{Root: repo.Clone().Dir, Branch: "topic"}).Merged, true)

	repo.RunGit("checkout", "-b", "topic")
	expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic"}, fact.MergeStatusInfo{Contained: true})
	tip := commitFile(repo, "more", "x", "More")
	expectValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic", Tip: tip}, fact.MergeStatusInfo{MayBeMerged: true})
}

func TestSuccessor(t *testing.T) {
	t.Parallel()
	expectSuccessor := func(t *testing.T, repo *gittest.Repo, original, revision, rewriteKind string) {
		t.Helper()
		actual := measureValue(t, fact.Successor{Root: repo.Dir, SHA: original})
		expectEqual(t, []string{actual.Commit.SHA, actual.RewriteKind}, []string{repo.RunGit("rev-parse", revision), rewriteKind})
	}
	t.Run("amended, then rebased", func(t *testing.T) {
		t.Parallel()
		repo, first, tip := newDivergedRepository(t)
		repo.RunGit("checkout", "topic")
		repo.WriteFile("new", "other\n")
		repo.RunGit("commit", "--all", "--amend", "-m", "Reworded")
		expectSuccessor(t, repo, tip, "HEAD", "amended")
		repo.RunGit("rebase", "main")
		expectSuccessor(t, repo, tip, "HEAD", "rebased")
		expectSuccessor(t, repo, first, "HEAD~", "rebased")
	})
	t.Run("the same patch", func(t *testing.T) {
		t.Parallel()
		repo, first, _ := newDivergedRepository(t)
		repo.RunGit("cherry-pick", "--no-commit", first)
		repo.Commit("Other words")
		repo.RunGit("branch", "-D", "topic")
		expectSuccessor(t, repo, first, "HEAD", "rebased")
	})
	t.Run("squashed", func(t *testing.T) {
		t.Parallel()
		repo, first, tip := newDivergedRepository(t)
		repo.RunGit("merge", "--squash", "topic")
		repo.Commit("Spell things (#7)")
		repo.RunGit("branch", "-D", "topic")
		expectSuccessor(t, repo, first, "HEAD", "squashed")
		expectSuccessor(t, repo, tip, "HEAD", "squashed")
		expectEqual(t, measureValue(t, fact.MergeStatus{Root: repo.Dir, Branch: "topic", Tip: first}).PullNumber, 7)
	})
	t.Run("no successor", func(t *testing.T) {
		t.Parallel()
		repo, _, tip := newDivergedRepository(t)
		repo.RunGit("branch", "-D", "topic")
		commitFile(repo, "new", "unrelated\n", "Add new")
		expectValue(t, fact.Successor{Root: repo.Dir, SHA: tip}, fact.SuccessorInfo{})
	})
}
