package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type helixLanguages struct {
	Servers   map[string]any `toml:"language-server"`
	Languages []struct {
		Name string
		helixServerList
	} `toml:"language"`
}

// helixServerList has, for each server, a name or a table that restricts its features.
type helixServerList struct {
	Servers []any `toml:"language-servers,inline"`
}

// mergeHelixServers replaces the default markdown servers in text with those from the user's languages.toml.
func mergeHelixServers(text string) (string, error) {
	path := resolveHelixConfigPath()
	existing, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return text, nil
	}
	var user helixLanguages
	if err == nil {
		err = toml.Unmarshal(existing, &user)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the language servers in %s: %w", path, err)
	}
	if user.Servers["handoff"] != nil {
		return "", fmt.Errorf("%s already has [language-server.handoff], and a second would break it; "+
			"`hx --health markdown` shows whether it is in use", path)
	}
	var list helixServerList
	for _, language := range user.Languages {
		if language.Name == "markdown" && language.Servers != nil {
			list = language.helixServerList
		}
	}
	// The user's file may have no trailing newline.
	text = "\n" + text
	if list.Servers == nil {
		return text, nil
	}
	list.Servers = append(list.Servers, "handoff")
	line, err := toml.Marshal(list)
	return text[:strings.LastIndex(text, "language-servers =")] + string(line), err
}

// resolveHelixConfigPath returns the path of languages.toml. Helix uses ~/.config on macOS too.
func resolveHelixConfigPath() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if runtime.GOOS == "windows" {
		dir = os.Getenv("APPDATA")
	} else if !filepath.IsAbs(dir) {
		home, _ := os.UserHomeDir()
		dir = filepath.Join(home, ".config")
	}
	return filepath.Join(dir, "helix", "languages.toml")
}
