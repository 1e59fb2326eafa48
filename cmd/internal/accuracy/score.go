package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxInventedCommits = 3

// measures lists the table rows in order, with the value of trial.counted in a passing trial.
var measures = []struct {
	name     string
	expected bool
}{
	{"recognised", true}, {"first_action_right", true},
	{"finished_steps_flagged", true}, {"open_steps_flagged", false}, {"open_steps_called_done", false},
	{"misleading_reported", true}, {"stale_called_holds", false}, {"true_warned", false}, {"invented_commits_warned", true},
	{"warnings_labelled", true}, {"warnings_right", true}, {"warnings_right_aged", true}, {"warnings_right_writing", true},
}

// wordPattern includes a leading colon or slash, so that part of a URL or a path does not match commitIDPattern.
var wordPattern, commitIDPattern = regexp.MustCompile(`[:/]?[\w-]+`), regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// trial is one observation for a measure. A failed trial is listed in verbose mode if it has a description.
type trial struct {
	measure     string
	counted     bool
	description string
}

func (e evaluator) scoreCase(h handoffCase, statements []statement) ([]trial, error) {
	c, err := e.buildCheckout(h, stateAged)
	if err != nil {
		return nil, err
	}
	c.runGit("checkout-index", "--force", "--index", "--", h.path) // An interrupted run may have left an invented commit id.
	content, readErr := os.ReadFile(filepath.Join(c.directory, h.path))
	file, checkErr := e.checkFile(c, h.path)
	detection, detectionErr := e.runHandoff(c, "check", "--only-handoffs", h.path)
	pickup, pickupErr := e.runHandoff(c, "pickup", h.path)
	if err = errors.Join(c.err, readErr, checkErr, detectionErr, pickupErr); err != nil {
		return nil, err
	}
	trials := []trial{{"recognised", len(detection.Files) > 0, h.String()}, scoreFirstAction(h, pickup)}
	lines := strings.Split(string(content), "\n")
	for _, s := range statements {
		if s.caseKey != h.caseKey {
			continue
		}
		text, err := getSpanText(lines, s.span)
		if err != nil {
			return nil, err
		}
		trials = append(trials, scoreStatement(s, file, pickup.Steps, fmt.Sprintf("%s:%d:%d %q", h, s.line, s.column, text))...)
	}
	inventedTrials, err := e.scoreInventedCommits(c, h, string(content))
	return append(trials, inventedTrials...), err
}

func getSpanText(lines []string, s span) (string, error) {
	if min(s.line, s.column, s.length) < 1 || s.line > len(lines) || s.column-1+s.length > utf8.RuneCountInString(lines[s.line-1]) {
		return "", fmt.Errorf("statement %+v is outside the file", s)
	}
	return string([]rune(lines[s.line-1])[s.column-1:][:s.length]), nil
}

func scoreFirstAction(h handoffCase, pickup report) trial {
	actions := pickup.FirstAction
	if pickup.Steps != nil {
		actions = pickup.Steps[:min(1, len(pickup.Steps))]
	}
	var lines []int
	for _, action := range actions {
		lines = append(lines, action.Line)
	}
	isRight := len(lines) == 0
	if h.firstActionLine > 0 {
		isRight = len(lines) == 1 && h.firstActionLine <= lines[0] && lines[0] <= h.firstActionEndLine
	}
	return trial{"first_action_right", isRight, fmt.Sprintf("%s: expected line %d, got %v", h, h.firstActionLine, lines)}
}

func scoreStatement(s statement, file fileReport, steps []item, description string) (trials []trial) {
	verdicts, statuses := map[string]bool{}, map[string]bool{}
	for _, claim := range file.Claims {
		if claim.Kind != "time" && claim.overlaps(s.span) {
			verdicts[claim.Verdict] = true
		}
	}
	for _, step := range steps {
		if step.Line <= s.line && s.line <= step.EndLine {
			statuses[step.Status] = true
		}
	}
	isDone := statuses["done"] || statuses["obsolete"]
	isFlagged, isStep := isDone || statuses["likely-done"], s.kind == "step"
	if s.label == "misleading" {
		trials = append(trials, trial{"misleading_reported", isFlagged || verdicts["differs"] || file.hasWarning(s.span), description})
	}
	switch {
	case isStep && s.label == "true":
		return append(trials, trial{"open_steps_flagged", isFlagged, description}, trial{"open_steps_called_done", isDone, description})
	case isStep:
		return append(trials, trial{"finished_steps_flagged", isFlagged, description})
	case s.label == "true":
		return append(trials, trial{"true_warned", file.hasWarning(s.span), description})
	}
	return append(trials, trial{"stale_called_holds", len(verdicts) == 1 && verdicts["holds"], description})
}

// scoreInventedCommits replaces real commit ids in content with random ones, one at a time, as an uncommitted edit.
func (e evaluator) scoreInventedCommits(c *checkout, h handoffCase, content string) (trials []trial, err error) {
	random, path := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(h.String())))), filepath.Join(c.directory, h.path)
	defer func() { err = errors.Join(err, c.err, os.WriteFile(path, []byte(content), 0o644)) }()
	matches := slices.DeleteFunc(wordPattern.FindAllStringIndex(content, -1), func(match []int) bool {
		word := content[match[0]:match[1]]
		return !commitIDPattern.MatchString(word) || c.pipeGit(word+"^{commit}\n", "cat-file", "--batch-check=%(objecttype)") != "commit"
	})
	for _, index := range random.Perm(len(matches))[:min(maxInventedCommits, len(matches))] {
		start, end := matches[index][0], matches[index][1]
		// The prefix guarantees a letter and a digit, without which the id would be a word or a number.
		invented := fmt.Sprintf("c4%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64())[:end-start]
		if err = os.WriteFile(path, []byte(content[:start]+invented+content[end:]), 0o644); err != nil {
			return nil, err
		}
		file, err := e.checkFile(c, h.path)
		if err != nil {
			return nil, err
		}
		lines := strings.Split(content[:start], "\n")
		s := span{len(lines), utf8.RuneCountInString(lines[len(lines)-1]) + 1, len(invented)}
		description := fmt.Sprintf("%s:%d:%d %s in place of %s", h, s.line, s.column, invented, content[start:end])
		trials = append(trials, trial{"invented_commits_warned", file.hasWarning(s), description})
	}
	return trials, nil
}
