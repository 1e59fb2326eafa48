package lsp

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shirou/gopsutil/v4/process"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"handoff/analysis/contract"
	"handoff/analysis/workspace"
)

// The values of server.phase.
const (
	phaseStarting = iota
	phaseRunning
	phaseShutDown
)

// checkPhase returns an error if method is not valid in the current lifecycle phase.
func (s *server) checkPhase(method string) error {
	switch current := s.phase.Load(); {
	case method == protocol.MethodExit:
	case current == phaseStarting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case current == phaseRunning && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case current == phaseShutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
	}
	return nil
}

type initializeParams struct {
	ProcessID        int32          `json:"processId"`
	RootURI          string         `json:"rootUri"`
	WorkspaceFolders []documentID   `json:"workspaceFolders"`
	Capabilities     map[string]any `json:"capabilities"`
	Options          jsontext.Value `json:"initializationOptions"`
}

func (s *server) initialize(params *initializeParams) (any, error) {
	s.client = newClient(params.Capabilities)
	var options map[string]any
	if decodeParams(params.Options, &options) == nil {
		s.client.supportsStatus = options["status"] == true
		s.setSettings(options)
	}
	if len(params.WorkspaceFolders) == 0 {
		params.WorkspaceFolders = []documentID{{params.RootURI}}
	}
	s.updateDirectories(params.WorkspaceFolders, nil)
	if params.ProcessID > 0 {
		go s.watchParent(params.ProcessID)
	}
	s.phase.Store(phaseRunning)

	return object{
		"serverInfo": object{"name": serverName, "version": s.version},
		"capabilities": object{
			"positionEncoding":   s.client.encodingName,
			"textDocumentSync":   object{"openClose": true, "change": int(protocol.TextDocumentSyncKindIncremental), "save": object{}},
			"completionProvider": object{"triggerCharacters": strings.Split(triggerCharacters, "")},
			"hoverProvider":      true,
			"codeActionProvider": s.client.buildActionProvider(),
			"inlayHintProvider":  true,
			"codeLensProvider":   object{},
			"definitionProvider": true,

			"documentLinkProvider":   object{},
			"documentSymbolProvider": true,
			"executeCommandProvider": object{"commands": slices.Sorted(maps.Keys(listCommands()))},
			"workspace":              object{"workspaceFolders": object{"supported": true, "changeNotifications": true}},
			"experimental":           object{"contracts": s.listCreatableContracts()},
		},
	}, nil
}

// listCreatableContracts returns the contract names that commandNew accepts in the first workspace directory.
func (s *server) listCreatableContracts() (names []string) {
	for _, candidate := range s.workspace.Settings(workspace.File{}).Config.Catalog.All() {
		if !candidate.HasTrait(contract.PermanentSkill) {
			names = append(names, candidate.Name)
		}
	}
	return names
}

func (s *server) shutdown(*any) (any, error) {
	s.phase.Store(phaseShutDown)
	for _, b := range s.listBuffers() {
		b.close()
	}
	return nil, nil
}

func (s *server) exit(*any) error {
	s.stop()
	return nil
}

// watchParent stops the server when process pid exits. A pid that does not exist at start-up belongs to
// another PID namespace, in which case only EOF on the input stops the server.
func (s *server) watchParent(pid int32) {
	isAlive := func() bool {
		exists, err := process.PidExistsWithContext(s.ctx, pid)
		return exists || err != nil
	}
	if !isAlive() {
		return
	}
	for isAlive() && s.ctx.Err() == nil {
		time.Sleep(time.Second)
	}
	s.stop()
}
