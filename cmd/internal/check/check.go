// Package check resolves path arguments to handoffs, checks them and builds a report.
package check

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis"
	"handoff/analysis/rule"
	"handoff/analysis/settings"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/report"
	"handoff/cmd/internal/terminal"
)

// StdinPath is the path argument for standard input.
const StdinPath = "-"

// Request contains the arguments of `handoff check`.
type Request struct {
	// Paths are files and directories. If it is empty, the workspace's repository is searched.
	Paths []string
	// Stdin is the content of StdinPath. Contract must equal workspace.Options.Contract.
	Stdin, Contract         string
	ShouldFix, OnlyHandoffs bool
}

type checker struct {
	Request
	*workspace.Workspace
	report report.Report
	files  []workspace.File
	// unrecognized contains the files that are named as handoffs but not recognized by content.
	unrecognized []workspace.File
	seenPaths    map[string]bool
	seenSettings map[*settings.Settings]bool
}

// Run checks the paths of request. An error that affects one path becomes a Failure in the report.
func Run(ctx context.Context, w *workspace.Workspace, request Request) (*report.Report, error) {
	c := &checker{Request: request, Workspace: w, seenPaths: map[string]bool{}, seenSettings: map[*settings.Settings]bool{}}
	if len(c.Paths) == 0 {
		directory := w.Input(workspace.File{}).FallbackDirectory
		c.Paths = []string{cmp.Or(w.Input(newPlaceholderFile(directory)).RepositoryRoot, directory)}
	}
	for _, path := range c.Paths {
		if err := c.addPath(ctx, path); err != nil {
			return nil, err
		}
	}
	c.addCompanions()
	isFixed := c.applyFixes(ctx)
	// Any cached forge result was fetched by applyFixes, so it is recent.
	results := workspace.EvaluateAll(ctx, w, c.files, workspace.Policy{MaxRemoteAge: workspace.AnyAge}, workspace.Check)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	for i, result := range results {
		switch file := c.files[i]; {
		case result.Err != nil:
			c.addFailure(file.Path, result.Err)
		case result.Value == nil:
			reason := analysis.Detect(w.Input(file)).Reason
			c.report.Skipped = append(c.report.Skipped, rule.SanitizeLine(formatPath(file.Path))+" is not checked: "+reason)
		default:
			c.addResult(file, result.Value, isFixed[i])
		}
	}
	c.checkUnrecognized()
	return &c.report, nil
}

func (c *checker) addResult(file workspace.File, result *workspace.Report, isFixed bool) {
	checked := &report.File{Path: formatPath(file.Path), Doc: file.Doc, Report: result, IsFixed: isFixed}
	if in := c.Input(file); in.RepositoryRoot != "" {
		checked.RepositoryPath, _ = filepath.Rel(in.RepositoryRoot, cmp.Or(in.LinkPath, file.Path))
	}
	c.report.Files = append(c.report.Files, checked)
}

// checkUnrecognized reports the secrets in each file of c.unrecognized that was not checked in full.
func (c *checker) checkUnrecognized() {
	for _, file := range c.unrecognized {
		if c.seenPaths[file.Path] {
			continue
		}
		c.seenPaths[file.Path] = true
		input := c.Input(file)
		input.ForcedContract = nil // --contract does not apply to a file that is not a handoff.
		if findings := analysis.CheckSecrets(input); findings != nil {
			c.addResult(file, &workspace.Report{Findings: findings}, false)
		}
	}
}

// newPlaceholderFile returns a File for looking up the repository and settings of directory.
func newPlaceholderFile(directory string) workspace.File {
	return workspace.File{Path: filepath.Join(directory, "HANDOFF.md")}
}

func (c *checker) addPath(ctx context.Context, path string) error {
	if path == StdinPath {
		return c.addExplicitFile(workspace.Parse("", c.Stdin))
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		c.addFailure(path, errors.Unwrap(err))
	case info.Mode().IsRegular():
		return c.addExplicitFile(workspace.Read(path))
	case info.IsDir():
		return c.addDirectory(ctx, path)
	default:
		c.addFailure(path, errors.New("not a regular file; pipe a stream to `handoff check -`"))
	}
	return nil
}

