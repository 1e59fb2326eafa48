package rule

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/history"
)

const lineageHeader = "\n\nWritten 2026-03-10 14:20 in `/srv/uploader`, on branch `main`, clean, at `4be91c0`."

var _ = register(Rule{Name: "file-name", Level: Error, Check: checkFileName}, Doc{
	Summary:      "The file is not `.session/handoffs/<predecessor>-handoff-NN.md`, with two digits from 01.",
	Rationale:    "The successor's session name comes from the file name, and the file names record the lineage.",
	Precondition: "the bad file is `.session/handoffs/api-handoff-1.md`, and the good one `.session/handoffs/api-handoff-01.md`.",
	Contract:     "lineage",
	Bad:          "# Session handoff: api-handoff-01" + lineageHeader,
	Good:         "# Session handoff: api-handoff-01" + lineageHeader,
	Fix:          "Renames the file and moves it to that directory. It never overwrites an existing file.",
})

func checkFileName(p *Pass) {
	name, directory := filepath.Base(p.Path), filepath.Dir(p.Path)
	_, number, isLineageName := history.ParseLineage(name)
	if p.Path == "" || isLineageName && number > 0 && p.isInContractDirectory() || strings.Contains(name, history.ArchiveMarker) {
		return
	}
	finding := p.Report(p.findTitleSpan(), "The file is %s; it must be %s/<predecessor>-handoff-NN.md, with NN from 01",
		filepath.Base(directory)+"/"+name, path.Dir(p.Contract.File))
	if !p.isInContractDirectory() {
		directory = filepath.Join(p.Repo.Handoff.Root, filepath.FromSlash(path.Dir(p.Contract.File)))
	}
	if !filepath.IsAbs(directory) {
		return
	}
	if existing := fact.Get(p.Repo, fact.DirectoryListing{Dir: directory}); existing.OK() {
		name = findUnusedName(name, existing.Value)
		finding.AddFixes(Fix{Title: SanitizeLine("Rename the file to " + name), Change: func() (document.Change, error) {
			change := p.Doc.NewChange(p.Path)
			change.RenameTo = filepath.Join(directory, name)
			return document.Change{change}, nil
		}})
	}
}

func (p *Pass) isInContractDirectory() bool {
	return strings.HasSuffix(filepath.ToSlash(filepath.Dir(p.Path)), "/"+path.Dir(p.Contract.File))
}

// findUnusedName returns the valid lineage file name that is closest to file and not in existing.
func findUnusedName(file string, existing []string) string {
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	if trimmed := strings.TrimRight(stem, digits+"-_ "); strings.HasSuffix(strings.ToLower(trimmed), "handoff") {
		stem = cmp.Or(strings.TrimRight(trimmed[:len(trimmed)-len("handoff")], "-_ "), "session")
	}
	for {
		_, number, _ := history.ParseLineage(stem + ".md")
		stem += fmt.Sprintf("-handoff-%02d", number+1)
		if !slices.Contains(existing, stem+".md") {
			return stem + ".md"
		}
	}
}
