package workspace

import (
	"path/filepath"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// classification caches whether content is a handoff under config.
type classification struct {
	content   string
	config    *analysis.Config
	isHandoff bool
}

// classifyFile computes the result of query. A file that cannot be read is classified by its name.
func (r *recorder) classifyFile(query fact.IsHandoff) fact.Result {
	w, path := r.batch.Workspace, filepath.Join(query.Root, filepath.FromSlash(query.Path))
	content := fact.Get(r, fact.FileContent{Path: path, AllowedRoot: query.Root})
	if content.OK() && !content.Value.Exists {
		content = fact.Get(r, fact.Blob{Root: query.Root, SHA: query.SHA, Path: query.Path})
	}
	if content.State == fact.Pending || content.Reason == timeoutReason {
		return fact.Result{State: content.State, Reason: content.Reason}
	}
	config := w.settings.Load(filepath.Dir(path), w.findCheckoutRoot(filepath.Dir(path))).Config
	cached, _ := w.classifications.Load(path)
	result, _ := cached.(classification)
	if result.config != config || result.content != content.Value.Bytes {
		result = classification{content.Value.Bytes, config, w.IsHandoff(Parse(path, content.Value.Bytes))}
		w.classifications.Store(path, result)
	}
	return fact.Result{Value: result.isHandoff, State: fact.Known, MeasuredAt: content.MeasuredAt}
}

// FindCompanion reads the skill file that summary references, if it is in the same checkout.
// The result has the companion contract, whether or not the file declares it.
func (w *Workspace) FindCompanion(summary File) (File, bool) {
	in := w.Input(summary)
	candidates, companionContract := analysis.FindCompanion(in)
	for _, candidate := range candidates {
		if path, err := ResolvePath(candidate); err == nil && in.RepositoryRoot != "" && pathutil.Contains(in.RepositoryRoot, path) {
			if file := Read(path); file.Err == nil {
				file.contract = companionContract
				return file, true
			}
		}
	}
	return File{}, false
}

// findCompanionContract returns the contract of the skill file at path if an open summary references it, or nil.
func (w *Workspace) findCompanionContract(path string) *contract.Contract {
	if filepath.Base(path) != contract.SkillFile {
		return nil
	}
	w.mu.Lock()
	open := w.buffers
	w.mu.Unlock()
	for _, summary := range open {
		if filepath.Base(summary.Path) == contract.SkillFile {
			continue
		}
		if skill, ok := w.FindCompanion(summary); ok && skill.Path == path {
			return skill.contract
		}
	}
	return nil
}
