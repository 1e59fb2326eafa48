package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// writeNotices writes to path the license texts of the modules linked for t, which require redistribution.
func (r *release) writeNotices(t target, path string) error {
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}"
	output, err := r.newGoCommand(t, "list", "-deps", "-f", format).Output()
	if err != nil {
		return fmt.Errorf("listing the dependencies: %w", err)
	}
	noticePattern := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	var notices strings.Builder
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(output)))) {
		module, directory, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(directory)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticePattern.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(directory, entry.Name()))
			if err != nil {
				return err
			}
			fmt.Fprintf(&notices, "== %s ==\n\n%s\n", module, text)
		}
	}
	return os.WriteFile(path, []byte(notices.String()), 0o644)
}
