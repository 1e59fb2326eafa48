package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"handoff/analysis/fact"
)

// maxIDsPerProcess keeps a command line within the 32 KB that Windows allows.
const maxIDsPerProcess = 350

// resolvedObject is the result of resolving an object ID or prefix.
type resolvedObject struct {
	kind   fact.ObjectType
	commit commit
}

func (r *repo) measureObjects(queries []fact.Object) resultLookup[fact.Object, fact.ObjectInfo] {
	objects, err := r.resolveIDs(mapSlice(queries, func(q fact.Object) string { return q.ID }))
	return func(q fact.Object) (fact.ObjectInfo, error) {
		return fact.ObjectInfo{Type: objects[q.ID].kind, Commit: objects[q.ID].commit.toFact()}, err
	}
}

// resolveIDs resolves ids against the object database only. Git's default resolution would prefer a ref with the same name.
func (r *repo) resolveIDs(ids []string) (map[string]resolvedObject, error) {
	candidates, err := r.expandPrefixes(ids)
	if err != nil {
		return nil, err
	}
	commits, err := r.peelToCommits(candidates)
	if err != nil {
		return nil, err
	}
	objects := make(map[string]resolvedObject, len(ids))
	for _, id := range ids {
		prefix := strings.ToLower(id)
		start, _ := slices.BinarySearch(candidates, prefix)
		end := start
		for end < len(candidates) && strings.HasPrefix(candidates[end], prefix) {
			end++
		}
		objects[id] = disambiguateObject(candidates[start:end], commits)
	}
	return objects, nil
}

func disambiguateObject(candidates []string, commits map[string]commit) resolvedObject {
	var match commit
	for _, sha := range candidates {
		if c, ok := commits[sha]; ok {
			if match.sha != "" && match.sha != c.sha {
				return resolvedObject{kind: fact.AmbiguousObject}
			}
			match = c
		}
	}
	switch {
	case match.sha != "":
		return resolvedObject{fact.CommitObject, match}
	case len(candidates) == 0:
		return resolvedObject{kind: fact.NoObject}
	case len(candidates) == 1:
		return resolvedObject{kind: fact.OtherObject}
	}
	return resolvedObject{kind: fact.AmbiguousObject}
}

// expandPrefixes returns the sorted full IDs of all objects that start with one of ids.
func (r *repo) expandPrefixes(ids []string) (shas []string, err error) {
	for chunk := range slices.Chunk(ids, maxIDsPerProcess) {
		flags := mapSlice(chunk, func(id string) string { return "--disambiguate=" + id })
		lines, err := r.readRecords(newInvocation("rev-parse").withArgs(flags...), "\n")
		if err != nil {
			return nil, err
		}
		shas = append(shas, lines...)
	}
	if slices.ContainsFunc(shas, func(sha string) bool { return !fact.IsFullID(sha) }) {
		return nil, errUnexpectedOutput
	}
	slices.Sort(shas)
	return slices.Compact(shas), nil
}

// peelToCommits maps each commit to itself and each tag object to its commit.
func (r *repo) peelToCommits(shas []string) (map[string]commit, error) {
	commits, err := r.readCommits(shas)
	nonCommits := slices.DeleteFunc(slices.Clone(shas), func(sha string) bool { return commits[sha].sha != "" })
	if err != nil || len(nonCommits) == 0 {
		return commits, err
	}
	peeled := mapSlice(nonCommits, func(sha string) string { return sha + "^{}" })
	targets, err := r.readRecords(newInvocation("cat-file", "--batch-check=%(objectname)").withStdin(peeled, "\n"), "\n")
	if err != nil {
		return nil, err
	}
	if len(targets) != len(nonCommits) {
		return nil, errUnexpectedOutput
	}
	for i, target := range targets {
		// readCommits dereferences tags, so commits already has the target.
		if c, ok := commits[target]; ok {
			commits[nonCommits[i]] = c
		}
	}
	return commits, nil
}

// resolveCommit returns the unique commit that id resolves to, or errCommitNotFound.
func (r *repo) resolveCommit(id string) (commit, error) {
	objects, err := r.resolveIDs([]string{id})
	if err == nil && objects[id].kind != fact.CommitObject {
		err = errCommitNotFound
	}
	return objects[id].commit, err
}

