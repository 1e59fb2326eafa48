package verify

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"handoff/analysis/document"
)

// packageManifest is the content of package.json.
type packageManifest struct {
	Name                                   string
	Scripts, Dependencies, DevDependencies map[string]any
}

func isPackageManager(tool string) bool { return tool != "make" && tool != "just" }

// listBuildFileNames returns the names that tool tries, in order.
func listBuildFileNames(tool string) []string {
	switch tool {
	case "make":
		return []string{"GNUmakefile", "makefile", "Makefile"}
	case "just":
		return []string{"justfile", "Justfile", ".justfile", "JUSTFILE"}
	}
	return []string{"package.json"}
}

// enqueueIncludes adds each of includes relative to directory, as make reads it, and to includer, as just does.
func enqueueIncludes(queue []string, directory, includer string, includes []string) []string {
	for _, included := range includes {
		for _, name := range []string{path.Join(directory, included), path.Join(path.Dir(includer), included)} {
			if !slices.Contains(queue, name) {
				queue = append(queue, name)
			}
		}
	}
	return queue
}

// buildFileScan is what one file shows about a target.
type buildFileScan struct {
	// hasDynamicTargets is true if the file may define targets that a scan cannot see.
	hasTarget, hasDynamicTargets bool
	includes                     []string
}

func scanBuildFile(tool, content, target string) (scan buildFileScan) {
	text, err := document.Decode(content)
	if isPackageManager(tool) {
		var manifest packageManifest
		scan.hasDynamicTargets = json.Unmarshal([]byte(text), &manifest) != nil
		_, scan.hasTarget = manifest.Scripts[target]
		return scan
	}
	scan.hasDynamicTargets = err != nil
	for line := range strings.Lines(text) {
		head, _, isRule := strings.Cut(line, ":")
		names := strings.Fields(head)
		if len(names) == 0 || line[0] == '\t' || line[0] == '#' {
			continue
		}
		switch first := strings.TrimLeft(names[0], "-@"); {
		case first == "include", first == "import", first == "import?":
			for _, name := range names[1:] {
				scan.includes = append(scan.includes, strings.Trim(name, `'"`))
			}
			scan.hasDynamicTargets = scan.hasDynamicTargets || strings.ContainsAny(line, "$*")
		case first == "mod", strings.Contains(line, "$(eval"), isRule && (first == "%" || first == ".DEFAULT"):
			scan.hasDynamicTargets = true
		case isRule && (tool != "make" || !strings.Contains(head, "=")):
			scan.addRule(tool == "make", head, line[len(head):], target)
		}
	}
	return scan
}

// addRule scans a rule that consists of head and rest, which starts at its colon.
func (scan *buildFileScan) addRule(isMake bool, head, rest, target string) {
	names := strings.Fields(head)
	first := strings.TrimLeft(names[0], "-@")
	scan.hasTarget = scan.hasTarget || first == target || (isMake || first == "alias") && slices.ContainsFunc(names, func(name string) bool {
		isMatch, _ := path.Match(strings.ReplaceAll(name, "%", "*"), target)
		return isMatch
	})
	scan.hasDynamicTargets = scan.hasDynamicTargets || isMake && strings.Contains(head, "$") && !strings.HasPrefix(rest, ":=")
}
