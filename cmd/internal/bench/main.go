// Command bench times handoff and other markdown tools as subprocesses, and prints the results as markdown.
// Run it from the repository root.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one benchmark run. It implements the subset of testing.TB that lsptest needs.
type bench struct {
	tempDirectory, handoff, rumdl, marksman string
	cleanups                                []func()
}

func (*bench) Helper() {}

func (*bench) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func (b *bench) Cleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// stopServers runs the registered cleanups in reverse order.
func (b *bench) stopServers() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	flag.StringVar(&b.rumdl, "rumdl", "rumdl", "the rumdl `program` itself, not npm's launcher for it")
	flag.StringVar(&b.marksman, "marksman", "", "the marksman `program`, if it is to be timed")
	only := flag.String("only", "server,requests,commands", "the `parts` to run")
	flag.Usage = func() {
		log.Print("usage: go run ./cmd/internal/bench [flags] [HANDOFF...]\n\n" +
			"Each handoff named is timed in its own repository, offline, in addition to the generated ones.")
		flag.PrintDefaults()
	}
	flag.Parse()

	tempDirectory := must(os.MkdirTemp("", "handoff-bench"))
	defer os.RemoveAll(tempDirectory)
	defer b.stopServers()
	b.tempDirectory = must(filepath.EvalSymlinks(tempDirectory))
	b.handoff, b.rumdl = b.buildProgram("./cmd/handoff"), must(filepath.Abs(must(exec.LookPath(b.rumdl))))
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		panicOnError(os.Setenv(name, filepath.Join(b.tempDirectory, name)))
	}
	repo := b.createRepository("large", 10_000, 10_000)
	paths := []string{repo.writeFile("small/HANDOFF.md", repo.generateHandoff(7_000)),
		repo.writeFile("large/HANDOFF.md", repo.generateHandoff(250_000))}
	for _, name := range flag.Args() {
		paths = append(paths, must(filepath.Abs(name)))
	}
	if strings.Contains(*only, "server") {
		b.benchmarkServers(paths)
	}
	if strings.Contains(*only, "requests") {
		b.benchmarkRequests(paths)
	}
	if strings.Contains(*only, "commands") {
		b.benchmarkCommands(repo)
	}
}

// buildProgram builds source with release flags and returns the path of a copy, since the linker's output file starts more slowly.
func (b *bench) buildProgram(source string) string {
	program := filepath.Join(b.tempDirectory, strings.TrimSuffix(filepath.Base(source), ".go"))
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program+".linked", source)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	panicOnError(build.Run())
	panicOnError(os.WriteFile(program, must(os.ReadFile(program+".linked")), 0o755))
	return program
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	panicOnError(err)
	return value
}

// durations contains the samples of one measurement.
type durations []time.Duration

func (t durations) percentile(percent int) time.Duration {
	return slices.Sorted(slices.Values(t))[(len(t)-1)*percent/100]
}

func (t durations) median() time.Duration { return t.percentile(50) }

func sampleDurations(count int, operation func()) durations {
	samples := make(durations, count)
	for i := range samples {
		start := time.Now()
		operation()
		samples[i] = time.Since(start)
	}
	return samples
}

// sampleInterleaved alternates first and second, so that changes in machine load affect both equally.
func sampleInterleaved(count int, first, second func()) (firstSamples, secondSamples durations) {
	for range count {
		firstSamples, secondSamples = append(firstSamples, sampleDurations(1, first)...), append(secondSamples, sampleDurations(1, second)...)
	}
	return firstSamples, secondSamples
}

func formatMilliseconds(d time.Duration) string {
	value := float64(d) / float64(time.Millisecond)
	switch {
	case value < 1:
		return fmt.Sprintf("%.2f ms", value)
	case value < 100:
		return fmt.Sprintf("%.1f ms", value)
	}
	return fmt.Sprintf("%.0f ms", value)
}

func formatRatio(a, b time.Duration) string {
	if a < b {
		return fmt.Sprintf("%.2f×", float64(a)/float64(b))
	}
	return fmt.Sprintf("%.1f×", float64(a)/float64(b))
}

func printHeader(cells ...string) {
	fmt.Println()
	printRow(cells...)
	fmt.Println("|" + strings.Repeat("---|", len(cells)))
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
