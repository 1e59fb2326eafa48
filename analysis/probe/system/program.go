package system

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shirou/gopsutil/v4/process"
)

// shellMode is where a shell reads its commands from.
type shellMode uint8

const (
	shellInteractive shellMode = iota
	shellScript
	// shellCommand is a shell that was started with -c.
	shellCommand
)

// getShellMode parses the command line args of a shell.
func getShellMode(args []string) shellMode {
	for i := 1; i < len(args); i++ {
		option := strings.ToLower(args[i])
		isCluster := strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && len(option) <= len("-euxlc")
		switch {
		case slices.Contains([]string{"-s", "-noexit", "/k", "--init-command"}, option):
			return shellInteractive
		case slices.Contains([]string{"--command", "-command", "/c"}, option), isCluster && strings.Contains(args[i], "c"):
			return shellCommand
		case slices.Contains([]string{"--rcfile", "--init-file", "+o"}, option), isCluster && strings.HasSuffix(option, "o"):
			i++ // The option has a value.
		case option != "" && !strings.HasPrefix(option, "-"):
			return shellScript
		}
	}
	return shellInteractive
}

// hasLoop reports whether the command line args of a shell contains a loop.
func hasLoop(args []string) bool {
	words := strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()'"`, r) })
	return slices.Contains(words, "do") && slices.Contains(words, "done")
}

// isSubshell reports whether pid was forked without a later exec. It is false without procfs.
func isSubshell(pid int32) bool {
	// See the flags field in proc_pid_stat(5), and PF_FORKNOEXEC in linux/sched.h.
	const flagsIndex, forkNoExec = 6, 0x40
	flags, _ := readStatField(pid, flagsIndex)
	return flags&forkNoExec != 0
}

// readStatField returns the numeric field of /proc/PID/stat at index, counted from after the command name.
func readStatField(pid int32, index int) (uint64, bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= index {
		return 0, false
	}
	value, err := strconv.ParseUint(fields[index], 10, 64)
	return value, err == nil
}

func getProgram(ctx context.Context, proc *process.Process) (name string, args []string) {
	name, _ = proc.NameWithContext(ctx)
	args, _ = proc.CmdlineSliceWithContext(ctx)
	return normalizeName(name), args
}

// normalizeName converts "-zsh", "tmux: server" and "Code.exe" to "zsh", "tmux" and "code".
func normalizeName(name string) string {
	name = strings.TrimPrefix(strings.ToLower(filepath.Base(name)), "-")
	return name[:strings.IndexAny(name+" ", " :.")]
}

func isShell(name string) bool {
	return slices.Contains([]string{
		"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "csh", "tcsh", "nu", "pwsh", "powershell", "cmd",
	}, name)
}

func isTerminal(name string) bool {
	return slices.Contains([]string{
		"tmux", "screen", "zellij", "login", "su", "sshd", "conhost",
		"xterm", "alacritty", "kitty", "wezterm-gui", "ghostty", "foot", "konsole",
	}, name)
}

// isTool reports whether a program is an editor, a coding agent or a development tool, run directly or by an interpreter.
func isTool(name string, args []string) bool {
	tools := []string{
		"vi", "vim", "nvim", "hx", "helix", "emacs", "emacsclient", "nano", "micro", "kak", "zed",
		"code", "code-server", "codium", "cursor", "windsurf",
		"claude", "codex", "opencode", "aider", "gemini", "copilot", "cursor-agent", "goose", "amp",
		"handoff", "git", "lazygit", "tig", "less", "more", "man", "gopls", "rust-analyzer", "clangd",
	}
	if slices.Contains(tools, name) || slices.Contains(args, "--stdio") {
		return true
	}
	if len(args) > 0 && (strings.Contains(args[0], "code-server") || strings.Contains(args[0], ".vscode-server")) {
		return true
	}
	interpreted := name == "node" || name == "bun" || strings.HasPrefix(name, "python")
	return interpreted && len(args) > 1 && slices.Contains(tools, strings.TrimSuffix(filepath.Base(args[1]), ".js"))
}
