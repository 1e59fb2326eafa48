// Package pathutil compares and classifies paths as text. It does not access the file system.
package pathutil

import (
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Relative returns name relative to directory, with forward slashes, or "" if they are equal.
// directory must be clean and absolute. It reports false if name is outside directory, or directory is empty.
func Relative(directory, name string) (string, bool) {
	if strings.Contains(name, "..") {
		name = filepath.Clean(name)
	}
	prefix := strings.TrimSuffix(directory, string(filepath.Separator))
	head, rest := name[:min(len(name), len(prefix))], name[min(len(name), len(prefix)):]
	hasPrefix := head == prefix || filepath.Separator == '\\' && strings.EqualFold(head, prefix)
	if directory == "" || name == "" || !hasPrefix || rest != "" && rest[0] != filepath.Separator {
		return "", false
	}
	return strings.TrimPrefix(filepath.ToSlash(rest), "/"), true
}

// Contains reports whether name is directory or lies below it.
func Contains(directory, name string) bool {
	_, ok := Relative(directory, name)
	return ok
}

// JoinClean joins directory and the slash-separated name, which must both be clean, and usually avoids filepath.Clean.
func JoinClean(directory, name string) string {
	if len(directory) <= len(`C:\`) || name == "" || name[0] == '.' || strings.Contains(name, "/.") || strings.HasSuffix(name, "/") {
		return filepath.Join(directory, filepath.FromSlash(name))
	}
	return directory + string(filepath.Separator) + filepath.FromSlash(name)
}

// IsRooted reports whether name starts at the root or the home directory of any operating system.
func IsRooted(name string) bool {
	hasDrive := len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
	return hasDrive || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/")
}

// ExpandLocal returns the clean path on this machine of an absolute name or one under ~, or "" if it cannot have one.
func ExpandLocal(name, home string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok && home != "" {
		name = home + rest
	}
	// Accessing a network share would contact its host. Windows reads any two slashes, and `\??\`, as the start of one.
	if !filepath.IsAbs(name) || len(filepath.VolumeName(name)) > len("C:") || strings.HasPrefix(name, "//") {
		return ""
	}
	return filepath.Clean(name)
}

var knownExtensions = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for extension := range strings.FieldsSeq(`md mdx markdown txt rst adoc pdf go mod sum rs zig zon c h cc cpp hpp cs java kt kts scala
		swift m rb py pyi ipynb php pl lua ex exs erl hs ml clj dart r jl nim js mjs cjs jsx ts mts cts tsx vue svelte astro html css scss less
		json jsonl jsonc yaml yml toml ini cfg conf xml csv tsv sql proto graphql prisma tf hcl nix lock log sh bash zsh fish ps1 psm1 bat mk
		cmake gradle properties plist xlsx docx png jpg jpeg gif svg webp zip gz tar patch diff snap tmpl pt pth db sqlite`) {
		set["."+extension] = true
	}
	return set
})

// HasKnownExtension reports whether name has a base name followed by a common file extension.
func HasKnownExtension(name string) bool {
	extension := path.Ext(name)
	return len(extension) < len(path.Base(name)) && knownExtensions()[strings.ToLower(extension)]
}
