// Package registry registers each kind of claim with its extractor and its handler.
package registry

import (
	"handoff/analysis/claim"
	"handoff/analysis/claim/extract"
	"handoff/analysis/claim/verify"
	"handoff/analysis/repo"
)

// kinds is in the order in which the extractors are tried on a token.
var kinds = []struct {
	kind      claim.Kind
	extractor *extract.Extractor
	handler   *verify.Handler
}{
	{claim.Evidence, extract.Evidence, verify.Evidence},
	{claim.Custom, extract.Custom, verify.Custom},
	{claim.Target, extract.Target, verify.Target},
	{claim.Time, extract.Time, verify.Time},
	{claim.Process, extract.Process, verify.Process},
	{claim.Port, extract.Port, verify.Port},
	{claim.Run, extract.Run, verify.Run},
	{claim.Pull, extract.Pull, verify.Pull},
	{claim.Commit, extract.Commit, verify.Commit},
	{claim.Worktree, extract.Worktree, verify.Worktree},
	{claim.Branch, extract.Branch, verify.Branch},
	{claim.Path, extract.Path, verify.Path},
	{claim.Symbol, extract.Symbol, verify.Symbol},
}

// Pipeline extracts every registered kind.
var Pipeline, handlers = func() (*extract.Pipeline, map[claim.Kind]*verify.Handler) {
	pipeline, handlers := extract.NewPipeline(), map[claim.Kind]*verify.Handler{}
	for _, registration := range kinds {
		pipeline.Add(registration.kind, registration.extractor)
		handlers[registration.kind] = registration.handler
	}
	return pipeline, handlers
}()

// NewVerifier returns a verifier for every registered kind.
func NewVerifier(context *repo.Context, contractIsExplicit bool) *verify.Verifier {
	return verify.New(context, contractIsExplicit, handlers)
}
