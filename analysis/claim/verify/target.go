package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
)

// Target verifies that the file that a command would use defines its target or script. It reads that file, and never runs it.
var Target = &Handler{requireCheckout((*Verifier).verifyTarget), noDescription, noRecheck, linkResolvedID}

// maxBuildFiles limits the includes, and the other packages, that are read for one target.
const maxBuildFiles = 128

// targetSearch holds the state of verifying one target. Its paths are relative to the checkout's root.
type targetSearch struct {
	*Verifier
	claim.Command
	claim   *claim.Claim
	tracked *fact.FileSet
	// inputs combines the states of the facts that were read.
	inputs fact.Meta
}

// targetLookup is the result of reading a build file and its includes.
type targetLookup struct {
	// files were read, and definingFile is the one that has the target, or "".
	files             []string
	definingFile      string
	hasDynamicTargets bool
}

func (v *Verifier) verifyTarget(c *claim.Claim) claim.Verdict {
	files := v.repo.TrackedFiles()
	if !files.OK() {
		return verdictFromMissingFact(files)
	}
	search := targetSearch{v, claim.OperandOf[claim.Command](c), c, files.Value, files.Meta()}
	verdict := search.verify()
	if search.inputs.IsPending() {
		return pending
	} else if !search.inputs.OK() && verdict.Result == claim.Differs {
		return unknown(search.inputs.Reason)
	}
	return verdict
}

// trackInput returns the value of input, and adds its state to s.inputs.
func trackInput[T any](s *targetSearch, input fact.Fact[T]) T {
	s.inputs = fact.Combine(s.inputs, input.Meta())
	return input.Value
}

func (s *targetSearch) readFile(name string) fact.File {
	return trackInput(s, s.Verifier.readFile(name))
}

func (s *targetSearch) hasPath(name string) bool {
	return trackInput(s, s.repo.Stat(s.repo.Abs(name))).Exists
}

func (s *targetSearch) readManifest(name string) (manifest packageManifest) {
	text, _ := document.Decode(s.readFile(name).Bytes)
	_ = json.Unmarshal([]byte(text), &manifest) // scanBuildFile reports a file that is not valid.
	return manifest
}

func (s *targetSearch) verify() claim.Verdict {
	directories := s.listDirectories()
	if len(directories) == 0 && s.Workspace != "" {
		return unknown("the workspace filter " + s.Workspace + " does not select exactly one known package")
	} else if len(directories) == 0 {
		return unknown("it runs in " + s.Directory + ", which is not a directory of this checkout")
	}
	var missing targetLookup
	for _, directory := range directories {
		lookup := s.lookupTarget(directory)
		if lookup.definingFile != "" {
			return exists(lookup.definingFile + " defines it").WithResolvedID(s.repo.Abs(lookup.definingFile))
		}
		if len(missing.files) == 0 {
			missing = lookup
		}
	}
	switch {
	case s.inputs.IsPending():
		return pending
	case len(missing.files) > 0:
		return s.verifyUndefined(missing)
	case s.claim.KindIsExplicit && !s.claim.MayBeExternal && s.lacksMakefile(directories[0]):
		detail := fmt.Sprintf("%s has no Makefile, so make cannot run %q there", directories[0], s.claim.ID)
		return differs(claim.TargetMissing, "make in "+directories[0], detail).WithBadge("missing")
	}
	return unknown("no file that defines it was found")
}

// lacksMakefile reports whether make is run in a source directory in which nothing generates a Makefile.
func (s *targetSearch) lacksMakefile(directory string) bool {
	generators := strings.Fields("CMakeLists.txt configure configure.ac Makefile.in Makefile.am Makefile.PL .gitkeep .gitignore")
	return s.Tool == "make" && s.File == "" && s.Directory != "." && s.tracked.Has(directory) &&
		!slices.ContainsFunc(generators, func(name string) bool { return s.tracked.Has(path.Join(directory, name)) })
}

