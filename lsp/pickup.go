package lsp

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/workspace"
)

// runPickup returns the pickup report of call.uri or, if that is not a handoff, of its checkout's current handoff.
func (s *server) runPickup(ctx context.Context, call invocation) (any, error) {
	defer s.beginProgress(ctx, "Building the pickup report")()
	file, err := s.findHandoff(ctx, call)
	if err != nil {
		return nil, err
	}
	report, err := workspace.Evaluate(ctx, s.workspace, file, workspace.Policy{Timeout: changeTimeout}, workspace.Pickup)
	if err != nil {
		return nil, err
	}
	markdown := report.Markdown()
	if s.shouldShowResult(call) {
		path, err := saveReport(markdown)
		if err != nil {
			return nil, err
		}
		s.showFile(ctx, path, "The pickup report")
	}
	return object{"markdown": markdown}, nil
}

func (s *server) findHandoff(ctx context.Context, call invocation) (workspace.File, error) {
	if call.snapshot != nil && s.workspace.IsHandoff(call.snapshot.file()) {
		return call.snapshot.file(), nil
	}
	if _, err := call.resolvePath(); err != nil {
		return workspace.File{}, err
	}
	// The symlinks in path select the project.
	path := normalizeURI(call.uri).FsPath()
	if fact.IsMarkdown(path) {
		if file := workspace.Read(path); s.workspace.IsHandoff(file) {
			return file, nil
		}
	}
	return s.workspace.FindCurrent(ctx, nearestDirectory(path))
}

// nearestDirectory returns path if it is a directory, and otherwise its parent.
func nearestDirectory(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// saveReport names the file by its checksum, because Helix does not reload an open file. It deletes reports older than a day.
func saveReport(markdown string) (string, error) {
	dir, err := workspace.MakeCacheDir("reports")
	if err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	path := filepath.Join(dir, fmt.Sprintf("pickup-%08x.md", crc32.ChecksumIEEE([]byte(markdown))))
	return path, os.WriteFile(path, []byte(markdown), 0o600)
}
