package git

import (
	"os"
	"path/filepath"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestCheckout(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commitFile(repo, "docs/a.md", "a", "Add a")
	expected := fact.CheckoutInfo{Root: repo.Dir, GitDir: repo.Path(".git"), CommonDir: repo.Path(".git")}
	link := filepath.Join(t.TempDir(), "link")
	requireNoError(t, os.Symlink(repo.Path("docs"), link))
	for _, dir := range []string{repo.Dir, repo.Path("docs"), repo.Path("not/yet"), link, filepath.Join(link, "new")} {
		expectValue(t, fact.Checkout{Dir: dir}, expected)
	}
	expectUnknown(t, fact.Checkout{Dir: t.TempDir()}, "not in a git repository")
	expectUnknown(t, fact.Head{Root: repo.Path("docs")}, "not in a git repository")
}

func TestHead(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	sha := repo.Commit("Start")
	repo.RunGit("tag", "main")
	expectValue(t, fact.Head{Root: repo.Dir}, fact.HeadInfo{SHA: sha, Branch: "main"})
	repo.RunGit("checkout", "--detach")
	expectValue(t, fact.Head{Root: repo.Dir}, fact.HeadInfo{SHA: sha})
}

func TestWorktrees(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	sha := repo.Commit("Start")
	linked := repo.AddWorktree("topic")
	requireNoError(t, os.RemoveAll(repo.AddWorktree("removed").Dir))
	foreign := repo.AddWorktree("foreign")
	foreign.WriteFile(".git", "gitdir: "+gittest.New(t).Path(".git"))

	expected := []fact.Worktree{
		{Path: repo.Dir, HeadInfo: fact.HeadInfo{SHA: sha, Branch: "main"}},
		{Path: linked.Dir, HeadInfo: fact.HeadInfo{SHA: sha, Branch: "topic"}},
	}
	expectValue(t, fact.Worktrees{Root: repo.Dir}, expected)
	expectValue(t, fact.Worktrees{Root: linked.Dir}, expected)
	expectValue(t, fact.Checkout{Dir: linked.Dir},
		fact.CheckoutInfo{Root: linked.Dir, GitDir: repo.Path(".git/worktrees/" + filepath.Base(linked.Dir)), CommonDir: repo.Path(".git")})

	linked.RunGit("checkout", "--detach")
	expectValue(t, fact.Reachable{Root: repo.Dir, SHA: linked.Commit("Detached work")}, true)
}

func TestSubmodule(t *testing.T) {
	t.Parallel()
	library, repo := gittest.New(t), gittest.New(t)
	sha := commitFile(library, "README.md", "a", "Start")
	repo.RunGit("submodule", "add", library.Dir, "lib")
	added := repo.Commit("Add lib")
	expectEqual(t, measureValue(t, fact.TrackedFiles{Root: repo.Dir}).Submodules, []string{"lib"})
	expectEqual(t, measureValue(t, fact.Checkout{Dir: repo.Path("lib")}).GitDir, repo.Path(".git/modules/lib"))
	expectEqual(t, measureValue(t, fact.LastCommit{Root: repo.Dir, Path: "lib"}).SHA, added)
	expectValue(t, fact.Worktrees{Root: repo.Path("lib")},
		[]fact.Worktree{{Path: repo.Path("lib"), HeadInfo: fact.HeadInfo{SHA: sha, Branch: "main"}}})
	expectValue(t, fact.MarkdownFiles{Root: repo.Dir}, nil)
}

func TestRefs(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.RunGit("checkout", "-b", "develop")
	sha := origin.Commit("Start")
	origin.RunGit("branch", "main")
	origin.RunGit("tag", "light")
	origin.RunGit("tag", "-m", "Release", "v1")
	origin.RunGit("tag", "-m", "Nested", "v1-signed", "v1")
	expectEqual(t, measureValue(t, fact.Refs{Root: origin.Dir}).DefaultBranch, "main")
	expectEqual(t, measureValue(t, fact.Refs{Root: origin.Dir}).FetchedAt.IsZero(), true)

	repo := origin.Clone()
	repo.RunGit("branch", "--track", "fix/é`x`", "develop")
	repo.RunGit("config", "url.https://user:secret@example.com/.insteadOf", "short:")
	repo.RunGit("remote", "add", "upstream", "short:team/app.git")
	repo.RunGit("fetch", "origin")
	actual := measureValue(t, fact.Refs{Root: repo.Dir})
	expectEqual(t, actual.FetchedAt.IsZero(), false)
	expectEqual(t, actual, fact.RefsInfo{
		Local:         map[string]fact.Branch{"develop": {SHA: sha, Upstream: "origin/develop"}, "fix/é`x`": {SHA: sha}},
		Tracking:      map[string]string{"origin/develop": sha, "origin/main": sha},
		Tags:          map[string]string{"light": sha, "v1": sha, "v1-signed": sha},
		Remotes:       []fact.Remote{{Name: "origin", URL: origin.Dir}, {Name: "upstream", URL: "https://example.com/team/app.git"}},
		DefaultBranch: "develop",
		FetchedAt:     actual.FetchedAt,
	})
}

func TestStripCredentials(t *testing.T) {
	for url, expected := range map[string]string{
		"https://token@example.com/a.git":        "https://example.com/a.git",
		"https://user:p@ss/word@example.com/a":   "https://example.com/a",
		"https://example.com/a.git?token=secret": "https://example.com/a.git",
		"ssh://git@example.com:22/a.git":         "ssh://git@example.com:22/a.git",
		"ssh://git:secret@example.com/a.git":     "ssh://example.com/a.git",
		"git@example.com:a.git":                  "git@example.com:a.git",
		"user:secret@example.com:a.git":          "example.com:a.git",
	} {
		expectEqual(t, stripCredentials(url), expected)
	}
}
