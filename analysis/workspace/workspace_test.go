package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"handoff/analysis"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/probe/git/gittest"
)

const freeformHeader = "<!-- handoff: freeform -->\n# Handoff\n"

func newWorkspace(t *testing.T, options Options) *Workspace {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	w := New(options)
	t.Cleanup(w.Close)
	return w
}

func evaluateQuery[T any](t *testing.T, w *Workspace, file File, policy Policy, query fact.TypedQuery[T]) fact.Fact[T] {
	t.Helper()
	result, err := Evaluate(t.Context(), w, file, policy, func(in analysis.Input) (fact.Fact[T], error) {
		return fact.Get(in.Facts, query), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEvaluateAllSharesProcessesAndIsolatesFailures(t *testing.T) {
	repo := gittest.New(t)
	sha := repo.Commit("first")
	w := newWorkspace(t, Options{Offline: true})
	countProcesses := func(count int) int {
		processCount := gittest.NewProcessCounter(t)
		files := []File{Read(repo.Path("absent.md")), Parse(repo.Path("panics.md"), "")}
		for i := range count {
			files = append(files, Parse(repo.Path(fmt.Sprint(i, ".md")), sha[:7+i%33]))
		}
		results := EvaluateAll(t.Context(), w, files, Policy{}, func(in analysis.Input) (string, error) {
			if in.Doc.Text == "" {
				panic("broken")
			}
			checkout := fact.Get(in.Facts, fact.Checkout{Dir: in.RepositoryRoot})
			if !checkout.OK() {
				return "", nil
			}
			return fact.Get(in.Facts, fact.Object{Root: checkout.Value.Root, ID: in.Doc.Text}).Value.Commit.Subject, nil
		})
		if _, panicked := errors.AsType[*PanicError](results[1].Err); !panicked || results[0].Err == nil {
			t.Errorf("the bad files gave %v and %v", results[0].Err, results[1].Err)
		}
		for _, result := range results[2:] {
			if result.Value != "first" || result.Err != nil {
				t.Fatalf("%+v", result)
			}
		}
		return processCount()
	}
	if entry, many := countProcesses(1), countProcesses(500); entry == 0 || many != entry {
		t.Errorf("%d processes for one file, %d for 500", entry, many)
	}
}

func TestOfflineFromAnySourcePreventsRequests(t *testing.T) {
	forge := forgetest.New(t)
	forge.Setenv(t)
	remote := forge.EnsureRepo("acme", "api")
	remote.SetPull(fact.PullInfo{Number: 1, State: fact.Open})
	for _, source := range []string{"flag", "repository", "editor", "nowhere"} {
		repo := gittest.New(t)
		w := newWorkspace(t, Options{Offline: source == "flag"})
		w.SetEditorSettings(fmt.Append(nil, `{"offline":`, source == "editor", "}"))
		repo.WriteFile(".handoff.toml", fmt.Sprint("offline = ", source == "repository"))
		file := Parse(repo.Path("HANDOFF.md"), "")
		project := evaluateQuery(t, w, file, Policy{}, fact.ResolveRemote{RemoteURL: remote.RemoteURL()})
		pull := evaluateQuery(t, w, file, Policy{}, fact.Pull{Repo: project.Value, Number: 1})
		online := source == "nowhere"
		if !project.OK() || pull.OK() != online || len(forge.Requests()) > 0 != online || !online && pull.Reason != offlineReason {
			t.Errorf("%s: %+v, %+v after %d requests", source, project, pull, len(forge.Requests()))
		}
		if custom := evaluateQuery(t, w, file, Policy{}, fact.CustomProbe{Probe: "jobs", ID: "1"}); (custom.Reason == offlineReason) == online {
			t.Errorf("%s: %+v", source, custom)
		}
	}
}

func TestTimedOutFactsAreUnknownUnlessPendingIsAllowed(t *testing.T) {
	forge := forgetest.New(t)
	forge.Setenv(t)
	forge.EnsureRepo("acme", "api").SetPull(fact.PullInfo{Number: 1, State: fact.Open})
	w := newWorkspace(t, Options{})
	repo := fact.Repo{Host: forgetest.Host, Owner: "acme", Name: "api"}
	old, unmeasured := fact.Pull{Repo: repo, Number: 1}, fact.Pull{Repo: repo, Number: 2}
	if actual := MeasureFact(t.Context(), w, old); !actual.OK() {
		t.Fatalf("%+v", actual)
	}
	forge.SetFailureHandler(forgetest.BlockUntilCancelled)
	for _, c := range []struct {
		query        fact.Pull
		allowPending bool
		expected     fact.State
	}{{old, true, fact.Known}, {old, false, fact.Unknown}, {unmeasured, true, fact.Pending}, {unmeasured, false, fact.Unknown}} {
		actual := evaluateQuery(t, w, File{}, Policy{Timeout: 20 * time.Millisecond, AllowPending: c.allowPending}, c.query)
		if actual.State != c.expected {
			t.Errorf("%+v: %+v", c, actual)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err := Evaluate(ctx, w, File{}, Policy{}, func(in analysis.Input) (fact.Result, error) {
		cancel()
		return in.Facts.Lookup(unmeasured), nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	cached, err := Evaluate(t.Context(), w, File{}, Policy{}, func(in analysis.Input) (result fact.Result, _ error) {
		RunWithoutNetwork(in, func() { result = in.Facts.Lookup(old) })
		return result, nil
	})
	if err != nil || !cached.OK() {
		t.Errorf("%+v, %v", cached, err)
	}
}

func TestUnboundedQueryChainTerminates(t *testing.T) {
	w, dir := newWorkspace(t, Options{Offline: true}), t.TempDir()
	last, err := Evaluate(t.Context(), w, File{}, Policy{}, func(in analysis.Input) (fact.Result, error) {
		for i := 0; ; i++ {
			if result := in.Facts.Lookup(fact.Stat{Path: filepath.Join(dir, fmt.Sprint(i))}); !result.OK() {
				return result, nil
			}
		}
	})
	if err != nil || last.State != fact.Unknown {
		t.Errorf("%+v, %v", last, err)
	}
}

func TestBuffersOverlayFiles(t *testing.T) {
	repo := gittest.New(t)
	repo.WriteFile("b.md", "on disk")
	w := newWorkspace(t, Options{Offline: true})
	unsaved, edited := repo.Path("a.md"), repo.Path("b.md")
	w.SetBuffer(Parse(unsaved, "new"))
	w.SetBuffer(Parse(edited, "typed"))
	describeFacts := func() string {
		return fmt.Sprint(MeasureFact(t.Context(), w, fact.Stat{Path: unsaved}).Value.IsRegular,
			MeasureFact(t.Context(), w, fact.DirectoryListing{Dir: repo.Dir}).Value,
			MeasureFact(t.Context(), w, fact.FileContent{Path: edited, AllowedRoot: repo.Dir}).Value.Bytes)
	}
	if actual := describeFacts(); actual != "true [.git a.md b.md]typed" {
		t.Error(actual)
	}
	if actual := MeasureFact(t.Context(), w, fact.FileContent{Path: edited, AllowedRoot: t.TempDir()}); actual.OK() {
		t.Errorf("a buffer was read from outside AllowedRoot: %+v", actual)
	}
	w.RemoveBuffer(unsaved)
	w.RemoveBuffer(edited)
	if actual := describeFacts(); actual != "false [.git b.md]on disk" {
		t.Error(actual)
	}
}

func TestSubscriptionDetectsDirectoryChanges(t *testing.T) {
	repo := gittest.New(t)
	repo.WriteFile("one.md", freeformHeader)
	repo.WriteFile("other.md", "# Recipes\n")
	w := newWorkspace(t, Options{Offline: true})
	var count atomic.Int32
	query := history.DirectoryQuery{Directory: repo.Dir}
	subscription := w.Subscribe(func(in analysis.Input) { in.Facts.Lookup(query) }, func(view View) {
		count.Store(int32(len(fact.Get(view.Input.Facts, query).Value.Summaries)))
	})
	subscription.SetDocument(Read(repo.Path("one.md")))
	for i, step := range []struct {
		change   func()
		expected int32
	}{
		{func() {}, 1},
		{func() { repo.WriteFile("other.md", freeformHeader) }, 2},
		{func() { w.SetBuffer(Parse(repo.Path("unsaved.md"), freeformHeader)) }, 3},
		{func() { w.SetBuffer(Parse(repo.Path("other.md"), "# Recipes\n")) }, 2},
		{func() { w.RemoveBuffer(repo.Path("unsaved.md")) }, 1},
	} {
		step.change()
		for deadline := time.Now().Add(20 * time.Second); count.Load() != step.expected; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("step %d: %d handoffs", i, count.Load())
			}
		}
	}
}

func TestFind(t *testing.T) {
	for _, inRepository := range []bool{true, false} {
		repo := gittest.New(t)
		if !inRepository {
			requireNoError(t, os.RemoveAll(repo.Path(".git")))
		}
		for name, text := range map[string]string{
			".gitignore": "notes/\n", "notes/a.md": freeformHeader, "README.md": "# Read me\n", "binary.md": "\xff",
			"docs/HANDOFF.md": "\xff", "node_modules/x/HANDOFF.md": freeformHeader,
		} {
			repo.WriteFile(name, text)
		}
		w := newWorkspace(t, Options{Offline: true, Contract: "compact"})
		for dir, expected := range map[string][]string{
			".": {"docs/HANDOFF.md", "notes/a.md"}, "notes": {"notes/a.md"}, "node_modules": {"node_modules/x/HANDOFF.md"},
		} {
			files, err := w.Find(t.Context(), repo.Path(dir))
			if err != nil || !slices.EqualFunc(files, expected, func(file File, name string) bool {
				return file.Path == repo.Path(name) && (file.Err != nil) == strings.HasPrefix(name, "docs")
			}) {
				t.Errorf("in %s: %+v, %v", dir, files, err)
			}
		}
		if _, err := w.Find(t.Context(), repo.Path("absent")); err == nil {
			t.Error("expected an error for a missing directory")
		}
	}
}

func TestReadErrorIncludesPathAndCause(t *testing.T) {
	repo := gittest.New(t)
	repo.WriteFile("latin.md", "caf\xe9")
	repo.WriteFile("huge.md", strings.Repeat("x", fact.MaxContentBytes+1))
	for name, cause := range map[string]string{
		"absent.md": "no such file", ".git": "not a regular file", "latin.md": "UTF-8", "huge.md": "4 MiB",
	} {
		if err := Read(repo.Path(name)).Err; err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
