package editors_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"handoff/cmd/handofftest"
)

// runNeovimScript runs testdata/neovim/script.lua in Neovim, with init as init.lua.
func runNeovimScript(t *testing.T, sh *handofftest.Shell, init, script string) {
	t.Helper()
	sh.Configure("nvim/init.lua", init)
	searchPath := filepath.Join(resolveAbsolutePath(t, "testdata/neovim"), "?.lua;")
	command := fmt.Sprintf("lua package.path = %q .. package.path; require('driver').run_script(%q)", searchPath, script)
	sh.RunCommand(sh.ToolCommand("nvim", "--headless", "-n", "-c", command)).ExpectStatus(0).ExpectStdout("finished " + script)
}

func buildPluginInit(t *testing.T) string {
	return fmt.Sprintf("vim.opt.runtimepath:append(%q)\n", resolveAbsolutePath(t, "neovim"))
}

func TestNeovimWithSetupOutput(t *testing.T) {
	sh, _ := newFixture(t)
	runNeovimScript(t, sh, sh.Run("setup", "neovim").ExpectStatus(0).Stdout, "write")
}

func TestNeovimPlugin(t *testing.T) {
	for _, script := range []string{"write", "commands", "contracts", "missing"} {
		t.Run(script, func(t *testing.T) {
			sh, _ := newFixture(t)
			runNeovimScript(t, sh, buildPluginInit(t), script)
		})
	}
}

func TestNeovimWithSpecialCharactersInPath(t *testing.T) {
	sh, repo := newFixture(t)
	sh.Dir = filepath.Join(t.TempDir(), "my repo (é) 100% #1 @+")
	if err := os.Rename(repo.Dir, sh.Dir); err != nil {
		t.Fatal(err)
	}
	runNeovimScript(t, sh, buildPluginInit(t), "commands")
}

func TestNeovimWithMarksman(t *testing.T) {
	sh, _ := newFixture(t)
	enableMarksman(t, sh)
	runNeovimScript(t, sh, buildPluginInit(t)+`
vim.lsp.config('marksman', { cmd = { 'marksman', 'server' }, filetypes = { 'markdown' }, root_markers = { '.git' } })
vim.lsp.enable('marksman')
vim.g.server_count = 2
`, "write")
}
