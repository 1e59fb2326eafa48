package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/history"
	"handoff/analysis/pathutil"
	"handoff/analysis/redact"
)

// NewRequest holds the options of the new command.
type NewRequest struct {
	// Contract is optional. Name is the task, the root session of a lineage, or the skill of a pair.
	Contract, Name string
	// Next archives the existing handoff, and copies its open steps and blockers to the new one.
	Next bool
}

// Creation is the change that creates the handoff at Path.
type Creation struct {
	Path string
	// Companion is the other file of a pair, and Archive the new name of the predecessor. Either may be empty.
	Companion, Archive string
	// IgnoreFile is the .gitignore that excludes the handoff's directory, if the contract requires one.
	IgnoreFile string
	Change     document.Change
}

// ExistsError reports that a handoff already exists at Path.
type ExistsError struct{ Path string }

func (e *ExistsError) Error() string { return e.Path + " already exists" }

// creationBuilder builds one Creation.
type creationBuilder struct {
	NewRequest
	Creation
	in Input
	// root is the base directory of spec.File.
	root     string
	spec     *contract.Contract
	existing []history.Summary
}

// New returns the change that creates a handoff under the directory of in.Path, which contains the handoffs in existing.
func New(in Input, request NewRequest, existing []history.Summary) (Creation, error) {
	c := &creationBuilder{NewRequest: request, in: in, root: filepath.Dir(in.Path)}
	c.existing = slices.DeleteFunc(slices.Clone(existing), func(summary history.Summary) bool { return summary.IsPermanentSkill })
	if err := c.chooseContract(); err != nil {
		return Creation{}, err
	}
	previousPath, err := c.choosePath()
	if err != nil {
		return Creation{}, err
	}
	inheritance := compose.Inheritance{PredecessorPath: previousPath}
	var predecessor *Handoff
	if previousPath != "" && !c.Next && !c.spec.HasTrait(contract.Numbered) {
		return Creation{}, &ExistsError{previousPath}
	} else if previousPath != "" && c.Next {
		if predecessor, err = c.openFile(previousPath, nil); err != nil {
			return Creation{}, err
		}
		inheritance.AddOpenWork(predecessor.note)
		if !c.spec.HasTrait(contract.Numbered) {
			c.Archive = c.chooseArchivePath(predecessor)
			inheritance.PredecessorPath = c.Archive
		}
	}
	if err := c.addCompanion(predecessor); err != nil {
		return Creation{}, err
	}
	empty, task := c.openEmpty(c.Path, c.spec), c.Name
	empty.repo.Handoff.RelatedFiles = append(empty.repo.Handoff.RelatedFiles, c.Companion, previousPath, c.Archive)
	if c.Companion != "" {
		task = ""
	}
	c.addHandoff(compose.RenderFile(empty.note, empty.repo, c.spec, task, c.Companion, inheritance), predecessor)
	return c.Creation, nil
}

// addHandoff adds the steps that write text and archive predecessor, which may be nil. A current handoff exists after every step.
func (c *creationBuilder) addHandoff(text string, predecessor *Handoff) {
	step := document.NewFile(c.Path, text)
	if predecessor == nil {
		c.Change = append(c.Change, step)
		return
	}
	archive := document.FileChange{Path: predecessor.in.Path, Base: predecessor.in.Doc.Text}
	if archive.Path == c.Path {
		archive.BackupTo, archive.Edits = c.Archive, []document.Edit{{Span: document.Span{End: len(archive.Base)}, Text: text}}
		c.Change = append(c.Change, archive)
		return
	}
	// The new file inherits text from predecessor, so it needs the same permissions.
	step.MetadataFrom = archive.Path
	c.Change = slices.Insert(c.Change, 0, step)
	if c.Archive != "" {
		archive.RenameTo = c.Archive
		c.Change = append(c.Change, archive)
	}
}

func (c *creationBuilder) chooseContract() error {
	catalog := &c.in.getConfig().Catalog
	switch {
	case c.Contract != "":
		c.spec = catalog.Lookup(c.Contract)
	case catalog.Team != nil:
		c.spec = catalog.Team
	case len(c.existing) > 0:
		c.spec = catalog.Lookup(history.FindNewest(resolveCheckout(c.in), c.existing).Contract)
	}
	switch {
	case c.spec == nil && c.Contract != "":
		return fmt.Errorf("unknown contract %q; valid contracts: %s", c.Contract, strings.Join(catalog.Names(), ", "))
	case c.spec == nil:
		c.spec = catalog.Lookup(contract.DefaultName)
	case c.spec.HasTrait(contract.PermanentSkill):
		return fmt.Errorf("contract %s cannot be created alone; use %s, which creates both files", c.spec.Name, c.spec.Companion)
	}
	return nil
}

