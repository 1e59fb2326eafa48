package git

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

var baseTime = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

func measureQueries(t testing.TB, queries ...fact.Query) fact.ResultMap {
	return New().Measure(t.Context(), queries)
}

func requireKnown[T any](t testing.TB, source fact.Source, q fact.TypedQuery[T]) T {
	t.Helper()
	result := source.Lookup(q)
	value, hasExpectedType := result.Value.(T)
	if !result.OK() || !hasExpectedType {
		t.Fatalf("%T%+v: got %+v", q, q, result)
	}
	return value
}

func measureValue[T any](t testing.TB, q fact.TypedQuery[T]) T {
	t.Helper()
	return requireKnown(t, measureQueries(t, q), q)
}

func expectValue[T any](t testing.TB, q fact.TypedQuery[T], expected T) {
	t.Helper()
	if actual := measureValue(t, q); !reflect.DeepEqual(actual, expected) {
		t.Errorf("%T%+v\n got %+v\nexpected %+v", q, q, actual, expected)
	}
}

func expectUnknown(t testing.TB, q fact.Query, reason string) {
	t.Helper()
	if actual := measureQueries(t, q)[q]; actual.State != fact.Unknown || !strings.Contains(actual.Reason, reason) {
		t.Errorf("%T%+v: got %+v, expected unknown with reason %q", q, q, actual, reason)
	}
}

func expectEqual[T any](t testing.TB, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("\n got %+v\nexpected %+v", actual, expected)
	}
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// commitFile writes text to path and commits it, dated one minute after the previous commit.
func commitFile(repo *gittest.Repo, path, text, subject string) string {
	if repo.Date.IsZero() {
		repo.Date = baseTime
	}
	repo.Date = repo.Date.Add(time.Minute)
	repo.WriteFile(path, text)
	return repo.Commit(subject)
}

func listSHAs(commits []fact.Commit) []string {
	return mapSlice(commits, func(c fact.Commit) string { return c.SHA })
}

// listAllQueries returns one query of each type, for the commits older and newer and the file path.
func listAllQueries(root, older, newer, path string) []fact.Query {
	return []fact.Query{
		fact.GitVersion{}, fact.Checkout{Dir: root}, fact.Head{Root: root}, fact.Status{Root: root}, fact.Stashes{Root: root},
		fact.Refs{Root: root}, fact.Worktrees{Root: root}, fact.Object{Root: root, ID: older[:8]}, fact.CommitSize{Root: root, SHA: newer},
		fact.Reachable{Root: root, SHA: older}, fact.Reachable{Root: root, SHA: older, From: fact.DefaultRefs},
		fact.Range{Root: root, From: older, To: newer}, fact.Unpushed{Root: root, Rev: newer}, fact.Diff{Root: root, From: older, To: newer},
		fact.TrackedFiles{Root: root}, fact.Ignored{Root: root, Path: path}, fact.LastCommit{Root: root, Path: path},
		fact.Removal{Root: root, Since: older, Path: "gone.txt"}, fact.Blob{Root: root, SHA: older, Path: path},
		fact.DeletedFiles{Root: root, Since: older}, fact.CommitsBySubject{Root: root, Prefix: "add"},
		fact.Revert{Root: root, SHA: older}, fact.FilesWithID{Root: root, ID: older},
		fact.CodeDiff{Root: root, From: older}, fact.CodeDiff{Root: root, From: older, To: newer},
		fact.CodeSearch{Root: root, Term: fact.NewCodeTerm("text")}, fact.CodeSearch{Root: root, SHA: older, Term: fact.NewCodeTerm("text")},
		fact.CodeRemoval{Root: root, From: older, To: newer, Paths: path, Term: fact.NewCodeTerm("text")},
		fact.Successor{Root: root, SHA: older}, fact.MergeStatus{Root: root, Branch: "topic", Tip: newer},
	}
}

func TestAllQueriesInEachObjectFormat(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		repo := gittest.New(t, "--object-format="+format)
		older, newer := commitFile(repo, "a", "1\n", "Add a"), commitFile(repo, "a", "2\n", "Edit a")
		for q, result := range measureQueries(t, listAllQueries(repo.Dir, older, newer, "a")...) {
			if !result.OK() {
				t.Errorf("%s %T: %s", format, q, result.Reason)
			}
		}
		expectEqual(t, measureValue(t, fact.Object{Root: repo.Dir, ID: newer[:40]}).Commit.Parents, []string{older})
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	actual := measureValue(t, fact.GitVersion{})
	if !strings.HasPrefix(gittest.New(t).RunGit("version"), "git version "+actual) || strings.Count(actual, ".") != 2 {
		t.Errorf("got %q", actual)
	}
}

func TestUnbornHead(t *testing.T) {
	t.Parallel()
	root := gittest.New(t).Dir
	expectValue(t, fact.Head{Root: root}, fact.HeadInfo{Branch: "main"})
	expectValue(t, fact.Worktrees{Root: root}, []fact.Worktree{{Path: root, HeadInfo: fact.HeadInfo{Branch: "main"}}})
	expectValue(t, fact.Status{Root: root}, fact.StatusInfo{})
	expectValue(t, fact.LastCommit{Root: root, Path: "a"}, fact.Commit{})
	expectValue(t, fact.CommitsBySubject{Root: root, Prefix: "a"}, nil)
	expectEqual(t, len(measureValue(t, fact.Stashes{Root: root})), 0)
	expectEqual(t, measureValue(t, fact.Refs{Root: root}).DefaultBranch, "")
}
