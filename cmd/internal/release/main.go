// Command release builds an archive and a .vsix for each platform, and their checksums.
//
//	go run ./cmd/internal/release [-version 1.2.3] [-out dist] [-targets linux/amd64,...] [-vsix=false]
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// release contains the options of one release build.
type release struct {
	// sourceRoot is the module's root directory.
	sourceRoot, outputDirectory, version string
	includesVSIX                         bool
}

func main() {
	if err := runRelease(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func runRelease(args []string) error {
	var r release
	flags := flag.NewFlagSet("release", flag.ExitOnError)
	flags.StringVar(&r.version, "version", "", "the version to stamp (default: the one in editors/vscode/package.json)")
	flags.StringVar(&r.outputDirectory, "out", "dist", "the output `directory`")
	flags.BoolVar(&r.includesVSIX, "vsix", true, "also pack the VS Code extension, which needs Node.js and npm")
	list := flags.String("targets", allTargets, "the platforms, separated by commas")
	_ = flags.Parse(args) // ExitOnError handles every error.
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	}
	targets, err := parseTargets(*list)
	if err != nil {
		return err
	}
	if err := r.prepareBuild(); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		paths, err := r.buildTarget(target)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", target.os, target.arch, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), filepath.Base(path))
			fmt.Println(path)
		}
	}
	return os.WriteFile(filepath.Join(r.outputDirectory, "checksums.txt"), []byte(sums.String()), 0o644)
}

func (r *release) prepareBuild() error {
	root, err := exec.Command("go", "list", "-f", "{{.Module.Dir}}", "handoff/cmd/handoff").Output()
	if err != nil {
		return errors.New("run this in a checkout of handoff")
	}
	r.sourceRoot = strings.TrimSpace(string(root))
	if r.version == "" {
		var manifest struct{ Version string }
		data, err := os.ReadFile(r.joinExtensionPath("package.json"))
		if err := errors.Join(err, json.Unmarshal(data, &manifest)); err != nil {
			return err
		}
		r.version = manifest.Version
	}
	if !regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(r.version) {
		return fmt.Errorf("the version %q does not have the form 1.2.3 or 1.2.3-rc.1", r.version)
	}
	if _, err := os.Stat(r.joinExtensionPath("node_modules")); err != nil && r.includesVSIX {
		if err := runCommand(exec.Command("npm", "ci", "--prefix", r.joinExtensionPath("."), "--no-audit", "--no-fund")); err != nil {
			return fmt.Errorf("%w\n-vsix=false builds the archives alone, without npm", err)
		}
	}
	return os.MkdirAll(r.outputDirectory, 0o755)
}

func (r *release) joinExtensionPath(name string) string {
	return filepath.Join(r.sourceRoot, "editors", "vscode", name)
}

// buildTarget builds the artifacts for t, and returns their paths.
func (r *release) buildTarget(t target) ([]string, error) {
	stagingDirectory, err := os.MkdirTemp("", "handoff-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stagingDirectory)
	name := fmt.Sprintf("handoff_%s_%s_%s", r.version, t.os, t.arch)
	root := filepath.Join(stagingDirectory, name)
	program := filepath.Join(root, t.executableName())
	notices := filepath.Join(root, "NOTICES.txt")
	if err := errors.Join(
		os.CopyFS(filepath.Join(root, "neovim"), os.DirFS(filepath.Join(r.sourceRoot, "editors", "neovim"))),
		runCommand(r.newGoCommand(t, "build", "-trimpath", "-ldflags=-s -X main.version="+r.version, "-o", program)),
		r.writeNotices(t, notices),
	); err != nil {
		return nil, err
	}
	archive, err := t.writeArchive(os.DirFS(stagingDirectory), filepath.Join(r.outputDirectory, name))
	if err != nil || !r.includesVSIX {
		return []string{archive}, err
	}
	vsix := filepath.Join(r.outputDirectory, fmt.Sprintf("handoff-%s-%s.vsix", r.version, t.vsixPlatform()))
	packager := exec.Command("node", r.joinExtensionPath("package.mjs"), r.version, t.vsixPlatform(), program, notices, vsix)
	return []string{archive, vsix}, runCommand(packager)
}

// newGoCommand returns a go command with args for ./cmd/handoff, cross-compiling for t.
func (r *release) newGoCommand(t target, args ...string) *exec.Cmd {
	cmd := exec.Command("go", append(args, "-buildvcs=false", "./cmd/handoff")...)
	cmd.Dir, cmd.Env = r.sourceRoot, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	return cmd
}

func runCommand(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
