package git

import (
	"path"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

func (r *repo) measureFilesWithID(queries []fact.FilesWithID) resultLookup[fact.FilesWithID, []string] {
	ids := mapSlice(queries, func(q fact.FilesWithID) string { return q.ID })
	// The --no- options override the grep.* configuration, which changes the output format.
	search := newSearch("grep", "--untracked", "--no-recurse-submodules", "--no-textconv", "--no-color", "--no-line-number", "--no-column",
		"-I", "-z", "-o", "-F", "-f", "-").withStdin(ids, "\n")
	filesByMatch := map[string][]string{}
	err := r.scanRecords(search, '\n', func(record string) error {
		file, match, ok := strings.Cut(record, "\x00")
		if !ok {
			return errUnexpectedOutput
		}
		if !strings.EqualFold(path.Ext(file), ".md") && !slices.Contains(filesByMatch[match], file) {
			filesByMatch[match] = append(filesByMatch[match], file)
		}
		return nil
	})
	return func(q fact.FilesWithID) (files []string, _ error) {
		// Where one id is a prefix of another, git prints only the longer.
		for match, matchFiles := range filesByMatch {
			if strings.HasPrefix(match, q.ID) {
				files = append(files, matchFiles...)
			}
		}
		slices.Sort(files)
		return slices.Compact(files), err
	}
}
