package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"handoff/analysis/probe/git/gittest"
)

// repository is a generated checkout.
type repository struct {
	dir string
	// commits contains the ids of the 500 newest commits, newest first.
	commits   []string
	fileCount int
	random    *rand.Rand
}

func (b *bench) createRepository(name string, commitCount, fileCount int) *repository {
	r := &repository{dir: filepath.Join(b.tempDirectory, name), fileCount: fileCount, random: rand.New(rand.NewPCG(1, 1))}
	panicOnError(os.Mkdir(r.dir, 0o755))
	r.runGit("", "init", "-q", "-b", "main")
	r.runGit(gittest.BuildHistoryScript(commitCount, fileCount), "fast-import", "--quiet")
	r.runGit("", "reset", "-q", "--hard")
	// git rereads every file whose mtime is not older than the index, which is atypical of a checkout in use.
	time.Sleep(time.Second)
	r.runGit("", "update-index", "--refresh", "--force-write-index")
	r.commits = strings.Fields(r.runGit("", "rev-list", "-500", "HEAD"))
	return r
}

func (r *repository) runGit(input string, args ...string) string {
	git := exec.Command("git", args...)
	git.Dir, git.Stdin = r.dir, strings.NewReader(input)
	return string(must(git.Output()))
}

func (r *repository) writeFile(name, text string) string {
	path := filepath.Join(r.dir, name)
	panicOnError(os.MkdirAll(filepath.Dir(path), 0o755))
	panicOnError(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (r *repository) pickCommit() string { return r.commits[r.random.IntN(len(r.commits))][:9] }

func (r *repository) pickPath() string { return gittest.HistoryPath(r.random.IntN(r.fileCount)) }

func (r *repository) generateSentence() string {
	words := strings.Fields(`the a parser retry upload cache test fails passes when after because we it should not now queue worker config flag
		request handler timeout schema migration review is was and with for from client server error path value next check run keep open`)
	picked := make([]string, 6+r.random.IntN(14))
	for i := range picked {
		picked[i] = words[r.random.IntN(len(words))]
	}
	return "The " + strings.Join(picked, " ") + "."
}

// generateHandoff returns about size bytes in the lineage contract, which has the most rules, with an outdated HEAD.
func (r *repository) generateHandoff(size int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "<!-- handoff: lineage -->\n\n# Session handoff\n\n- **Written:** 2026-01-02 10:30 UTC\n- **Repository:** `%s`\n"+
		"- **Branch:** `main`\n- **HEAD:** `%s`\n- **Tree:** dirty\n", r.dir, r.commits[3][:9])
	sections := []string{
		"Your first task", "Identity and authority", "What was built", "Decisions, each with its why", "Gotchas and observations",
		"Skills, tools and MCPs used", "Files to read, in order", "Live state you inherit", "Pending work, in priority order",
		"Conventions the owner cares about",
	}
	for i, name := range sections {
		fmt.Fprintf(&text, "\n## %d · %s\n\n", i, name)
		if i == 3 {
			text.WriteString("| Decision | Alternatives rejected | Why | Decided by |\n|---|---|---|---|\n")
		}
		for item := 1; text.Len() < size*(i+1)/len(sections); item++ {
			switch i {
			case 0, 1, 9:
				fmt.Fprintf(&text, "%s %s\n%s\n\n", r.generateSentence(), r.generateSentence(), r.generateSentence())
			case 3:
				fmt.Fprintf(&text, "| %s | %s | %s | the owner |\n", r.generateSentence(), r.generateSentence(), r.generateSentence())
			case 6, 8:
				fmt.Fprintf(&text, "%d. `%s/%s`: %s\n", item, r.dir, r.pickPath(), r.generateSentence())
			case 7:
				fmt.Fprintf(&text, "- PERISHABLE, measured 10:30: PR `#%d` is open. %s Re-verify: `gh pr view %[1]d`\n", 100+item, r.generateSentence())
			default:
				fmt.Fprintf(&text, "- measured at `%s`, 2026-01-02: %s\n  %s\n", r.pickCommit(), r.generateSentence(), r.generateSentence())
			}
		}
	}
	return text.String()
}
