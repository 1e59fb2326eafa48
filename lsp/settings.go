package lsp

import (
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis/settings"
)

func (s *server) didChangeConfiguration(params *struct {
	Settings any `json:"settings"`
}) error {
	settings, _ := params.Settings.(map[string]any)
	if section, ok := settings[serverName].(map[string]any); ok {
		s.setSettings(section)
	} else if s.client.supportsConfiguration {
		// Some clients send no settings, and expect a workspace/configuration request.
		go s.pullSettings()
	}
	return nil
}

func (s *server) pullSettings() {
	var sections []any
	params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(serverName)}}}
	s.logError(protocol.MethodWorkspaceConfiguration, s.callClient(s.ctx, protocol.MethodWorkspaceConfiguration, params, &sections))
	for _, section := range sections {
		if settings, ok := section.(map[string]any); ok {
			s.setSettings(settings)
		}
	}
}

func (s *server) setSettings(settings map[string]any) {
	// "status" is a connection option, not a setting.
	delete(settings, "status")
	var text []byte
	if len(settings) > 0 {
		var err error
		text, err = json.Marshal(settings, json.Deterministic(true))
		s.logError("settings", err)
	}
	s.workspace.SetEditorSettings(text)
}

func (s *server) didChangeWorkspaceFolders(params *struct {
	Event struct {
		Added   []documentID `json:"added"`
		Removed []documentID `json:"removed"`
	} `json:"event"`
}) error {
	s.updateDirectories(params.Event.Added, params.Event.Removed)
	return nil
}

func (s *server) updateDirectories(added, removed []documentID) {
	for _, directory := range removed {
		s.directories = slices.DeleteFunc(s.directories, func(path string) bool { return path == uriToPath(directory.URI) })
	}
	for _, directory := range added {
		if path := uriToPath(directory.URI); path != "" {
			s.directories = append(s.directories, path)
		}
	}
	s.workspace.SetDirectories(s.directories)
}

// reportedProblems holds the last invalid settings sent to the client, by path, and the last latency warnings logged.
type reportedProblems struct {
	mu              sync.Mutex
	byPath          map[string][]settings.Problem
	latencyWarnings []string
}

// publishProblems publishes the invalid settings of all open buffers as diagnostics of the settings files.
func (s *server) publishProblems() {
	s.problems.mu.Lock()
	defer s.problems.mu.Unlock()
	current := map[string][]settings.Problem{}
	for _, b := range s.listBuffers() {
		if view := b.loadState().view; view != nil {
			for _, problem := range view.Problems {
				if !slices.Contains(current[problem.Path], problem) {
					current[problem.Path] = append(current[problem.Path], problem)
				}
			}
		}
	}
	for path := range s.problems.byPath {
		if current[path] == nil {
			s.sendProblems(path, nil)
		}
	}
	for path, problems := range current {
		if !slices.Equal(problems, s.problems.byPath[path]) {
			s.sendProblems(path, problems)
		}
	}
	s.problems.byPath = current
}

func (s *server) logLatencyWarnings(warnings []string) {
	s.problems.mu.Lock()
	defer s.problems.mu.Unlock()
	for _, warning := range warnings {
		if !slices.Contains(s.problems.latencyWarnings, warning) {
			s.log.Warn(sanitizeMessage(warning))
		}
	}
	s.problems.latencyWarnings = warnings
}

func (s *server) sendProblems(path string, problems []settings.Problem) {
	if path == "" {
		for _, problem := range problems {
			s.showMessage(protocol.MessageTypeWarning, serverName+": "+problem.String())
		}
		return
	}
	diagnostics := make([]protocol.Diagnostic, len(problems))
	for i, problem := range problems {
		line := uint32(max(problem.Line, 1))
		diagnostics[i] = protocol.Diagnostic{
			Range:    protocol.Range{Start: protocol.Position{Line: line - 1}, End: protocol.Position{Line: line}},
			Severity: protocol.DiagnosticSeverityWarning, Source: protocol.NewOptional(serverName), Message: protocol.String(problem.Message),
		}
	}
	s.sendDiagnostics(protocol.PublishDiagnosticsParams{URI: uri.File(path), Diagnostics: diagnostics})
}
