package analysis_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layout holds the two package tables of docs/architecture.md.
type layout struct {
	core []string
	// allowedImports has the packages outside the core.
	allowedImports map[string][]string
}

func readLayout(t *testing.T) layout {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	l := layout{allowedImports: map[string][]string{}}
	rowPattern := regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|[^|]+\\|(?:([^|\r\n]*)\\|)?\r?$")
	for _, row := range rowPattern.FindAllStringSubmatch(string(page), -1) {
		if row[2] == "" {
			l.core = append(l.core, row[1])
		} else {
			l.allowedImports[row[1]] = strings.FieldsFunc(row[2], func(r rune) bool { return strings.ContainsRune("`, ", r) })
		}
	}
	return l
}

func isWithin(name, directory string) bool {
	return name == directory || strings.HasPrefix(name, directory+"/")
}

func (l layout) allowsImport(importer, imported string) bool {
	modulePath, inModule := strings.CutPrefix(imported, "handoff/")
	row := slices.Index(l.core, importer)
	switch {
	case strings.Contains(imported, "goldmark"):
		return importer == "analysis/document"
	case strings.HasPrefix(imported, "go.lsp.dev"):
		return isWithin(importer, "lsp")
	case row >= 0 && inModule:
		return slices.Contains(l.core[:row], modulePath)
	case row >= 0:
		return !isWithin(imported, "os") && imported != "net" && imported != "net/http" && imported != "syscall" && imported != "log"
	case !inModule:
		return true
	case strings.HasSuffix(modulePath, "test"):
		return strings.HasSuffix(importer, "test") || importer == "cmd/internal/bench"
	}
	for directory, allowed := range l.allowedImports {
		if isWithin(importer, directory) {
			return isWithin(modulePath, directory) || slices.ContainsFunc(allowed, func(entry string) bool {
				return entry == "core" && slices.Contains(l.core, modulePath) || isWithin(modulePath, entry)
			})
		}
	}
	return false
}

func TestImportsMatchArchitecture(t *testing.T) {
	l, seen := readLayout(t), map[string]bool{}
	impureCallPattern := regexp.MustCompile(`\btime\.(Now|Since|Until|Local)\b|\bfilepath\.(Abs|EvalSymlinks|Glob|Walk)`)
	checkout := os.DirFS("..")
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || name != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, _ := fs.ReadFile(checkout, name)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		importer := path.Dir(name)
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !l.allowsImport(importer, imported) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
		seen[importer] = true
		if slices.Contains(l.core, importer) && impureCallPattern.Match(source) {
			t.Errorf("%s is in the core, and uses %s", name, impureCallPattern.Find(source))
		}
		return nil
	})
	if err != nil || len(l.core) == 0 || slices.ContainsFunc(l.core, func(name string) bool { return !seen[name] }) {
		t.Errorf("docs/architecture.md lists the core packages %q, but the source has %v (error: %v)", l.core, seen, err)
	}
}
