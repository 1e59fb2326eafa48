// Package editors holds the configurations that `handoff setup` prints.
package editors

import "embed"

// Files contains the configurations, keyed by path relative to this directory.
//
//go:embed helix/languages.toml setup
var Files embed.FS
