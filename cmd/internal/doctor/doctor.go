// Package doctor diagnoses git, the repository, the forge and the settings, and suggests fixes.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/rule"
	"handoff/analysis/settings"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/setup"
	"handoff/cmd/internal/terminal"
	"handoff/snippets"
)

// status is the result of one diagnostic check.
type status struct {
	label string
	style terminal.Style
}

var (
	statusOK   = status{"ok", terminal.Green}
	statusNote = status{"note", terminal.Yellow}
	statusFail = status{"fail", terminal.Red}
)

// Doctor prints each result to Output immediately, so that a slow check is identifiable.
type Doctor struct {
	Workspace *workspace.Workspace
	Output    io.Writer
	// IsOffline must equal workspace.Options.Offline. Run sets HasFailure if a check fails.
	IsOffline, HasFailure bool
}

// Run checks the environment of path, which is a file, a directory, or "" for the working directory.
func (d *Doctor) Run(ctx context.Context, version, path string) error {
	dir, err := workspace.ResolvePath(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("%s: no such file", path)
	}
	if !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	d.Workspace.SetDirectories([]string{dir})

	if problem := setup.DescribePathProblem(); problem != "" {
		d.printResult(statusNote, "handoff", "version "+version, problem)
	} else {
		d.printResult(statusOK, "handoff", "version "+version)
	}
	effective := d.Workspace.Settings(workspace.File{})
	d.checkSettings(effective)
	root := ""
	if d.checkGit(ctx) {
		root = d.checkRepository(ctx, dir)
	}
	if root != "" {
		d.checkForge(ctx, root, d.IsOffline || effective.Offline)
	}
	if info.IsDir() {
		d.checkHandoffs(ctx, cmp.Or(root, dir))
	} else {
		d.checkFile(workspace.Read(path))
	}
	return ctx.Err()
}

func (d *Doctor) printResult(s status, subject, text string, details ...string) {
	d.HasFailure = d.HasFailure || s == statusFail
	label := terminal.NewPainter(d.Output).Paint(s.style, fmt.Sprintf("%-4s", s.label))
	fmt.Fprintf(d.Output, "%s  %-10s  %s\n", label, subject, rule.SanitizeLine(text))
	for _, detail := range details {
		fmt.Fprintf(d.Output, "%18s%s\n", "", rule.SanitizeLine(detail))
	}
}

func (d *Doctor) checkSettings(effective *settings.Settings) {
	if len(effective.Files) == 0 {
		userFile := cmp.Or(settings.UserFile(), "$XDG_CONFIG_HOME/handoff/config.toml")
		d.printResult(statusOK, "settings", "no settings file; the defaults apply",
			"user settings go in "+userFile+", repository settings in "+settings.FileName)
	}
	for _, file := range effective.Files {
		var problems []string
		for _, problem := range effective.Problems {
			if problem.Path == file {
				problems = append(problems, fmt.Sprintf("line %d: %s", problem.Line, problem.Message))
			}
		}
		if problems == nil {
			d.printResult(statusOK, "settings", terminal.FormatPath(file))
		} else {
			d.printResult(statusFail, "settings", terminal.FormatPath(file), problems...)
		}
	}
}

func (d *Doctor) checkHandoffs(ctx context.Context, dir string) {
	files, err := d.Workspace.Find(ctx, dir)
	var names []string
	for _, file := range files {
		names = append(names, terminal.FormatPath(file.Path))
	}
	switch {
	case err != nil:
		d.printResult(statusFail, "handoffs", err.Error())
	case names == nil:
		d.printResult(statusNote, "handoffs", "none found",
			"`handoff new` creates one; `handoff doctor FILE` shows why a file is not recognized")
	default:
		d.printResult(statusOK, "handoffs", snippets.FormatList(names))
	}
}

func (d *Doctor) checkFile(file workspace.File) {
	const subject = "file"
	if file.Err != nil {
		d.printResult(statusFail, subject, file.Err.Error())
		return
	}
	in, name := d.Workspace.Input(file), terminal.FormatPath(file.Path)
	recognition := analysis.Detect(in)
	if recognition.Method == detect.NotHandoff {
		advice := fmt.Sprintf("to make it one, start it with %s, or add a glob under [contracts] in %s",
			contract.FormatDeclaration(contract.FreeformName), settings.FileName)
		if recognition.IsDisabled {
			advice = "to check it, remove its opt-out or its glob in the exclude setting"
		}
		d.printResult(statusNote, subject, name+" is not a handoff: "+recognition.Reason, advice)
		return
	}
	description := fmt.Sprintf("%s is a handoff (%s): %s", name, recognition.Contract.Name, recognition.Reason)
	switch {
	case recognition.UnknownName != "":
		d.printResult(statusFail, subject, description,
			settings.FormatUnknownName("contract", recognition.UnknownName, in.Config.Catalog.Names()))
	case recognition.Method == detect.BySections:
		d.printResult(statusOK, subject, description,
			"start it with "+contract.FormatDeclaration(recognition.Contract.Name)+" to turn on all of that contract's rules")
	default:
		d.printResult(statusOK, subject, description)
	}
}
