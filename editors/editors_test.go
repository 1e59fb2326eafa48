package editors_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
)

func TestMain(m *testing.M) { handofftest.Main(m) }

// newFixture returns an offline shell in a repository with one commit and one modified file.
func newFixture(t *testing.T) (*handofftest.Shell, *gittest.Repo) {
	t.Helper()
	repo := gittest.New(t)
	repo.WriteFile("plan.md", "# Uploader\n\n## Next steps\n\nFixed in commit `0badc0de1`. [TODO: say more]\n")
	repo.WriteFile("upload.go", "package upload\n")
	repo.Commit("Retry failed uploads")
	repo.WriteFile("upload.go", "package upload // changed\n")
	sh := handofftest.New(t, repo.Dir)
	sh.Configure("handoff/config.toml", "offline = true\n")
	sh.Env = append(sh.Env, "LANG=C.UTF-8", "GIT_AUTHOR_NAME=Test Author", "GIT_AUTHOR_EMAIL=author@example.com",
		"GIT_COMMITTER_NAME=Test Author", "GIT_COMMITTER_EMAIL=author@example.com")
	return sh, repo
}

// requireProgram returns the path of name on PATH, or skips t: see handofftest.RequireTool.
func requireProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	handofftest.RequireTool(t, err == nil, name+" on PATH")
	return path
}

// enableMarksman sets the environment variables that the conda build of marksman needs to find its runtime.
func enableMarksman(t *testing.T, sh *handofftest.Shell) {
	t.Helper()
	prefix := filepath.Dir(filepath.Dir(requireProgram(t, "marksman")))
	sh.Env = append(sh.Env, "CONDA_PREFIX="+prefix, "DOTNET_ROOT="+filepath.Join(prefix, "lib", "dotnet"), "DOTNET_EnableDiagnostics=0")
}

func resolveAbsolutePath(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
