// Package analysis is the API of the pure core: the features of the language server and the command line.
// It does no I/O and reads no clock.
package analysis

import (
	"cmp"
	"path/filepath"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/claim/registry"
	"handoff/analysis/claim/verify"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/note"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
	"handoff/analysis/rule"
	"handoff/analysis/timestamp"
)

// Config holds the settings that affect analysis. The zero value has the defaults.
type Config struct {
	Catalog contract.Catalog
	// Root is the base directory of the globs in Catalog.
	Root     string
	Levels   map[string]rule.Level
	Trackers *claim.Trackers
}

// Selection says how a handoff was selected, which decides whether a newer one suppresses its drift findings.
type Selection uint8

// The selections.
const (
	// Named is a file that the user named or opened, or that was just written. It gets all its findings.
	Named Selection = iota
	// Listed is a file that a tool such as pre-commit passed among others. If it is superseded, only its uncommitted lines are current.
	Listed
	// Discovered is a file that a directory search found. If it is superseded, it is past text.
	Discovered
)

// Input holds every input of one analysis run.
type Input struct {
	Doc *document.Document
	// Path is absolute with symlinks resolved, or empty for an unsaved buffer.
	Path string
	// LinkPath is the path through a symlink by which the file was reached, if that is in another checkout than Path.
	LinkPath string
	// RepositoryRoot is the nearest ancestor of LinkPath, or else of Path, with a .git entry. It may be empty.
	RepositoryRoot string
	// FallbackDirectory is searched for a checkout if RepositoryRoot is empty.
	FallbackDirectory string
	// WorkspaceDirectories are open in the editor or passed on the command line.
	WorkspaceDirectories []string
	Config               *Config
	// ForcedContract is the value of --contract, or nil. AssumeHandoff analyzes a file that is not detected as freeform.
	ForcedContract *contract.Contract
	AssumeHandoff  bool
	Selection      Selection
	// NewSpans and IsTreeStashed are as in repo.Environment.
	NewSpans      []document.Span
	IsTreeStashed bool
	Facts         fact.Source
	// VerdictCache has the verdicts of an earlier version of Doc under the same Facts. It may be nil.
	VerdictCache *verify.VerdictCache
	Now          time.Time
	Home         string
	// LogDirectory contains the logs of the run command. It may be empty.
	LogDirectory string
}

func (in *Input) getConfig() *Config {
	if in.Config == nil {
		return new(Config)
	}
	return in.Config
}

func (in *Input) getSource() note.Source {
	type sourceKey struct {
		path, linkPath, repositoryRoot string
		config                         *Config
		forced                         *contract.Contract
	}
	source := document.Memoize(in.Doc, sourceKey{in.Path, in.LinkPath, in.RepositoryRoot, in.Config, in.ForcedContract}, in.detectSource)
	if in.AssumeHandoff && !source.Recognition.IsDisabled {
		return withFreeformFallback(source)
	}
	return source
}

// withFreeformFallback returns source as a freeform handoff if it was not detected as a handoff, and otherwise unchanged.
func withFreeformFallback(source note.Source) note.Source {
	if source.Recognition.Method == detect.NotHandoff {
		source.Recognition = detect.Result{Method: detect.ByName, Contract: contract.Freeform(), Reason: "it was named"}
	}
	return source
}

func (in *Input) detectSource() note.Source {
	outline := contract.NewOutline(in.Doc)
	recognition := in.detectAt(outline, cmp.Or(in.LinkPath, in.Path))
	if in.LinkPath != "" && recognition.Method == detect.NotHandoff && !recognition.IsDisabled && !recognition.IsNamedAsHandoff {
		recognition = in.detectAt(outline, in.Path)
	}
	return note.Source{
		Doc: in.Doc, Outline: outline, Path: in.Path, RepositoryRoot: in.RepositoryRoot, Trackers: in.getConfig().Trackers,
		Recognition: recognition,
	}
}

func (in *Input) detectAt(outline *contract.Outline, absolutePath string) detect.Result {
	config := in.getConfig()
	path, isInside := pathutil.Relative(in.RepositoryRoot, absolutePath)
	if !isInside && absolutePath != "" {
		path = filepath.Base(filepath.Dir(absolutePath)) + "/" + filepath.Base(absolutePath)
	}
	settingsPath, _ := pathutil.Relative(config.Root, absolutePath)
	return detect.Detect(&config.Catalog, outline, detect.Location{Path: path, SettingsPath: settingsPath, ForcedContract: in.ForcedContract})
}

// WarmCaches builds the lazily initialized tables, so that a caller can do so concurrently with reading the document.
func WarmCaches() {
	// The phrase dictionary comes second, because the caller is probably building it already.
	contract.Freeform()
	document.Tokenize("")
	timestamp.Parse("10:30")
}

// Detect returns whether and why in is a handoff. It queries no fact.
func Detect(in Input) detect.Result { return in.getSource().Recognition }

// Summarize returns the summary of in, and whether in is a handoff. It queries no fact.
func Summarize(in Input) (history.Summary, bool) {
	source := in.getSource()
	if source.Recognition.Method == detect.NotHandoff {
		return history.Summary{}, false
	}
	return history.Summarize(note.Parse(source)), true
}

// Handoff is one analysis run, for use on one goroutine. It caches results, so reopen it when the text or a fact changes.
type Handoff struct {
	in   Input
	note *note.Note
	// repo and verifier are nil until resolveCheckout is called.
	repo       *repo.Context
	verifier   *verify.Verifier
	pastReason *fact.Fact[string]
	verified   []claim.Verified
	findings   []rule.Finding
	// isPickup verifies the claims as current even if the handoff is archived.
	isPickup bool
}

// Open starts an analysis run. It returns nil if in is not a handoff.
func Open(in Input) *Handoff {
	source := in.getSource()
	if source.Recognition.Method == detect.NotHandoff {
		return nil
	}
	return openSource(in, source)
}

func openSource(in Input, source note.Source) *Handoff {
	h := &Handoff{in: in, note: note.Parse(source)}
	h.resolveCheckout()
	return h
}

// resolveCheckout is the first step that queries facts.
func (h *Handoff) resolveCheckout() {
	if h.repo == nil {
		h.repo = h.note.ResolveCheckout(h.in.getEnvironment())
		h.verifier = registry.NewVerifier(h.repo, h.note.Recognition.IsExplicit())
	}
}

func (in *Input) getEnvironment() repo.Environment {
	return repo.Environment{
		Facts: in.Facts, Now: in.Now, Home: in.Home, FallbackDirectory: in.FallbackDirectory, WorkspaceDirectories: in.WorkspaceDirectories,
		NewSpans: in.NewSpans, IsTreeStashed: in.IsTreeStashed,
	}
}

// Contract returns the name of the selected or inferred contract.
func (h *Handoff) Contract() string { return h.note.Recognition.Contract.Name }

// FindCompanion returns the candidate paths and the contract of the skill that the summary in references. It queries no fact.
func FindCompanion(in Input) ([]string, *contract.Contract) {
	if in.Doc == nil {
		return nil, nil
	}
	source := in.getSource()
	spec := source.Recognition.Contract
	if !source.Recognition.IsExplicit() || spec.Companion == "" || spec.HasTrait(contract.PermanentSkill) {
		return nil, nil
	}
	if n := note.Parse(source); n.Companion != nil && !n.HasUnknownSections {
		return n.ListCandidatePaths(n.Companion, in.Home), in.getConfig().Catalog.Lookup(n.Contract.Companion)
	}
	return nil, nil
}
