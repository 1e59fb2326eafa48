package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const runTimeout = 2 * time.Minute

// item is a finding, a claim or a step in the binary's JSON output.
type item struct {
	Line, Column, EndLine, EndColumn               int
	Rule, Severity, Message, Kind, Verdict, Status string
}

func (i item) isWarning() bool { return i.Severity == "warning" || i.Severity == "error" }

// overlaps reports whether i and s share a character. Both ends are exclusive.
func (i item) overlaps(s span) bool {
	return (i.Line < s.line || i.Line == s.line && i.Column < s.column+s.length) &&
		(i.EndLine > s.line || i.EndLine == s.line && i.EndColumn > s.column)
}

type fileReport struct{ Findings, Claims []item }

func (f fileReport) hasWarning(s span) bool {
	return slices.ContainsFunc(f.Findings, func(finding item) bool { return finding.isWarning() && finding.overlaps(s) })
}

// report is the output of check (Files) or pickup (Steps, FirstAction).
type report struct {
	Files              []fileReport
	Steps, FirstAction []item
}

// runHandoff returns an error for output that is not JSON, so that a crash is not scored as a run without warnings.
func (e evaluator) runHandoff(c *checkout, subcommand string, args ...string) (result report, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), runTimeout)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, e.binary, append([]string{subcommand, "--offline", "--format", "json"}, args...)...)
	command.Dir, command.Stderr = c.directory, &stderr
	command.Env = append(os.Environ(), "TZ=UTC",
		"XDG_CONFIG_HOME="+filepath.Join(e.stateDirectory, "config"), "XDG_CACHE_HOME="+filepath.Join(e.stateDirectory, "cache"))
	output, runErr := command.Output()
	if err = json.Unmarshal(output, &result); err != nil {
		return result, fmt.Errorf("handoff %s in %s: %w\n%s", subcommand, c.directory, errors.Join(runErr, err), stderr.String())
	}
	return result, nil
}

func (e evaluator) checkFile(c *checkout, path string) (fileReport, error) {
	result, err := e.runHandoff(c, "check", path)
	if err != nil || len(result.Files) == 0 {
		return fileReport{}, err
	}
	return result.Files[0], nil
}
