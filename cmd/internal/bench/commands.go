package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// runCommand runs args in r.dir with input on standard input. Exit status 1 (findings) is not a failure.
func (r *repository) runCommand(input string, args ...string) {
	program := exec.Command(args[0], args[1:]...)
	program.Dir = r.dir
	if input != "" {
		program.Stdin = strings.NewReader(input)
	}
	if exit, ok := errors.AsType[*exec.ExitError](program.Run()); ok && exit.ExitCode() != 1 {
		panic(fmt.Sprintf("%q: %v", args, exit))
	}
}

func (r *repository) timeCommand(count int, args ...string) durations {
	r.runCommand("", args...)
	return sampleDurations(count, func() { r.runCommand("", args...) })
}

func (b *bench) benchmarkCommands(repo *repository) {
	printHeader("Operation", "handoff", "Baseline", "Baseline time", "Ratio")
	printComparison := func(label string, samples durations, baseline string, baselineSamples durations) {
		printRow(label, formatMilliseconds(samples.median()), baseline, formatMilliseconds(baselineSamples.median()),
			formatRatio(baselineSamples.median(), samples.median()))
	}
	printSingle := func(label string, samples durations) {
		printRow(label, formatMilliseconds(samples.median()), "", "", "")
	}

	ids := writeIDHandoff(repo)
	printComparison("`check` of 200 commits, branches and paths", repo.timeCommand(21, b.handoff, "check", "--offline", "ids"),
		"one git process per id",
		sampleDurations(5, func() {
			for _, id := range ids {
				repo.runCommand("", "git", "cat-file", "-e", id)
			}
		}))
	emptyProgram := b.buildProgram(repo.writeFile("../bare.go", "package main\n\nfunc main() {}\n"))
	for _, name := range []string{"main.go", "docs/guide.md"} {
		path := repo.writeFile(name, strings.Repeat(repo.generateSentence()+"\n\n", 50))
		event := string(must(json.Marshal(map[string]any{
			"hook_event_name": "PostToolUse", "tool_name": "Write", "cwd": repo.dir, "tool_input": map[string]string{"file_path": path},
		})))
		samples, baselineSamples := sampleInterleaved(301, func() { repo.runCommand(event, b.handoff, "hook") },
			func() { repo.runCommand(event, emptyProgram) })
		printComparison("`hook` on `"+name+"`", samples, "a bare Go program", baselineSamples)
	}
	for _, size := range []string{"small", "large"} {
		path := filepath.Join(repo.dir, size, "HANDOFF.md")
		printSingle("`check`, "+b.describeFile(path), repo.timeCommand(11, b.handoff, "check", "--offline", path))
		printSingle("`pickup`, "+b.describeFile(path), repo.timeCommand(11, b.handoff, "pickup", "--offline", path))
		unquoted := strings.NewReplacer("at `", "at ", "`, 2026", ", 2026").Replace(string(must(os.ReadFile(path))))
		printSingle("`check --fix`, "+b.describeFile(path), sampleDurations(5, func() {
			repo.runCommand("", b.handoff, "check", "--offline", "--fix", repo.writeFile("fix/HANDOFF.md", unquoted))
		}))
	}
	printSingle("`new`", sampleDurations(11, func() {
		panicOnError(os.RemoveAll(filepath.Join(repo.dir, ".aiskills")))
		repo.runCommand("", b.handoff, "new", "--offline", "compact")
	}))
	printSingle("`refresh`", repo.timeCommand(11, b.handoff, "refresh", "--offline", ".aiskills/HANDOFF.md"))

	for i := range 500 {
		repo.writeFile(fmt.Sprintf("many/handoff-%03d.md", i), repo.generateHandoff(7_000))
	}
	samples, baselineSamples := sampleInterleaved(7, func() { repo.runCommand("", b.handoff, "check", "--offline", "many") },
		func() { repo.runCommand("", b.rumdl, "check", "--no-cache", "many") })
	printComparison("`check` of a directory of 500 handoffs", samples, "`rumdl check --no-cache`", baselineSamples)

	wide := b.createRepository("wide", 5, 100_000)
	wide.writeFile("notes/HANDOFF.md", "# Handoff\n\nThe work is on `main`.\n")
	printSingle("`check`, finding the handoff among 100,000 files", wide.timeCommand(5, b.handoff, "check", "--offline"))
}

// writeIDHandoff writes a handoff with 200 ids to repo, and returns them as git object names.
func writeIDHandoff(repo *repository) (ids []string) {
	text := "# Handoff\n\n"
	for i := range 90 {
		commit, path := repo.commits[i][:9], repo.pickPath()
		text += fmt.Sprintf("- Commit `%s` changed `%s`\n", commit, path)
		ids = append(ids, commit, "HEAD:"+path)
	}
	for i := range 20 {
		branch := fmt.Sprintf("feat/part-%d", i)
		repo.runGit("", "branch", branch, repo.pickCommit())
		text += fmt.Sprintf("- See branch `%s`\n", branch)
		ids = append(ids, branch)
	}
	repo.writeFile("ids/HANDOFF.md", text)
	return ids
}
