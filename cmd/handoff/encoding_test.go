package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"handoff/analysis/document"
	"handoff/cmd/handofftest"
)

func newReplaceFunc(pairs ...string) func(string) string {
	return strings.NewReplacer(pairs...).Replace
}

func newRegexpReplaceFunc(pattern string, replace func(string) string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllStringFunc(text, replace) }
}

func newUTF16Encoder(order unicode.Endianness) func(string) string {
	return func(text string) string {
		text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return text
	}
}

// encodingVariants change a file's encoding or line endings only.
var encodingVariants = map[string]func(string) string{
	"CRLF":      newReplaceFunc("\n", "\r\n"),
	"CR":        newReplaceFunc("\n", "\r"),
	"BOM":       func(text string) string { return "\uFEFF" + text },
	"UTF-16 LE": newUTF16Encoder(unicode.LittleEndian),
	"UTF-16 BE": newUTF16Encoder(unicode.BigEndian),
}

// formattingVariants change whitespace, case, punctuation or date format, and preserve the meaning.
var formattingVariants = map[string]func(string) string{
	"no final newline":       func(text string) string { return strings.TrimRight(text, "\n") },
	"trailing spaces":        newReplaceFunc("\n", "  \n"),
	"tabs after marks":       newRegexpReplaceFunc(`(?m)^(#+|-|\d\.) |: |:\*\* `, newReplaceFunc(" ", "\t")),
	"tabs between words":     newRegexpReplaceFunc(`\w \w`, newReplaceFunc(" ", "\t")),
	"no-break between words": newRegexpReplaceFunc(`\w \w`, newReplaceFunc(" ", "\u00A0")),
	"no-break after labels":  newReplaceFunc(": ", ":\u00A0", ":** ", ":**\u00A0"),
	"no-break before colons": newReplaceFunc(": ", "\u00A0: ", ":** ", "\u00A0:** "),
	"no-break after marks":   newRegexpReplaceFunc(`(?m)^(#+|-|\d\.) `, newReplaceFunc(" ", "\u00A0")),
	"no-break everywhere":    newReplaceFunc(" ", "\u00A0"),
	"no-break before a time": newReplaceFunc(" 14:20", "\u202F14:20"),
	"smart quotes":           newReplaceFunc("'", "’"),
	"upper-case headings":    newRegexpReplaceFunc(`(?m)^##.*`, strings.ToUpper),
	"lower-case headings":    newRegexpReplaceFunc(`(?m)^##.*`, strings.ToLower),
	"upper-case labels":      newRegexpReplaceFunc(`(?m)^(- |\*\*)[A-Z][a-z ]+:`, strings.ToUpper),
	"lower-case labels":      newRegexpReplaceFunc(`(?m)^(- |\*\*)[A-Z][a-z ]+:`, strings.ToLower),
	"star bullets":           newRegexpReplaceFunc(`(?m)^- `, newReplaceFunc("-", "*")),
	"front matter":           func(text string) string { return "---\ntags: [uploads]\n---\n" + text },
	"a title above":          func(text string) string { return "Uploader notes\n\n" + text },
	"a date with slashes":    newReplaceFunc("2026-03-10", "2026/03/10"),
	"a date in words":        newReplaceFunc("2026-03-10", "10 March 2026"),
	"an American date":       newReplaceFunc("2026-03-10 14:20", "March 10, 2026 2:20 PM"),
	"a Japanese date":        newReplaceFunc("2026-03-10", "2026年3月10日"),
	"an ISO time":            newReplaceFunc("2026-03-10 14:20", "2026-03-10T14:20:00Z"),
}

// collectCheckResults returns each file's contract, findings and verdicts, without positions.
func collectCheckResults(sh *handofftest.Shell, paths ...string) map[string]string {
	var report struct {
		Files []struct {
			Path, Contract string
			Findings       []struct{ Rule, Severity string }
			Claims         []struct{ Kind, Verdict string }
		}
	}
	sh.Run(append([]string{"check", "--offline", "--format", "json"}, paths...)...).Decode(&report)
	found := map[string]string{}
	for _, file := range report.Files {
		found[file.Path] = fmt.Sprint(file.Contract, file.Findings, file.Claims)
	}
	return found
}

func TestResultsAreIndependentOfEncodingAndFormatting(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("src/upload.go", "package upload\n")
	repo.WriteFile("my notes/café.txt", "")
	repo.WriteFile(".gitignore", "kept/\n")
	old := repo.Commit("Move the uploader")[:10]
	repo.RunGit("rm", "-q", "my notes/café.txt")
	repo.Commit("Drop the notes")
	drift := "\n- HEAD: `" + old + "`\n- Commit `" + missingCommit + "` isn't pushed.\n" +
		"- Read `my notes/café.txt` first.\n- 修正は" + old + "で入った。\n\n## "
	samples, _ := filepath.Glob("../../analysis/rule/testdata/filled/*.md")
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		bytes, _ := os.ReadFile(sample)
		clean := newReplaceFunc("\r\n", "\n", "4be91c0", old, "/srv/uploader", filepath.ToSlash(repo.Dir), "4242",
			fmt.Sprint(os.Getpid()))(string(bytes))
		clean = strings.Replace(clean, "\n## ", drift, 1)
		path := func(variant string) string { return "kept/" + filepath.Base(sample) + " " + variant + "/HANDOFF.md" }
		paths := []string{path("clean")}
		repo.WriteFile(paths[0], clean)
		for _, variants := range []map[string]func(string) string{encodingVariants, formattingVariants} {
			for name, transform := range variants {
				// The cited file name must keep its ASCII space.
				repo.WriteFile(path(name), newReplaceFunc("my\u00A0notes", "my notes", "my\tnotes", "my notes")(transform(clean)))
				paths = append(paths, path(name))
			}
		}
		slices.Sort(paths)
		actual := collectCheckResults(sh, paths...)
		expected := actual[path("clean")]
		if !strings.Contains(expected, "commit-missing") {
			t.Errorf("%s has no drift to compare: %s", sample, expected)
		}
		for _, path := range paths {
			if actual[path] != expected {
				t.Errorf("%s\n actual %s\nwant %s", path, actual[path], expected)
			}
		}
	}
}

func TestFixAndRefreshPreserveEncoding(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile(".git/info/exclude", "*.md\n")
	path := createHandoff(sh, "bullets")
	clean := newReplaceFunc("## Next steps", "## Risks/gotchas\n\nNo loss 😀", "## Risks/gotchas", "## Next steps")(readFile(t, path))
	head := repo.Commit("Go on")[:7]
	for name, encode := range encodingVariants {
		writeFile(t, path, encode(clean))
		sh.Run("check", "--offline", "--fix", path)
		sh.Run("refresh", "--offline", path).ExpectStatus(0)
		saved := readFile(t, path)
		text, _ := document.Decode(saved)
		text = newReplaceFunc("\r\n", "\n", "\r", "\n")(text)
		if encode(text) != saved || strings.Index(text, "No loss 😀") < strings.Index(text, "## Next steps") || !strings.Contains(text, head) {
			t.Errorf("%s became %q", name, saved)
		}
	}
}
