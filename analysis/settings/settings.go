// Package settings loads and validates user, repository and editor settings. A repository
// controls the last two, so only user settings can specify a program or a host.
package settings

import (
	"fmt"
	"os"
	"path/filepath"

	"handoff/analysis"
)

// FileName is the name of a repository's settings file.
const FileName = ".handoff.toml"

// Settings are the effective settings of one directory. They are shared and must not be modified.
type Settings struct {
	Config *analysis.Config
	// Offline is set if any source enables it, or has an error that may hide it.
	Offline bool
	// Files are the settings files that exist, the user's first.
	Files []string
	// Problems are the invalid settings of all sources. Those settings are ignored.
	Problems []Problem
	// HasUnreadableSource is set if a source cannot be read or parsed, so that Config may lack any of its settings.
	HasUnreadableSource bool
}

// User holds the settings that only the user's file can set. It is shared and must not be modified.
type User struct {
	// Hosts are the GitHub Enterprise hosts that may be queried.
	Hosts []string
	// Probes maps a probe's name, and Launch a harness's, to a command line.
	Probes, Launch map[string][]string
}

// Problem is one invalid setting.
type Problem struct {
	// Path is empty, and Line 0, for a setting from the editor. Lines count from 1.
	Path string
	Line int
	// Message is one redacted line.
	Message string
}

func (p Problem) String() string {
	if p.Path == "" {
		return "the editor's settings: " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

// UserFile returns the path of the user's settings file, or "" if there is no configuration directory.
func UserFile() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		dir, _ = os.UserConfigDir()
	}
	// A relative directory would let the current repository supply user settings.
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "handoff", "config.toml")
}