func (c *checker) addDirectory(ctx context.Context, path string) error {
	files, err := c.FindMatching(ctx, path, c.NeedsCheck)
	if err != nil {
		c.addFailure(path, err)
		return nil
	}
	for _, file := range files {
		file.Selection = analysis.Discovered
		if err := c.addFile(file); err != nil {
			return err
		}
	}
	directory, err := workspace.ResolvePath(path)
	if err != nil || len(files) > 0 {
		return err
	}
	// An invalid setting may be the reason that files is empty.
	return c.validateSettings(newPlaceholderFile(directory))
}

func (c *checker) addExplicitFile(file workspace.File) error {
	if c.OnlyHandoffs {
		file.Selection = analysis.Listed
	}
	// Undecodable standard input has no file name that could exclude it.
	file.AssumeHandoff = !c.OnlyHandoffs || c.IsHandoff(file) || file.Path == "" && file.Err != nil
	if !file.AssumeHandoff && !c.NeedsCheck(file) {
		return c.validateSettings(file)
	}
	return c.addFile(file)
}

func (c *checker) addFile(file workspace.File) error {
	switch {
	case !file.AssumeHandoff && file.Err == nil && !c.IsHandoff(file):
		c.unrecognized = append(c.unrecognized, file)
	case !c.seenPaths[file.Path]:
		c.seenPaths[file.Path], c.files = true, append(c.files, file)
	case file.Selection != analysis.Discovered:
		// A file that a search has already found keeps the findings of a named one.
		c.files[slices.IndexFunc(c.files, func(other workspace.File) bool { return other.Path == file.Path })] = file
	}
	return c.validateSettings(file)
}

// addCompanions adds the companion skill of each summary, replacing any entry of c.files with the same path.
func (c *checker) addCompanions() {
	for _, file := range c.files {
		skill, ok := c.FindCompanion(file)
		if !ok {
			continue
		}
		if index := slices.IndexFunc(c.files, func(other workspace.File) bool { return other.Path == skill.Path }); index >= 0 {
			c.files[index] = skill
		} else {
			c.seenPaths[skill.Path], c.files = true, append(c.files, skill)
		}
	}
}

// validateSettings reports the problems in the settings of file, and returns an error if they do not define c.Contract.
func (c *checker) validateSettings(file workspace.File) error {
	effective := c.Settings(file)
	if c.seenSettings[effective] {
		return nil
	}
	c.seenSettings[effective] = true
	c.report.HasUnreadableSettings = c.report.HasUnreadableSettings || effective.HasUnreadableSource
	for _, problem := range effective.Problems {
		problem.Path = terminal.FormatPath(problem.Path)
		if !slices.Contains(c.report.Problems, problem) {
			c.report.Problems = append(c.report.Problems, problem)
		}
	}
	if catalog := &effective.Config.Catalog; c.Contract != "" && catalog.Lookup(c.Contract) == nil {
		return errors.New(settings.FormatUnknownName("contract", c.Contract, catalog.Names()))
	}
	return nil
}

// applyFixes rewrites c.files if ShouldFix is set, and reports by index which files changed.
func (c *checker) applyFixes(ctx context.Context) []bool {
	isFixed := make([]bool, len(c.files))
	for i, file := range c.files {
		if !c.ShouldFix || file.Err != nil {
			continue
		}
		fixed, editCount, err := c.Fix(ctx, file)
		c.files[i], isFixed[i] = fixed, editCount > 0
		if err != nil {
			c.addFailure(file.Path, err)
		}
	}
	return isFixed
}

func (c *checker) addFailure(path string, err error) {
	message := strings.TrimPrefix(err.Error(), path+": ")
	if rest, ok := strings.CutPrefix(err.Error(), path+" "); ok {
		message = "it " + rest
	}
	c.report.Failures = append(c.report.Failures, report.Failure{Path: formatPath(path), Message: rule.SanitizeLine(message)})
}

func formatPath(path string) string {
	if path == "" {
		return "<stdin>"
	}
	return terminal.FormatPath(path)
}
