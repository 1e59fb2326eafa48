package fact

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// ContentDiff queries the files whose working tree content differs from the commit SHA, whether the difference is committed, staged,
// unstaged or untracked. It covers submodules and excludes ignored files. SHA is a full id.
type ContentDiff struct {
	gitQuery[ContentDiffInfo]
	Root, SHA string
	// WithChangeTimes requests ContentDiffInfo.ChangeTimes.
	WithChangeTimes bool
}

// ContentDiffInfo is the result of a ContentDiff.
type ContentDiffInfo struct {
	// Files is sorted by path.
	Files []FileState
	// SubmoduleRoots holds the absolute paths of the submodules and nested repositories that were compared.
	SubmoduleRoots []string
	// ChangeTimes maps every existing file, changed or not, to its inode change time in nanoseconds.
	ChangeTimes map[string]int64
}

// FileState identifies the content of a file by its git mode and object id. Both are empty for a deleted file.
type FileState struct {
	Path, Mode, ObjectID string
	IsUntracked          bool
}

// IsHandoff queries whether the markdown file at Path is detected as a handoff. A deleted file is read from the commit SHA.
type IsHandoff struct {
	ResultType[bool]
	Root, SHA, Path string
}

// Domain implements Query.
func (IsHandoff) Domain() Domain { return Derived }

// ExcludeHandoffs returns files without those that are detected as handoffs.
func ExcludeHandoffs(source Source, root, sha string, files []FileState) Fact[[]FileState] {
	const maxMarkdownFiles = 2000
	result, markdownCount := Fact[[]FileState]{State: Known}, 0
	for _, file := range files {
		if !IsMarkdown(file.Path) {
			result.Value = append(result.Value, file)
			continue
		}
		if markdownCount++; markdownCount > maxMarkdownFiles {
			return Unavailable[[]FileState](fmt.Sprintf("more than %d markdown files have changed", maxMarkdownFiles))
		}
		// The loop continues after a pending result, so that all files are measured in one round.
		switch isHandoff := Get(source, IsHandoff{Root: root, SHA: sha, Path: file.Path}); {
		case !isHandoff.OK() && result.State != Pending:
			result.State, result.Reason = isHandoff.State, isHandoff.Reason
		case !isHandoff.Value:
			result.Value = append(result.Value, file)
		}
	}
	return result
}

// Digest is a checksum of a set of FileStates. Users store it, so its computation and encoding must not change.
//
// Element i is the sum of hash(content) * hash(path)^i over all files, modulo digestModulus. As in a Reed-Solomon code, a
// file can then be eliminated from a comparison by its path alone, at the cost of one element. That lets a handoff
// exclude itself from a digest that was computed before it was detectable. It detects accidents, not forgery.
type Digest [3]uint64

const (
	// digestModulus is the largest 32-bit prime, so a product of two elements fits in a uint64.
	digestModulus = 1<<32 - 5
	// digestAlphabet has no digits, hex letters or vowels, so that a digest is not parsed as a commit id, a token or a word.
	digestAlphabet    = "ghjkmnpqrstvwxyz"
	lettersPerElement = 8
)

// NewDigest returns the digest of files, in any order.
func NewDigest(files []FileState) (digest Digest) {
	for _, file := range files {
		term, locator := hashToElement(file.Path+"\x00"+file.Mode+"\x00"+file.ObjectID), hashToElement(file.Path)
		for i := range digest {
			digest[i], term = (digest[i]+term)%digestModulus, term*locator%digestModulus
		}
	}
	return digest
}

// hashToElement returns a value in [1, digestModulus).
func hashToElement(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])%(digestModulus-1) + 1
}

// EqualExcept reports whether d and other cover the same files, disregarding at most two of ignoredPaths.
func (d Digest) EqualExcept(other Digest, ignoredPaths []string) bool {
	difference := make([]uint64, len(d))
	for i := range d {
		difference[i] = (d[i] + digestModulus - other[i]) % digestModulus
	}
	return isZeroExcept(difference, ignoredPaths)
}

func isZeroExcept(difference []uint64, ignoredPaths []string) bool {
	if slices.Max(difference) == 0 {
		return true
	}
	for index := 0; index < len(ignoredPaths) && len(difference) > 1; index++ {
		locator, reduced := hashToElement(ignoredPaths[index]), make([]uint64, len(difference)-1)
		for i := range reduced {
			reduced[i] = (difference[i+1] + digestModulus - difference[i]*locator%digestModulus) % digestModulus
		}
		if isZeroExcept(reduced, ignoredPaths[index+1:]) {
			return true
		}
	}
	return false
}

func (d Digest) String() string {
	var text []byte
	for _, element := range d {
		for i := lettersPerElement - 1; i >= 0; i-- {
			text = append(text, digestAlphabet[element>>(4*i)&0xf])
		}
	}
	return string(text)
}

// ParseDigest is the inverse of Digest.String.
func ParseDigest(text string) (digest Digest, ok bool) {
	if len(text) != len(digest)*lettersPerElement || strings.Trim(text, digestAlphabet) != "" {
		return digest, false
	}
	for i, letter := range text {
		digest[i/lettersPerElement] = digest[i/lettersPerElement]<<4 | uint64(strings.IndexRune(digestAlphabet, letter))
	}
	return digest, true
}
