package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// warningsSet names the set whose labels describe the binary's warnings and not the handoffs' statements.
const warningsSet = "warnings"

// caseKey identifies a handoff by the commit that wrote it.
type caseKey struct{ repository, commit, path string }

func (k caseKey) String() string { return fmt.Sprintf("%s %.8s %s", k.repository, k.commit, k.path) }

type handoffCase struct {
	caseKey
	laterCommit                         string
	firstActionLine, firstActionEndLine int
}

// span is a range within a line. line and column start at 1; column and length count code points.
type span struct{ line, column, length int }

type statement struct {
	caseKey
	span
	kind, label string
}

type warningKey struct {
	caseKey
	state, rule  string
	line, column int
}

type labelledSet struct {
	name          string
	cases         []handoffCase
	statements    []statement
	warningLabels map[warningKey]string
}

// readManifest reads the named sets, or all sets if names is empty.
func readManifest(directory string, names []string) ([]labelledSet, error) {
	entries, err := os.ReadDir(directory)
	if len(names) == 0 {
		for _, entry := range slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !entry.IsDir() }) {
			names = append(names, entry.Name())
		}
	}
	sets := make([]labelledSet, len(names))
	for index, name := range names {
		sets[index] = labelledSet{name: name, warningLabels: map[warningKey]string{}}
		err = errors.Join(err, sets[index].readTables(filepath.Join(directory, name)))
	}
	return sets, err
}

func (s *labelledSet) readTables(directory string) error {
	var c handoffCase
	caseColumns := []any{&c.repository, &c.commit, &c.path, &c.laterCommit, &c.firstActionLine, &c.firstActionEndLine}
	appendCase := func() { s.cases = append(s.cases, c) }
	if s.name == warningsSet {
		var key warningKey
		var label string
		return errors.Join(
			readTable(filepath.Join(directory, "cases.tsv"), appendCase, caseColumns[:4]...),
			readTable(filepath.Join(directory, "labels.tsv"), func() { s.warningLabels[key] = label },
				&key.repository, &key.commit, &key.path, enumColumn{&key.state, states}, &key.rule, &key.line, &key.column,
				enumColumn{&label, []string{"right", "wrong"}}))
	}
	var row statement
	return errors.Join(
		readTable(filepath.Join(directory, "cases.tsv"), appendCase, caseColumns...),
		readTable(filepath.Join(directory, "statements.tsv"), func() { s.statements = append(s.statements, row) },
			&row.repository, &row.commit, &row.path, &row.line, &row.column, &row.length, &row.kind,
			enumColumn{&row.label, []string{"true", "stale", "misleading"}}))
}

type enumColumn struct {
	target *string
	values []string
}

// readTable parses each tab-separated row after the header into columns (*string, *int or enumColumn), then calls onRow.
func readTable(path string, onRow func(), columns ...any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for index, row := range strings.Split(strings.TrimSpace(string(content)), "\n")[1:] {
		fields := strings.Split(strings.TrimSpace(row), "\t")
		if len(fields) != len(columns) {
			return fmt.Errorf("%s:%d: expected %d fields, got %d", path, index+2, len(columns), len(fields))
		}
		for columnIndex, field := range fields {
			switch column := columns[columnIndex].(type) {
			case *string:
				*column = field
			case *int:
				*column, err = strconv.Atoi(field)
			case enumColumn:
				*column.target = field
				if !slices.Contains(column.values, field) {
					err = fmt.Errorf("expected one of %q, got %q", column.values, field)
				}
			}
			if err != nil {
				return fmt.Errorf("%s:%d: %w", path, index+2, err)
			}
		}
		onRow()
	}
	return nil
}
