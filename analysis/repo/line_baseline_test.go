package repo_test

import (
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/repo"
	"handoff/analysis/workspace"
)

func TestLineBaseline(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	checkout := gittest.New(t)
	checkout.WriteFile("HANDOFF.md", "# Handoff\n\n- first\n")
	first := checkout.Commit("Add the handoff")
	checkout.WriteFile("HANDOFF.md", "# Handoff\n\n- second\n- first\n")
	second := checkout.Commit("Edit it in place")
	checkout.WriteFile("a.go", "package a\n")
	head := checkout.Commit("Add code")
	const text = "# Handoff\n\n- edited\n-  second\n- first\n"
	checkout.WriteFile("HANDOFF.md", text)
	checkout.WriteFile("untracked.md", text)
	w := workspace.New(workspace.Options{Offline: true})
	defer w.Close()
	for _, test := range []struct {
		file, word string
		isNew      bool
		source     repo.BaselineSource
		sha        string
	}{
		{"HANDOFF.md", "first", false, repo.CommittedLine, first},
		{"HANDOFF.md", "second", false, repo.CommittedLine, second},
		{"HANDOFF.md", "edited", false, repo.WorkingTree, head},
		{"untracked.md", "first", false, repo.UncommittedHandoff, first},
		{"untracked.md", "first", true, repo.WorkingTree, head},
	} {
		span := document.Span{End: len(test.word)}.Shift(strings.Index(text, test.word))
		actual, err := workspace.Evaluate(t.Context(), w, workspace.Read(checkout.Path(test.file)), workspace.Policy{},
			func(in analysis.Input) (fact.Fact[repo.LineBaseline], error) {
				environment := repo.Environment{Facts: in.Facts, Now: in.Now}
				if test.isNew {
					environment.NewSpans = []document.Span{span}
				}
				handoff := repo.Handoff{Path: in.Path, Root: in.RepositoryRoot, Doc: in.Doc, Stated: repo.Work{Head: first}}
				return repo.Resolve(environment, handoff).FindLineBaseline(&claim.Claim{Span: span}), nil
			})
		if err != nil || !actual.OK() || actual.Value.Source != test.source || actual.Value.SHA != test.sha {
			t.Errorf("%+v: got %+v, %v", test, actual, err)
		}
	}
}
