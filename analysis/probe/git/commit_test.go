package git

import (
	"crypto/sha1"
	"fmt"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestObject(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	first := commitFile(repo, "a", "1", "Start")
	second := commitFile(repo, "a", "2", "Fix `é`\nand more\n\nBody")
	repo.RunGit("tag", "-m", "Release", "v1")
	repo.RunGit("branch", second[:9], first)
	repo.RunGit("branch", "abcdef123", first)
	repo.RunGit("replace", second, first)

	expected := fact.ObjectInfo{Type: fact.CommitObject, Commit: fact.Commit{
		SHA: second, Subject: "Fix `é` and more", Author: "Test Author", CommittedAt: time.Unix(repo.Date.Unix(), 0), Parents: []string{first},
	}}
	for _, id := range []string{second, second[:9], strings.ToUpper(second[:12]), repo.RunGit("rev-parse", "v1")[:10]} {
		expectValue(t, fact.Object{Root: repo.Dir, ID: id}, expected)
	}
	for _, id := range []string{"abcdef123", strings.Repeat("1", 40), second + strings.Repeat("0", 24)} {
		expectValue(t, fact.Object{Root: repo.Dir, ID: id}, fact.ObjectInfo{})
	}
	expectValue(t, fact.Object{Root: repo.Dir, ID: repo.RunGit("rev-parse", "HEAD:a")[:9]}, fact.ObjectInfo{Type: fact.OtherObject})
	expectEqual(t, measureValue(t, fact.Range{Root: repo.Dir, From: first, To: second[:9]}).Ahead, 1)
}

func TestSharedPrefix(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Date = baseTime
	sha := repo.Commit("Start")
	writeCollidingObject := func(kind, contentPrefix string) {
		for n := 0; ; n++ {
			content := fmt.Sprint(contentPrefix, n, "\n")
			if sum := sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)); fmt.Sprintf("%x", sum[:2]) == sha[:4] {
				repo.WriteFile("object", content)
				repo.RunGit("hash-object", "-w", "-t", kind, "object")
				return
			}
		}
	}
	writeCollidingObject("blob", "")
	expectEqual(t, measureValue(t, fact.Object{Root: repo.Dir, ID: sha[:4]}).Commit.SHA, sha)
	writeCollidingObject("commit", repo.RunGit("cat-file", "commit", sha))
	expectValue(t, fact.Object{Root: repo.Dir, ID: sha[:4]}, fact.ObjectInfo{Type: fact.AmbiguousObject})
}

func TestSubjectsAreRedacted(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	token := "ghp_" + "Zk8Qw3Lm9Xv2Bn7Rt5Yc1Hd6Jf4Gs0PaE2uW"
	actual := measureValue(t, fact.Object{Root: repo.Dir, ID: repo.Commit("Use " + token)}).Commit.Subject
	if strings.Contains(actual, token) || actual == "" {
		t.Errorf("got %q", actual)
	}
}

func TestReachabilityAndRanges(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	root := repo.Dir
	repo.AddRemote("origin")
	pushed := commitFile(repo, "a", "1", "Pushed")
	repo.RunGit("push", "origin", "main")
	local := commitFile(repo, "a", "2", "Local")
	repo.RunGit("checkout", "-b", "topic", pushed)
	topic := commitFile(repo, "b", "1", "Topic")
	unreachable := commitFile(repo, "b", "2", "Lost")
	repo.RunGit("reset", "--hard", topic)
	newest := commitFile(repo, "b", "3", "Topic again")

	// Indexed by fact.TipSet: any ref, remote refs, HEAD, default branch.
	expected := map[string][4]bool{
		pushed: {true, true, true, true}, local: {true, false, false, true}, topic: {true, false, true, false}, unreachable: {},
	}
	pruned := fact.Reachable{Root: root, SHA: strings.Repeat("1", 40)}
	queries := []fact.Query{pruned}
	for sha := range expected {
		for tipSet := range fact.DefaultRefs + 1 {
			queries = append(queries, fact.Reachable{Root: root, SHA: sha, From: tipSet})
		}
	}
	results := measureQueries(t, queries...)
	expectEqual(t, results[pruned].State, fact.Unknown)
	for _, q := range filterByType[fact.Reachable](queries[1:]) {
		expectEqual(t, requireKnown(t, results, q), expected[q.SHA][q.From])
	}

	rangeInfo := measureValue(t, fact.Range{Root: root, From: "refs/heads/main", To: "refs/heads/topic"})
	expectEqual(t, []int{rangeInfo.Ahead, rangeInfo.Behind}, []int{2, 1})
	expectEqual(t, listSHAs(rangeInfo.Commits), []string{newest, topic})
	expectEqual(t, listSHAs(measureValue(t, fact.Range{Root: root, To: local}).Commits), []string{local, pushed})
	expectEqual(t, listSHAs(measureValue(t, fact.Unpushed{Root: root, Rev: "refs/heads/main"}).Commits), []string{local})
	expectEqual(t, listSHAs(measureValue(t, fact.CommitsBySubject{Root: root, Prefix: "TOPIC"})), []string{newest, topic})
	expectValue(t, fact.CommitsBySubject{Root: root, Prefix: "Lost"}, nil)
	expectUnknown(t, fact.Range{Root: root, From: "refs/heads/absent", To: local}, "no such commit")

	repo.RunGit("checkout", "--orphan", "unborn")
	expectValue(t, fact.Reachable{Root: root, SHA: pushed, From: fact.HeadRef}, false)
}