// openText opens text as the handoff at path, even if it disables detection. spec, the forced contract, may be nil.
func (c *creationBuilder) openText(path, text string, spec *contract.Contract) (h *Handoff, err error) {
	in := c.in
	in.Path, in.ForcedContract = path, spec
	if in.Doc, err = document.Parse(text, nil); err != nil {
		return nil, err
	}
	return openSource(in, withFreeformFallback(in.getSource())), nil
}

// openEmpty opens an empty handoff at path, which need not exist.
func (c *creationBuilder) openEmpty(path string, spec *contract.Contract) *Handoff {
	h, _ := c.openText(path, "", spec)
	h.repo.Handoff.Root = cmp.Or(h.repo.Handoff.Root, c.root)
	return h
}

// openFile is openText with the content of path, which must be under c.root.
func (c *creationBuilder) openFile(path string, spec *contract.Contract) (*Handoff, error) {
	content := fact.Get(c.in.Facts, fact.FileContent{Path: path, AllowedRoot: c.root})
	if !content.OK() {
		return nil, errors.New(cmp.Or(content.Reason, path+" could not be read"))
	}
	text, err := document.Decode(content.Value.Bytes)
	h, parseErr := c.openText(path, text, spec)
	if err := cmp.Or(err, parseErr); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return h, nil
}

// chooseArchivePath returns an unused path that contains the write time of predecessor.
func (c *creationBuilder) chooseArchivePath(predecessor *Handoff) string {
	written := c.in.Now
	if stated := predecessor.note.Stated.Written; stated.HasClock {
		written, _ = stated.Range(c.in.Now.Location())
	} else if writeTime := predecessor.repo.WriteTime(); writeTime.OK() {
		written = writeTime.Value.Add(-1)
	}
	suffix := history.ArchiveMarker + written.Format("-20060102-1504")
	stem := strings.TrimSuffix(predecessor.in.Path, filepath.Ext(predecessor.in.Path)) + suffix
	existingNames := fact.Get(c.in.Facts, fact.DirectoryListing{Dir: filepath.Dir(stem)}).Value
	path := stem + ".md"
	for n := 2; slices.Contains(existingNames, filepath.Base(path)); n++ {
		path = fmt.Sprintf("%s-%d.md", stem, n)
	}
	return path
}

// addCompanion adds the step that creates the permanent file of a pair, or updates its reference to the summary.
func (c *creationBuilder) addCompanion(predecessor *Handoff) error {
	spec := c.in.getConfig().Catalog.Lookup(c.spec.Companion)
	if spec == nil {
		return nil
	}
	c.Companion = c.expandPath(spec, cmp.Or(slugify(c.Name), slugify(filepath.Base(c.root)), "method"))
	if predecessor != nil && c.Name == "" && predecessor.note.Companion != nil {
		for _, path := range slices.Backward(predecessor.note.ListCandidatePaths(predecessor.note.Companion, c.in.Home)) {
			if pathutil.Contains(c.root, path) && c.pathExists(path) {
				c.Companion = path
			}
		}
	}
	empty := c.openEmpty(c.Companion, spec)
	if !c.pathExists(c.Companion) {
		text := compose.RenderFile(empty.note, empty.repo, spec, c.Name, c.Path, compose.Inheritance{})
		c.Change = append(c.Change, document.NewFile(c.Companion, text))
		return nil
	}
	skill, err := c.openFile(c.Companion, spec)
	if err != nil {
		return err
	}
	reference := "Companion summary: " + compose.FormatPath(empty.repo, spec, c.Path) + " (one-time)"
	edit := compose.InsertAfter(skill.in.Doc, len(skill.in.Doc.Text), reference)
	if link := skill.note.Companion; link != nil {
		baseDirectory := c.root
		if strings.HasPrefix(link.Text, "../") {
			baseDirectory = filepath.Dir(c.Companion)
		}
		path, _ := filepath.Rel(baseDirectory, c.Path)
		edit = document.Edit{Span: link.Span, Text: filepath.ToSlash(path)}
	}
	c.Change = append(c.Change, skill.in.Doc.NewChange(c.Companion, edit))
	return nil
}

