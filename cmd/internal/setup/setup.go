// Package setup provides the configuration that runs handoff from each editor, agent and CI service.
package setup

import (
	"os"
	"os/exec"
	"path/filepath"

	"handoff/editors"
)

// Target is an editor, agent or CI service that can run handoff.
type Target struct {
	Name string
	// Instructions tells the user where to install the configuration.
	Instructions string
	// IsRemote is true if the target does not use this machine's PATH.
	IsRemote bool

	embeddedPath string
	// mergeUserConfig, if set, adapts the embedded text to the user's existing configuration.
	mergeUserConfig func(string) (string, error)
}

// Targets lists the programs that `handoff setup` supports.
var Targets = []Target{
	{Name: "neovim", embeddedPath: "setup/neovim.lua",
		Instructions: "add this to ~/.config/nvim/init.lua (Neovim 0.11 or later)"},
	{Name: "helix", embeddedPath: "helix/languages.toml", mergeUserConfig: mergeHelixServers,
		Instructions: "add this to the end of ~/.config/helix/languages.toml; it keeps the markdown servers that you have now\n" +
			"for verdicts beside each id, set display-inlay-hints = true under [editor.lsp] in config.toml"},
	{Name: "vscode", embeddedPath: "setup/vscode.json",
		Instructions: "save this as .vscode/tasks.json, or add its task there; the task \"handoff: check\" fills the Problems view\n" +
			"VS Code starts a language server only from an extension, so for hovers and live findings install handoff's .vsix"},
	{Name: "claude", embeddedPath: "setup/hooks.json",
		Instructions: "merge this into .claude/settings.json, or ~/.claude/settings.json for every project"},
	{Name: "codex", embeddedPath: "setup/hooks.json",
		Instructions: "merge this into .codex/hooks.json, or ~/.codex/hooks.json for every project, then trust the hooks with /hooks\n" +
			"older versions of Codex also need codex_hooks = true under [features] in config.toml"},
	{Name: "opencode", embeddedPath: "setup/opencode.json",
		Instructions: "merge this into opencode.json, or ~/.config/opencode/opencode.json for every project"},
	{Name: "pre-commit", embeddedPath: "setup/pre-commit.yaml",
		Instructions: "merge this into .pre-commit-config.yaml, then run `pre-commit install`"},
	{Name: "github-actions", IsRemote: true, embeddedPath: "setup/github-actions.yaml",
		Instructions: "save this as .github/workflows/handoff.yml, " +
			"and set the repository variable HANDOFF_SOURCE to a git URL of handoff's source"},
}

// ListTargetNames returns the names of Targets, in the same order.
func ListTargetNames() (names []string) {
	for _, target := range Targets {
		names = append(names, target.Name)
	}
	return names
}

// RenderConfig returns the configuration text for t.
func (t Target) RenderConfig() (string, error) {
	text, err := editors.Files.ReadFile(t.embeddedPath)
	if err != nil || t.mergeUserConfig == nil {
		return string(text), err
	}
	return t.mergeUserConfig(string(text))
}

// DescribePathProblem returns a warning if handoff is not on PATH, and "" otherwise.
func DescribePathProblem() string {
	if _, err := exec.LookPath("handoff"); err == nil {
		return ""
	}
	executable, _ := os.Executable()
	return "handoff is not on PATH, where editors and agents look for it; add " + filepath.Dir(executable) + " to PATH"
}
