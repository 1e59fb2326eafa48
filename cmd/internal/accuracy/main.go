// Command accuracy scores a handoff binary against the labels in testdata/accuracy and prints markdown tables.
// It reads local clones only. Run it from the root of the checkout.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/parallel"
)

type evaluator struct {
	manifestDirectory, clonesDirectory, cacheDirectory, binary string
	// stateDirectory replaces the user's configuration and cache directories, so that neither affects the results.
	stateDirectory string
	setNames       []string
	sampleSize     int
	verbose        bool
}

func main() {
	log.SetFlags(0)
	var e evaluator
	flag.StringVar(&e.manifestDirectory, "manifest", "testdata/accuracy", "`directory` with one subdirectory for each set")
	flag.StringVar(&e.clonesDirectory, "repositories", "", "`directory` with a clone of each repository, named OWNER+NAME (required)")
	flag.StringVar(&e.cacheDirectory, "cache", "", "`directory` in which the checkouts are built and kept (required)")
	flag.StringVar(&e.binary, "handoff", "handoff", "the `binary` to score")
	flag.IntVar(&e.sampleSize, "label", 0, "print the unlabelled warnings in a sample of this `size`, and no tables")
	flag.BoolVar(&e.verbose, "verbose", false, "list the failed trials after the tables")
	flag.Usage = func() {
		log.Print("usage: go run ./cmd/internal/accuracy -repositories DIRECTORY -cache DIRECTORY [flags] [SET...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if e.clonesDirectory == "" || e.cacheDirectory == "" {
		flag.Usage()
		os.Exit(2)
	}
	e.setNames = flag.Args()
	if err := e.run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// resolvePaths makes the paths absolute, because subprocesses run in the checkouts.
func (e *evaluator) resolvePaths() (err error) {
	if e.binary, err = exec.LookPath(e.binary); err != nil {
		return err
	}
	for _, path := range []*string{&e.binary, &e.clonesDirectory, &e.cacheDirectory} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	return nil
}

func (e evaluator) run(output io.Writer) error {
	if e.sampleSize > 0 {
		e.setNames = []string{warningsSet}
	}
	sets, err := readManifest(e.manifestDirectory, e.setNames)
	if err != nil {
		return err
	}
	if err = errors.Join(e.resolvePaths(), e.checkClones(sets)); err != nil {
		return err
	}
	if e.stateDirectory, err = os.MkdirTemp("", "handoff-accuracy-"); err != nil {
		return err
	}
	defer os.RemoveAll(e.stateDirectory)
	trials := make([][]trial, len(sets))
	for index, s := range sets {
		if s.name != warningsSet {
			trials[index], err = collectResults(s.cases, func(c handoffCase) ([]trial, error) { return e.scoreCase(c, s.statements) })
			if err != nil {
				return err
			}
			continue
		}
		warnings, err := collectResults(s.cases, e.findWarnings)
		if err != nil {
			return err
		}
		if e.sampleSize > 0 {
			printUnlabelled(output, sampleWarnings(warnings, e.sampleSize), s.warningLabels)
			return nil
		}
		trials[index] = scoreWarnings(warnings, s.warningLabels)
	}
	e.printResults(output, sets, trials)
	return nil
}

// collectResults calls evaluate for the cases concurrently and concatenates the results in case order.
func collectResults[T any](cases []handoffCase, evaluate func(handoffCase) ([]T, error)) ([]T, error) {
	results, errs := make([][]T, len(cases)), make([]error, len(cases))
	parallel.ForEach(len(cases), 1, func(index int) {
		if results[index], errs[index] = evaluate(cases[index]); errs[index] != nil {
			errs[index] = fmt.Errorf("%s: %w", cases[index].caseKey, errs[index])
		}
	})
	return slices.Concat(results...), errors.Join(errs...)
}

// printResults prints a table for each set. trials is parallel to sets.
func (e evaluator) printResults(output io.Writer, sets []labelledSet, trials [][]trial) {
	for index, s := range sets {
		fmt.Fprintf(output, "## %s (%d handoffs)\n\n| Measure | Result |\n|---|---|\n", s.name, len(s.cases))
		var failures strings.Builder
		for _, m := range measures {
			count, total := 0, 0
			for _, t := range trials[index] {
				if t.measure != m.name {
					continue
				}
				total++
				if t.counted {
					count++
				}
				if t.counted != m.expected && t.description != "" {
					fmt.Fprintf(&failures, "    %s %s\n", m.name, t.description)
				}
			}
			if total > 0 {
				fmt.Fprintf(output, "| `%s` | %.1f%% (%d of %d) |\n", m.name, 100*float64(count)/float64(total), count, total)
			}
		}
		fmt.Fprintln(output)
		if e.verbose {
			fmt.Fprintln(output, failures.String())
		}
	}
}
