package redact

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// maxLineLength limits the buffer for a line without a terminator.
const maxLineLength = 1 << 20

// NewWriter returns a writer that applies Text to each line and writes it to w. It is safe for
// concurrent use. Close writes an unterminated last line, and does not close w.
func NewWriter(w io.Writer) io.WriteCloser { return &writer{output: w} }

type writer struct {
	mu           sync.Mutex
	output       io.Writer
	buffer       []byte
	header       tableHeader
	inPrivateKey bool
	// continued holds the preceding lines if they can label a value on the next one.
	continued string
}

func (w *writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	written := 0
	for chunk := range bytes.Lines(p) {
		w.buffer = append(w.buffer, chunk...)
		length := len(w.buffer)
		if chunk[len(chunk)-1] != '\n' {
			if length < maxLineLength {
				break
			}
			length -= maxValueLength // Retain what may be the start of a secret.
			length = max(bytes.LastIndexAny(w.buffer[:length], " \r")+1, length-maxValueLength)
		}
		if err := w.flush(length); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return len(p), nil
}

func (w *writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flush(len(w.buffer))
}

// flush masks and writes the first length bytes of the buffer.
func (w *writer) flush(length int) error {
	line := stripEscapes(string(w.buffer[:length]))
	w.buffer = append(w.buffer[:0], w.buffer[length:]...)
	_, err := io.WriteString(w.output, maskAfter(w.advanceContext(line), w.maskKeyLine(line)))
	return err
}

// advanceContext returns the context for scanning line, and records line as context for the next one.
func (w *writer) advanceContext(line string) string {
	const maxContextLength = 512
	context := w.continued
	w.continued = ""
	switch content := strings.TrimRight(line, " \r\n"); {
	case len(context)+len(line) > maxContextLength:
	case strings.HasSuffix(content, `\`):
		w.continued = context + line
	case hasAnySuffix(content, ":", ": |", ": |-", ": >", ": >-"), containsAnyOf(content, "name: ", `ame": `):
		w.continued = line
	}
	w.header.advance(line)
	if w.header.line != "" && len(w.header.line) <= maxContextLength {
		return TableContext(w.header.line)
	}
	return context
}

// maskKeyLine masks the base64 at the end of each line after a private key's header, until a line that cannot be part of the key.
func (w *writer) maskKeyLine(line string) string {
	if bodyStart := findKeyBody(line); bodyStart >= 0 {
		w.inPrivateKey = !strings.Contains(line[bodyStart:], pemEnd)
		return line
	}
	content := strings.TrimRight(line, " \t\r\n\",")
	if !w.inPrivateKey || content == "" || containsAnyOf(line, "Proc-Type:", "DEK-Info:", "Version:", "Comment:") {
		return line
	}
	length := countTrailing(content, isBase64)
	// Only the last line of a key is short.
	w.inPrivateKey = length >= minKeyLineLength
	if length == 0 || !w.inPrivateKey && length%4 != 0 {
		return line
	}
	return content[:len(content)-length] + Mask + line[len(content):]
}
