package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readDocPages(t *testing.T) map[string]string {
	names, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, name := range append(names, "../../README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

// In a console block, a line of "…" marks omitted output.
func TestDocumentedOutputMatches(t *testing.T) {
	repo, sh := newFixture(t)
	const sample = "testdata/sample/HANDOFF.md"
	text, err := os.ReadFile("../../" + sample)
	if err != nil {
		t.Fatal(err)
	}
	repo.WriteFile(sample, string(text))
	repo.Commit("Add the sample")
	blockCount := 0
	for _, page := range readDocPages(t) {
		for _, block := range regexp.MustCompile("(?s)```console\n\\$ handoff ([^\n]*)\n(.*?)```").FindAllStringSubmatch(page, -1) {
			sh.Run(strings.Fields(block[1])...).ExpectStdout(strings.Split(block[2], "…\n")...)
			blockCount++
		}
	}
	if blockCount == 0 {
		t.Error("no output was found in the docs")
	}
}

func TestDocumentationLinksResolve(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([\w./-]+)[#)]`)
	for name, page := range readDocPages(t) {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), found[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