func TestReachabilityWithClockSkew(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	sha := commitFile(repo, "a", "1", "Start")
	for i := range 9 {
		repo.Date = baseTime.AddDate(-1, 0, i)
		repo.RunGit("commit", "--allow-empty", "-m", "From a slow clock")
	}
	expectValue(t, fact.Reachable{Root: repo.Dir, SHA: sha}, true)
}

func TestCommitSizeAndDiff(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.WriteFile("gone", "x\n")
	first := commitFile(repo, "old", "1\n2\n3\n", "Start")
	repo.RunGit("checkout", "-b", "topic")
	repo.RunGit("mv", "old", "new")
	repo.RunGit("rm", "gone")
	commitFile(repo, "image", "\x00\x01", "Move")
	repo.RunGit("checkout", "main")
	commitFile(repo, "other", "a\nb\n", "Other")
	repo.RunGit("merge", "topic")
	expectValue(t, fact.CommitSize{Root: repo.Dir, SHA: first}, fact.DiffStat{FileCount: 2, AddedLines: 4})
	expectValue(t, fact.CommitSize{Root: repo.Dir, SHA: repo.RunGit("rev-parse", "HEAD")}, fact.DiffStat{FileCount: 3, RemovedLines: 1})
	expectValue(t, fact.Diff{Root: repo.Dir, From: first, To: "refs/heads/topic"}, []fact.Change{
		{Kind: fact.Deleted, Path: "gone"}, {Kind: fact.Added, Path: "image"}, {Kind: fact.Renamed, Path: "new", OldPath: "old"},
	})
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	outsideBoundary := commitFile(origin, "a", "1", "Old")
	boundary := commitFile(origin, "b", "1", "Cut")
	repo := origin.Clone("--depth=1")
	root := repo.Dir
	local := commitFile(repo, "c", "1", "Local")

	expectEqual(t, measureValue(t, fact.Checkout{Dir: root}).IsShallow, true)
	expectValue(t, fact.Object{Root: root, ID: outsideBoundary}, fact.ObjectInfo{})
	expectValue(t, fact.Reachable{Root: root, SHA: local, From: fact.RemoteRefs}, false)
	expectEqual(t, measureValue(t, fact.Range{Root: root, From: boundary, To: local}).Ahead, 1)
	expectEqual(t, measureValue(t, fact.LastCommit{Root: root, Path: "c"}).SHA, local)

	repo.RunGit("fetch", "--depth=1", "origin", outsideBoundary)
	for _, q := range []fact.Query{
		fact.Reachable{Root: root, SHA: outsideBoundary}, fact.Range{Root: root, From: outsideBoundary, To: local},
		fact.CommitSize{Root: root, SHA: boundary},
		fact.LastCommit{Root: root, Path: "a"}, fact.Removal{Root: root, Since: boundary, Path: "x"},
		fact.CommitsBySubject{Root: root, Prefix: "Old"},
		fact.Successor{Root: root, SHA: outsideBoundary}, fact.MergeStatus{Root: root, Branch: "topic", Tip: outsideBoundary},
	} {
		expectUnknown(t, q, "shallow")
	}
}
