package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxSampledPerRule limits the warnings of one rule in one checkout, so that no handoff dominates a sample.
	maxSampledPerRule = 5
	contextLineCount  = 3
)

type warning struct {
	warningKey
	message, sourceLine, context string
}

// formatRow returns the row of labels.tsv for k, without the label.
func (k warningKey) formatRow() string {
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%d", k.repository, k.commit, k.path, k.state, k.rule, k.line, k.column)
}

// findWarnings returns the warnings and errors for h in each state, one for each warningKey.
// It omits secrets, because their labels would publish the positions of real credentials.
func (e evaluator) findWarnings(h handoffCase) (warnings []warning, err error) {
	for _, state := range states {
		c, err := e.buildCheckout(h, state)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(c.directory, h.path)
		content, readErr := os.ReadFile(path)
		file, checkErr := e.checkFile(c, h.path)
		if err = errors.Join(readErr, checkErr); err != nil {
			return nil, err
		}
		lines := strings.Split(string(content), "\n")
		for _, finding := range file.Findings {
			key := warningKey{h.caseKey, state, finding.Rule, finding.Line, finding.Column}
			isDuplicate := slices.ContainsFunc(warnings, func(w warning) bool { return w.warningKey == key })
			if finding.isWarning() && finding.Rule != "secret" && !isDuplicate {
				warnings = append(warnings, warning{key, finding.Message, lines[finding.Line-1], path + "\n" + formatContext(lines, finding.Line)})
			}
		}
	}
	return warnings, nil
}

func formatContext(lines []string, line int) string {
	var numbered []string
	for index, text := range lines {
		if max(index+1-line, line-index-1) <= contextLineCount {
			numbered = append(numbered, fmt.Sprintf("%4d %s", index+1, strings.TrimSuffix(text, "\r")))
		}
	}
	return strings.Join(numbered, "\n")
}

func scoreWarnings(warnings []warning, labels map[warningKey]string) (trials []trial) {
	for _, w := range warnings {
		label, isLabelled := labels[w.warningKey]
		trials = append(trials, trial{"warnings_labelled", isLabelled, ""})
		if isLabelled {
			description := fmt.Sprintf("%s:%d:%d %s [%s]", w.caseKey, w.line, w.column, w.message, w.rule)
			trials = append(trials, trial{"warnings_right", label == "right", ""}, trial{"warnings_right_" + w.state, label == "right", description})
		}
	}
	return trials
}

// sampleWarnings selects up to size warnings in hash order, so that the sample changes little between binaries.
// A statement that several versions or states of a handoff repeat is selected once.
func sampleWarnings(warnings []warning, size int) (sample []warning) {
	slices.SortFunc(warnings, func(a, b warning) int {
		hashA, hashB := sha256.Sum256([]byte(a.formatRow())), sha256.Sum256([]byte(b.formatRow()))
		return bytes.Compare(hashA[:], hashB[:])
	})
	counts := map[warningKey]int{}
	seenStatements := map[string]bool{}
	for _, w := range warnings {
		statement := fmt.Sprint(w.repository, w.rule, w.sourceLine, w.column)
		if seenStatements[statement] {
			continue
		}
		seenStatements[statement] = true
		group := warningKey{caseKey: w.caseKey, state: w.state, rule: w.rule}
		counts[group]++
		if counts[group] <= maxSampledPerRule && len(sample) < size {
			sample = append(sample, w)
		}
	}
	return sample
}

// printUnlabelled prints a row of labels.tsv with the label "?" for each unlabelled warning. All other lines start with "#".
func printUnlabelled(output io.Writer, warnings []warning, labels map[warningKey]string) {
	slices.SortFunc(warnings, func(a, b warning) int { return strings.Compare(a.formatRow(), b.formatRow()) })
	for _, w := range warnings {
		if labels[w.warningKey] == "" {
			fmt.Fprintf(output, "%s\t?\n# %s\n", w.formatRow(), strings.ReplaceAll(w.message+"\n"+w.context, "\n", "\n# "))
		}
	}
}
