// Package terminal colors text and formats paths for display.
package terminal

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"handoff/analysis/pathutil"
)

// Style is an ANSI SGR parameter string.
type Style string

// Supported styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Cyan   Style = "1;36"
)

// Painter is true if color is enabled.
type Painter bool

// NewPainter enables color if w is a terminal that supports it and NO_COLOR is empty.
func NewPainter(w io.Writer) Painter {
	file, ok := w.(*os.File)
	return Painter(ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd())) && enableEscapes(file))
}

// Paint wraps text in the escape sequences for style, if color is enabled.
func (p Painter) Paint(style Style, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// FormatPath makes path relative to the working directory, if it is inside that directory.
func FormatPath(path string) string {
	dir, _ := os.Getwd()
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, resolved} {
		if relative, ok := pathutil.Relative(base, path); ok {
			return filepath.Clean(relative)
		}
	}
	return path
}