// expandShortIDs replaces each abbreviated ID in revisions with the full ID, so that a ref cannot shadow it.
func (r *repo) expandShortIDs(revisions ...*string) error {
	for _, revision := range revisions {
		if isHexID(*revision) && !fact.IsFullID(*revision) {
			c, err := r.resolveCommit(*revision)
			if err != nil {
				return err
			}
			*revision = c.sha
		}
	}
	return nil
}

// objectContent is one entry of `git cat-file --batch`. objectType is empty for a missing object, and data is empty if size exceeds
// fact.MaxContentBytes.
type objectContent struct {
	objectType, data string
	size             int64
}

func (r *repo) measureBlobs(queries []fact.Blob) resultLookup[fact.Blob, fact.File] {
	commits, err := r.resolveIDs(mapSlice(queries, func(q fact.Blob) string { return q.SHA }))
	formatObjectName := func(q fact.Blob) string { return commits[q.SHA].commit.sha + ":" + q.Path }
	var names []string
	for _, q := range queries {
		if commits[q.SHA].kind == fact.CommitObject {
			names = append(names, formatObjectName(q))
		}
	}
	contents, readErr := r.readObjectContents(names)
	return func(q fact.Blob) (fact.File, error) {
		content, found := contents[formatObjectName(q)]
		switch {
		case commits[q.SHA].kind != fact.CommitObject:
			return fact.File{}, cmp.Or(err, errCommitNotFound)
		case !found:
			return fact.File{}, readErr
		case content.objectType == "" && r.isPartialClone():
			return fact.File{}, errPartialClone
		case content.objectType == "":
			return fact.File{}, nil
		case content.objectType != "blob":
			return fact.File{}, errors.New("not a file at that commit")
		case content.size > fact.MaxContentBytes:
			return fact.File{}, fmt.Errorf("the file is larger than %d MiB", fact.MaxContentBytes>>20)
		}
		return fact.File{Exists: true, Bytes: content.data}, nil
	}
}

// readObjectContents reads the objects in names with one process. On error, the entries already read remain valid.
func (r *repo) readObjectContents(names []string) (map[string]objectContent, error) {
	contents := map[string]objectContent{}
	if len(names) == 0 {
		return contents, nil
	}
	return contents, r.streamOutput(newInvocation("cat-file", "--batch", "-z").withStdin(names, "\x00"), func(reader *bufio.Reader) error {
		totalBytes := 0
		for _, name := range names {
			content, err := readBatchEntry(reader, name)
			if err != nil {
				return err
			}
			if totalBytes += len(content.data); totalBytes > maxOutputBytes {
				return errOutputTooLarge
			}
			contents[name] = content
		}
		return nil
	})
}

func readBatchEntry(reader *bufio.Reader, name string) (content objectContent, err error) {
	header, err := readRecord(reader, '\n')
	if err != nil {
		return content, err
	}
	// Git echoes the name of a missing object verbatim, including any newlines.
	if missing := name + " missing"; strings.HasPrefix(missing+"\n", header+"\n") {
		return content, copyExactly(io.Discard, reader, int64(len(missing)-len(header)))
	}
	var sha string
	if strings.HasSuffix(header, " submodule") {
		return objectContent{objectType: "commit"}, nil
	}
	if _, err := fmt.Sscan(header, &sha, &content.objectType, &content.size); err != nil || !fact.IsFullID(sha) || content.size < 0 {
		return content, errUnexpectedOutput
	}
	if content.size > fact.MaxContentBytes {
		return content, copyExactly(io.Discard, reader, content.size+1)
	}
	var buffer strings.Builder
	buffer.Grow(int(content.size) + 1)
	err = copyExactly(&buffer, reader, content.size+1)
	content.data = strings.TrimSuffix(buffer.String(), "\n")
	return content, err
}

func copyExactly(writer io.Writer, reader io.Reader, size int64) error {
	if _, err := io.CopyN(writer, reader, size); err != nil {
		return io.ErrUnexpectedEOF
	}
	return nil
}
