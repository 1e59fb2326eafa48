package editors_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"handoff/cmd/handofftest"
)

// terminal is a private tmux server with one pane.
type terminal struct {
	t      *testing.T
	sh     *handofftest.Shell
	socket string
}

func openTerminal(t *testing.T, sh *handofftest.Shell, command ...string) terminal {
	t.Helper()
	// The path of t.TempDir can exceed the length limit of a socket path.
	socketDirectory, err := os.MkdirTemp("", "tmux")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(socketDirectory) })
	term := terminal{t, sh, filepath.Join(socketDirectory, "socket")}
	term.runTmux(append([]string{"-f", os.DevNull, "new-session", "-d", "-x", "180", "-y", "120"}, command...)...)
	return term
}

func (term terminal) runTmux(args ...string) string {
	term.t.Helper()
	return term.sh.RunCommand(term.sh.ToolCommand("tmux", append([]string{"-S", term.socket}, args...)...)).ExpectStatus(0).Stdout
}

func (term terminal) sendKeys(keys ...string) {
	term.t.Helper()
	term.runTmux(append([]string{"send-keys"}, keys...)...)
}

func (term terminal) capturePane() string { return term.runTmux("capture-pane", "-p") }

func (term terminal) waitUntil(description string, condition func(screen string) bool) {
	term.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !condition(term.capturePane()); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("timed out waiting for %s:\n%s", description, term.capturePane())
		}
	}
}

func (term terminal) waitForText(text string) {
	term.t.Helper()
	term.waitUntil(text, func(screen string) bool { return strings.Contains(screen, text) })
}

func (term terminal) waitForNoText(text string) {
	term.t.Helper()
	term.waitUntil(text+" to disappear", func(screen string) bool { return !strings.Contains(screen, text) })
}

// retryKeys sends keys every two seconds until the pane contains text.
func (term terminal) retryKeys(text string, keys ...string) {
	term.t.Helper()
	var lastSentAt time.Time
	term.waitUntil(text, func(screen string) bool {
		isVisible := strings.Contains(screen, text)
		if !isVisible && time.Since(lastSentAt) > 2*time.Second {
			term.sendKeys(keys...)
			lastSentAt = time.Now()
		}
		return isVisible
	})
}

// applyCodeAction selects title in Helix's menu, which opens below the cursor line. The file must fit in the pane.
func (term terminal) applyCodeAction(title string) {
	term.t.Helper()
	term.sendKeys("Space", "a")
	term.waitForText(title)
	above, below, _ := strings.Cut(term.capturePane(), title)
	line, _ := strconv.Atoi(regexp.MustCompile(`1 sel +(\d+):`).FindStringSubmatch(below)[1])
	term.sendKeys(append(slices.Repeat([]string{"Down"}, strings.Count(above, "\n")-line), "Enter")...)
}

func TestHelix(t *testing.T) {
	sh, repo := newFixture(t)
	enableMarksman(t, sh)
	sh.Configure("helix/languages.toml", sh.Run("setup", "helix").ExpectStatus(0).Stdout)
	sh.Configure("helix/config.toml", "[editor.lsp]\ndisplay-inlay-hints = true\n")
	term := openTerminal(t, sh, requireProgram(t, "hx"), "HANDOFF.md")
	defer term.runTmux("kill-server")
	head := repo.RunGit("rev-parse", "--short=7", "HEAD")

	// Helix does not indicate when a server is initialized, and sends it no request before then.
	term.waitForText("NOR")
	term.sendKeys("i")
	term.retryKeys("handoff: compact skeleton", "C-x")
	term.sendKeys("comp")
	term.waitForNoText("handoff: bullets skeleton")
	term.sendKeys("Tab", "Enter")
	term.waitForText("(placeholder-left)")
	term.sendKeys("Uploads", "Tab", "Make uploads survive a restart.")
	term.waitForText("restart.")
	term.sendKeys("Escape")
	term.waitForText("NOR")
	term.waitForNoText("[TODO: the objective")

	// Marksman is also attached.
	term.retryKeys("Create a Table of Contents", "Space", "a")
	term.sendKeys("Escape")
	term.waitForNoText("Create a Table of Contents")

	term.sendKeys("/## 4. Key", "Enter", "4xd", "/Session handoff", "Enter")
	term.waitForText("(section-missing)")
	term.applyCodeAction(`Insert the section "Key decisions and context"`)
	term.waitForText("## 4. Key decisions and context")
	term.waitForNoText("(section-missing)")

	term.sendKeys("/HEAD: `"+head, "Enter", "Space", "k")
	term.waitForText("holds · commit " + head)
	term.sendKeys("Escape")
	term.waitForNoText("holds · commit")

	repo.WriteFile("queue.go", "package upload\n")
	term.sendKeys("/Make uploads", "Enter")
	term.applyCodeAction("Insert measured working tree")
	term.waitForText("queue.go")

	repo.RunGit("commit", "--allow-empty", "--message", "Keep the queue on disk")
	term.sendKeys("/Make uploads", "Enter")
	term.applyCodeAction("Re-verify all ids")
	term.waitForText(" differ, ")
	term.applyCodeAction("Show the pickup report")
	term.waitForText("Keep the queue on disk")
	term.sendKeys(":buffer-close", "Enter")
	term.waitForText("## 1. Goal")
	term.applyCodeAction("Refresh all measured blocks")
	term.waitForText("HEAD: `" + repo.RunGit("rev-parse", "--short=7", "HEAD"))
}