// listDirectories returns the existing directories that the command may run in, the likeliest first.
// The reader starts at the checkout's root, or in the handoff's directory.
func (s *targetSearch) listDirectories() (directories []string) {
	if s.Workspace != "" {
		return s.resolveWorkspace()
	}
	handoff, _ := s.repo.Rel(s.repo.Handoff.Path)
	for _, base := range []string{".", path.Dir(handoff)} {
		for _, name := range []string{s.Directory, s.ChainedDirectory} {
			directory, isInside := path.Join(base, name), true
			if pathutil.IsRooted(name) {
				directory, isInside = s.repo.Rel(s.repo.ExpandLocal(name))
				directory = cmp.Or(directory, ".")
			}
			if isInside && filepath.IsLocal(directory) && !slices.Contains(directories, directory) && (directory == "." || s.hasPath(directory)) {
				directories = append(directories, directory)
			}
		}
	}
	return directories
}

// listBuildFiles returns the tracked build files of the command's tool.
func (s *targetSearch) listBuildFiles() (files []string) {
	for _, name := range listBuildFileNames(s.Tool) {
		files = append(files, s.tracked.FindBySuffix(name)...)
	}
	return files[:min(len(files), maxBuildFiles)]
}

// resolveWorkspace returns the directory of the one package that the filter names by its name or path, or nil.
func (s *targetSearch) resolveWorkspace() (directories []string) {
	s.SearchesParents = false
	for _, file := range s.listBuildFiles() {
		name := s.readManifest(file).Name
		isPath := path.Dir(file) == path.Join(s.Directory, s.Workspace) && (s.Tool == "npm" || strings.HasPrefix(s.Workspace, "./"))
		// pnpm accepts a name without its scope.
		if name == s.Workspace || isPath || s.Tool == "pnpm" && strings.HasSuffix(name, "/"+s.Workspace) {
			directories = append(directories, path.Dir(file))
		}
	}
	if len(directories) > 1 {
		return nil
	}
	return directories
}

// findBuildFile returns the file that the command reads when it runs in directory, or "".
func (s *targetSearch) findBuildFile(directory string) string {
	names := listBuildFileNames(s.Tool)
	if s.File != "" {
		names = []string{s.File}
	}
	for ; ; directory = path.Dir(directory) {
		// The tracked spelling comes first, because every spelling exists on a case-insensitive file system.
		for _, mustBeTracked := range []bool{true, false} {
			for _, name := range names {
				file := path.Join(directory, name)
				if filepath.IsLocal(file) && s.tracked.Has(file) == mustBeTracked && s.readFile(file).Exists {
					return file
				}
			}
		}
		if !s.SearchesParents || directory == "." {
			return ""
		}
	}
}

func (s *targetSearch) lookupTarget(directory string) (lookup targetLookup) {
	queue := []string{s.findBuildFile(directory)}
	for index := 0; queue[0] != "" && index < min(len(queue), maxBuildFiles); index++ {
		content := s.readFile(queue[index])
		if !content.Exists {
			continue
		}
		scan := scanBuildFile(s.Tool, content.Bytes, s.claim.ID)
		if scan.hasTarget {
			return targetLookup{definingFile: queue[index]}
		}
		queue, lookup.files = enqueueIncludes(queue, directory, queue[index], scan.includes), append(lookup.files, queue[index])
		lookup.hasDynamicTargets = lookup.hasDynamicTargets || scan.hasDynamicTargets || len(queue) > maxBuildFiles
	}
	return lookup
}

