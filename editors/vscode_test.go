package editors_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"handoff/cmd/handofftest"
)

var screenshot = flag.Bool("screenshot", false, "have TestVSCode write docs/hover.png")

// TestVSCode installs the released .vsix in code-server, and runs vscode/test/run.mjs in a browser.
func TestVSCode(t *testing.T) {
	requireProgram(t, "code-server")
	chromium := requireProgram(t, "chromium")
	_, err := os.Stat("vscode/node_modules")
	handofftest.RequireTool(t, err == nil, "`npm ci` run in editors/vscode")

	dist := t.TempDir()
	target := runtime.GOOS + "/" + runtime.GOARCH
	release := exec.CommandContext(t.Context(), "go", "run", "handoff/cmd/internal/release", "-out", dist, "-targets", target)
	if output, err := release.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	packages, _ := filepath.Glob(filepath.Join(dist, "*.vsix"))
	if len(packages) != 1 {
		t.Fatalf("expected one .vsix, got %q", packages)
	}

	sh, _ := newFixture(t)
	// PATH omits the test binary, so the extension must use its bundled executable.
	sh.Env = append(sh.Env, "PATH="+os.Getenv("PATH"))
	command := sh.ToolCommand("node", resolveAbsolutePath(t, "vscode/test/run.mjs"), packages[0], chromium)
	if *screenshot {
		command.Args = append(command.Args, resolveAbsolutePath(t, "../docs/hover.png"))
	}
	t.Log(sh.RunCommand(command).ExpectStatus(0).ExpectStdout("finished").Stdout)
}
