package files

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
	"handoff/analysis/redact"
)

const (
	maxTailLines = 20
	// maxTailBytes is large enough to include the header of a private key that ends in the last lines.
	maxTailBytes     = 64 << 10
	maxTailLineBytes = 400
)

// openRegularFile opens path if it resolves to a regular file under allowedRoot, and returns its size.
func openRegularFile(path, allowedRoot string) (*os.File, int64, error) {
	resolved, err := resolveRealPath(path)
	// If allowedRoot is a prefix of a resolved path, it has no symlinks to resolve.
	realRoot := allowedRoot
	if err == nil && !pathutil.Contains(allowedRoot, resolved) {
		realRoot, err = resolveRealPath(allowedRoot)
	}
	if err != nil {
		return nil, 0, err
	}
	name, isInside := pathutil.Relative(realRoot, resolved)
	if !isInside || !filepath.IsAbs(allowedRoot) {
		return nil, 0, fmt.Errorf("cannot read %s: it resolves to a path outside %s", path, allowedRoot)
	}
	checkRegular := func(info os.FileInfo, err error) (os.FileInfo, error) {
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a regular file", path)
		}
		return info, err
	}
	// Opening a device or a FIFO can have side effects.
	if _, err := checkRegular(os.Stat(resolved)); err != nil {
		return nil, 0, err
	}
	// os.Root, O_NONBLOCK and the second stat protect against a concurrent replacement of path.
	root, err := os.OpenRoot(realRoot)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := checkRegular(file.Stat())
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func readContent(path, allowedRoot string) (fact.File, error) {
	file, size, err := openRegularFile(path, allowedRoot)
	if isNotExist(err) {
		return fact.File{}, nil
	}
	if err != nil {
		return fact.File{}, err
	}
	defer file.Close()
	var text bytes.Buffer
	if size <= fact.MaxContentBytes {
		text.Grow(int(size) + bytes.MinRead)
		size, err = text.ReadFrom(io.LimitReader(file, fact.MaxContentBytes+1))
	}
	if size > fact.MaxContentBytes {
		return fact.File{}, fmt.Errorf("%s is larger than %d MiB", path, fact.MaxContentBytes>>20)
	}
	return fact.File{Exists: true, Bytes: text.String()}, err
}

func readLogTail(path, allowedRoot string) ([]string, error) {
	file, size, err := openRegularFile(path, allowedRoot)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	offset := max(0, size-maxTailBytes)
	data, err := io.ReadAll(io.NewSectionReader(file, offset, size-offset))
	if err != nil {
		return nil, err
	}
	text := string(data)
	if offset > 0 {
		// A partial first line may contain the end of a secret without the prefix that identifies it.
		lineEnd := strings.IndexAny(text, "\r\n")
		if lineEnd < 0 {
			return nil, fmt.Errorf("the last line of %s is longer than %d KiB", path, maxTailBytes>>10)
		}
		text = text[lineEnd:]
	}
	var redacted strings.Builder
	_, err = io.WriteString(redact.NewWriter(&redacted), text+"\n")
	return selectLastLines(redacted.String()), err
}

// selectLastLines returns the last maxTailLines non-empty lines of text. A lone CR, which progress bars print, also ends a line.
func selectLastLines(text string) (lastLines []string) {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(0, len(lines)-maxTailLines):] {
		if len(line) > maxTailLineBytes {
			line = line[:maxTailLineBytes] + "…"
		}
		lastLines = append(lastLines, strings.Clone(strings.ToValidUTF8(line, "\uFFFD")))
	}
	return lastLines
}
