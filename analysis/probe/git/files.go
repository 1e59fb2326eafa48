package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
)

func (r *repo) measureTracked(fact.TrackedFiles) (*fact.FileSet, error) {
	entries, err := r.readRecords(newInvocation("ls-files", "-z", "--stage"), "\x00")
	names := make([]string, 0, len(entries))
	var submodules []string
	for _, entry := range entries {
		_, name, ok := strings.Cut(entry, "\t")
		if !ok {
			return nil, errUnexpectedOutput
		}
		names = append(names, name)
		if strings.HasPrefix(entry, modeGitlink) {
			submodules = append(submodules, name)
		}
	}
	// A conflicted file has one index entry per stage.
	return fact.NewFileSet(slices.Compact(names), slices.Compact(submodules)), err
}

func (r *repo) measureIgnored(queries []fact.Ignored) resultLookup[fact.Ignored, bool] {
	// check-ignore rejects literal pathspecs, so a "./" prefix prevents a name from being parsed as pathspec magic.
	var inputPaths []string
	for _, q := range queries {
		// A path below a symlink would make check-ignore abort the whole batch.
		if name := path.Clean(q.Path); !r.hasSymlinkAncestor(name) {
			inputPaths = append(inputPaths, "./"+name)
			if !pathExists(filepath.Join(r.root, name)) {
				inputPaths = append(inputPaths, "./"+name+"/")
			}
		}
	}
	c := newSearch("--no-literal-pathspecs", "check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin")
	fields, err := r.readRecords(c.withStdin(inputPaths, "\x00"), "\x00")
	if err == nil && len(fields) != 4*len(inputPaths) {
		fields, err = nil, errUnexpectedOutput
	}
	rules := map[string]string{}
	for match := range slices.Chunk(fields, 4) {
		rules[match[3]] = match[2]
	}
	return func(q fact.Ignored) (bool, error) {
		name := "./" + path.Clean(q.Path)
		rule, found := rules[name]
		if !found {
			return false, cmp.Or(err, errors.New("git cannot check ignore rules below a symbolic link"))
		}
		// A nonexistent path may be a directory, so directory-only rules apply too.
		directoryRule := rules[name+"/"]
		if strings.HasSuffix(directoryRule, "/") && (rule == "" || name != "./"+q.Path) {
			rule = directoryRule
		}
		return rule != "" && rule[0] != '!', nil
	}
}

func (r *repo) hasSymlinkAncestor(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(r.root, dir)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// measureMarkdown walks the file system, because the result includes ignored files, which are not in the index.
func (r *repo) measureMarkdown(fact.MarkdownFiles) ([]string, error) {
	ctx, cancel := context.WithTimeout(r.ctx, r.timeout)
	defer cancel()
	names, err := files.ListMarkdown(ctx, r.root)
	if ctx.Err() != nil {
		return nil, describeContextError(ctx)
	}
	return names, err
}
