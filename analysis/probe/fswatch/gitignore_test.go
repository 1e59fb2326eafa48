package fswatch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// listIncludedFiles returns the files below n that filter includes.
func listIncludedFiles(n *node, filter pathFilter) (included []string) {
	entries, _ := os.ReadDir(n.path)
	n.ignoreFile = lstat(n.getIgnoreFilePath())
	filter = filter.enterDirectory(n, entries)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == gitEntryName || !filter.includesPath(n.prefix+name, entry.IsDir()):
		case entry.IsDir():
			included = append(included, listIncludedFiles(n.newChild(name), filter)...)
		default:
			included = append(included, n.prefix+name)
		}
	}
	return included
}

// The filter must agree with git on supported patterns, and must never exclude a file that git lists.
func TestIgnoreFilterMatchesGit(t *testing.T) {
	repo := gittest.New(t)
	for _, directory := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "Cd/"} {
		for _, name := range []string{"x", "x.o", "Y.O", "7", "-", "]", "#c", "!n", "s p", "\u00df", "{x,y}", "ab"} {
			repo.WriteFile(directory+name, "")
		}
	}
	supported := []string{
		"*", "**", "x", "/x", "a", "a/", "/b/", "b/a", "a/b/", "a/*", "a/**", "**/a", "**/b/x", "a/**/x", "a/***/x", "**/", "*/", "*/x",
		"/**/a/**/x.o", "*.o", "*.[oO]", "**.o", "y.o", "Y*", "cd/", "?", "??", "[0-9]", "[[:digit:]]", "[!x]", "[^a-w]", "[]]", "[x-]",
		"[-7]", "a[!x]b/x", "#c", `\#c`, `\!n`, "x  ", `s\ p`, `x\ `, " x", "\u00df", "{x,y}", "x\r", "", "/", "a//x", `\Y.O`,
	}
	unsupported := []string{"[[:punct:]]", "a**/x", "/a**", "[a-c-e]", "[", `x\`, "a[/]b", `a\/b`, "[A-Z].O"}
	random := rand.New(rand.NewPCG(1, 2))
	for iteration := range 300 {
		isExact, ignoreCase := iteration%4 != 0, iteration%3 == 0
		patterns := supported
		if !isExact {
			patterns = slices.Concat(supported, unsupported, unsupported, unsupported)
		}
		rules := map[string]string{}
		for _, file := range []string{".git/global", ".git/info/exclude", ".gitignore", "a/.gitignore"} {
			rules[file] = []string{"", "\uFEFF"}[random.IntN(2)]
			for range random.IntN(4) {
				rules[file] += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n"
			}
			repo.WriteFile(file, rules[file])
		}
		output := repo.RunGit("-c", "core.excludesFile=.git/global", "-c", fmt.Sprint("core.ignoreCase=", ignoreCase),
			"ls-files", "-z", "--others", "--exclude-standard")
		expected := strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
		config := fact.IgnoreConfigInfo{ExcludeFiles: []string{repo.Path(".git/global"), repo.Path(".git/info/exclude")}, IgnoreCase: ignoreCase}
		actual := listIncludedFiles(&node{path: repo.Dir}, newIgnoreFilter(config))
		hasMissingFile := slices.ContainsFunc(expected, func(file string) bool { return !slices.Contains(actual, file) })
		if hasMissingFile || isExact && len(actual) != len(expected) {
			t.Fatalf("rules %q, ignoreCase %t:\n     got %q\nexpected %q", rules, ignoreCase, actual, expected)
		}
	}
}
