package git

import (
	"path/filepath"
	"slices"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestIgnoreConfig(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	fixture := gittest.New(t)
	query := fact.IgnoreConfig{Root: fixture.Dir}
	assertConfig := func(excludesFile, configFile string, ignoreCase bool) {
		t.Helper()
		result := fact.Get(New().Measure(t.Context(), []fact.Query{query}), query)
		if !slices.Equal(result.Value.ExcludeFiles, []string{excludesFile, fixture.Path(".git/info/exclude")}) ||
			!slices.Contains(result.Value.ConfigFiles, fixture.Path(configFile)) || result.Value.IgnoreCase != ignoreCase {
			t.Errorf("got %+v, expected %s, %s and %t", result, excludesFile, configFile, ignoreCase)
		}
	}
	fixture.RunGit("config", "core.ignoreCase", "no")
	assertConfig(filepath.Join(home, ".config", "git", "ignore"), ".git/config", false)
	fixture.RunGit("config", "core.excludesFile", "relative")
	fixture.RunGit("config", "include.path", "included")
	assertConfig(fixture.Path("relative"), ".git/included", false)
	fixture.WriteFile(".git/included", "[core]\nexcludesFile = ~/global\nignoreCase\n")
	assertConfig(filepath.Join(home, "global"), ".git/included", true)
}