// verifyUndefined verifies a target that none of lookup.files defines.
func (s *targetSearch) verifyUndefined(lookup targetLookup) claim.Verdict {
	file, name := lookup.files[0], s.claim.ID
	if lookup.hasDynamicTargets {
		return unknown(file + " does not name it, but may define it with a pattern or a variable")
	}
	isBinary, mayBeBinary := s.classifyBinary(file)
	if isBinary || s.claim.InPastText && !s.claim.KindIsExplicit {
		return notAClaim
	}
	cause, detail := s.Tool+" "+file+" "+name, fmt.Sprintf("%s does not define %q, so %s cannot run it", file, name, s.Tool)
	if removal := s.findTargetRemoval(lookup.files); removal != nil {
		return differs(claim.TargetMissing, cause, detail+"; it was removed "+s.formatRemoval(*removal)).WithBadge("missing")
	}
	switch {
	case !s.claim.KindIsExplicit:
		return notAClaim
	case s.claim.MayBeExternal:
		return unknown(file + " does not define it; " + otherRepositoryReason)
	case mayBeBinary:
		return unknown(file + " has no such script, but it may be the binary of a package that is not installed")
	}
	// The text may name the directory in words, and yarn finds a script with a colon in any workspace.
	if s.Directory == "." && s.Workspace == "" && s.File == "" || s.Tool == "yarn" && strings.Contains(name, ":") {
		for _, other := range s.listBuildFiles() {
			if scanBuildFile(s.Tool, s.readFile(other).Bytes, name).hasTarget {
				return unknown(file + " does not define it; " + other + " does, but the command does not name that directory")
			}
		}
	}
	return differs(claim.TargetMissing, cause, detail).WithBadge("missing")
}

// findTargetRemoval returns the change that removed the target from one of files after the claim's baseline, or nil.
func (s *targetSearch) findTargetRemoval(files []string) *codeRemoval {
	baseline := s.repo.FindLineBaseline(s.claim)
	isPending := baseline.IsPending()
	if baseline.Value.SHA == "" || baseline.Value.Source == repo.WorkingTree {
		files = nil
	}
	for _, file := range files {
		old := fact.Get(s.repo, fact.Blob{Root: s.repo.Root(), SHA: baseline.Value.SHA, Path: file})
		if scanBuildFile(s.Tool, old.Value.Bytes, s.claim.ID).hasTarget {
			return trackInput(s, s.findCodeRemoval(baseline.Value, fact.NewCodeTerm(s.claim.ID), []string{file}))
		}
		isPending = isPending || old.IsPending()
	}
	if isPending {
		s.inputs = fact.Meta{}
	}
	return nil
}

const (
	// commonBinaries are on PATH, or are named unlike their packages.
	commonBinaries = "node npm npx bash sh tsc tsserver ng nest changeset sb wdio tauri svelte-kit run-s run-p"
	commonScripts  = "build dev e2e format lint preview start test typecheck"
)

// classifyBinary reports whether the command runs, or may run, something other than a script of manifest.
func (s *targetSearch) classifyBinary(manifest string) (isBinary, mayBeBinary bool) {
	name := s.claim.ID
	switch {
	case name == "start" && isPackageManager(s.Tool):
		return s.hasPath(path.Join(path.Dir(manifest), "server.js")), false
	case !isPackageManager(s.Tool) || s.Tool == "npm" || s.Tool == "pnpm" && s.HasRun:
		return false, false
	case strings.Contains(name, ":") || slices.Contains(strings.Fields(commonScripts), name):
		return false, false
	}
	isBinary, hasDependencies, isInstalled := slices.Contains(strings.Fields(commonBinaries), name), false, false
	for _, directory := range []string{path.Dir(manifest), "."} {
		content, binaries := s.readManifest(path.Join(directory, "package.json")), path.Join(directory, "node_modules/.bin")
		for _, dependencies := range []map[string]any{content.Dependencies, content.DevDependencies} {
			for dependency := range dependencies {
				hasDependencies = true
				isBinary = isBinary || slices.Contains(strings.Split(strings.TrimSuffix(strings.TrimPrefix(dependency, "@"), "-cli"), "/"), name)
			}
		}
		isInstalled, isBinary = s.hasPath(binaries) || isInstalled, s.hasPath(path.Join(binaries, name)) || isBinary
	}
	return isBinary, hasDependencies && !isInstalled && !s.HasRun
}