func (c *creationBuilder) pathExists(path string) bool {
	return fact.Get(c.in.Facts, fact.Stat{Path: path}).Value.Exists
}

const (
	nameVariable    = "{{name}}"
	versionVariable = "{{version}}"
)

// expandPath returns the absolute path of spec.File, with value substituted for its template variable.
func (c *creationBuilder) expandPath(spec *contract.Contract, value string) string {
	return filepath.Join(c.root, filepath.FromSlash(strings.NewReplacer(nameVariable, value, versionVariable, value).Replace(spec.File)))
}

// choosePath sets c.Path, and returns the path of the handoff that the new one follows or replaces, or "".
func (c *creationBuilder) choosePath() (previousPath string, err error) {
	c.Path = c.expandPath(c.spec, "")
	dir := filepath.Dir(c.Path)
	listing := fact.Get(c.in.Facts, fact.DirectoryListing{Dir: dir})
	switch {
	case !listing.OK():
		return "", errors.New(cmp.Or(listing.Reason, dir+" could not be listed"))
	case c.spec.HasTrait(contract.Numbered):
		return c.chooseLineagePath(dir, listing.Value)
	case strings.Contains(c.spec.File, versionVariable):
		return c.chooseVersionPath(dir, listing.Value), nil
	case c.pathExists(c.Path):
		return c.Path, nil
	}
	return "", nil
}

// chooseVersionPath is choosePath for versioned file names. It counts archived versions too, so no number is reused.
func (c *creationBuilder) chooseVersionPath(dir string, names []string) (previousPath string) {
	prefix, _, _ := strings.Cut(filepath.Base(c.spec.File), versionVariable)
	maxVersion, maxUnarchivedVersion := 0, 0
	for _, name := range names {
		rest, ok := strings.CutPrefix(name, prefix)
		version, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
		if !ok || err != nil {
			continue
		}
		maxVersion = max(maxVersion, version)
		if version >= maxUnarchivedVersion && filepath.Ext(name) == ".md" && !strings.Contains(name, history.ArchiveMarker) {
			maxUnarchivedVersion, previousPath = version, filepath.Join(dir, name)
		}
	}
	c.Path = c.expandPath(c.spec, strconv.Itoa(maxVersion+1))
	return previousPath
}

// chooseLineagePath is choosePath for a lineage. Concurrent callers compute the same path, so one of them fails and retries.
func (c *creationBuilder) chooseLineagePath(dir string, names []string) (previousPath string, err error) {
	rootName := history.RootSessionName(slugify(strings.TrimSuffix(c.Name, ".md")) + ".md")
	if rootName == "" {
		rootName = c.findLineageName(dir)
	}
	predecessor, lastNumber := rootName, 0
	for _, name := range names {
		if _, number, ok := history.ParseLineage(name); ok && number > lastNumber && history.RootSessionName(name) == rootName {
			predecessor, lastNumber, previousPath = strings.TrimSuffix(name, ".md"), number, filepath.Join(dir, name)
		}
	}
	const maxNameLength = 230
	name := fmt.Sprintf("%s-handoff-%02d", predecessor, lastNumber+1)
	if _, _, ok := history.ParseLineage(name + ".md"); !ok || len(name) > maxNameLength {
		return "", fmt.Errorf("lineage %s has reached its limit of 99 handoffs or a %d-byte file name; pass a name to start a new lineage",
			rootName, maxNameLength)
	}
	c.Path, c.IgnoreFile = c.expandPath(c.spec, name), filepath.Join(dir, ".gitignore")
	return previousPath, nil
}

// findLineageName returns the root session name of the current handoff in dir, or else the branch or directory name.
func (c *creationBuilder) findLineageName(dir string) string {
	r := resolveCheckout(c.in)
	members := slices.DeleteFunc(slices.Clone(c.existing), func(summary history.Summary) bool { return filepath.Dir(summary.Path) != dir })
	if current := history.ChooseCurrent(r, members).Current; current != "" {
		return history.RootSessionName(filepath.Base(current))
	}
	branch := ""
	if r.Checkout.OK() && r.Head().Value.Branch != r.Refs().Value.DefaultBranch {
		branch = r.Head().Value.Branch
	}
	return cmp.Or(slugify(branch), slugify(filepath.Base(c.root)), "session")
}

// slugify redacts name, and joins its alphanumeric runs with hyphens for use in a file name.
func slugify(name string) string {
	return strings.Join(strings.FieldsFunc(redact.Text(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_'
	}), "-")
}
