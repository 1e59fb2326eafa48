package run

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

func TestCappedLogKeepsStartAndEnd(t *testing.T) {
	const maxSize = 1000
	random := rand.New(rand.NewPCG(1, 2))
	markerPattern := regexp.MustCompile(`(?s)^(.*)\n\[handoff: (\d+) bytes omitted; a log is limited to 1000 bytes\]\n(.*)$`)
	for _, size := range []int{0, maxSize / 2, maxSize, maxSize + 1, 2 * maxSize, 50 * maxSize} {
		for _, maxWriteSize := range []int{1, 70, 3 * maxSize} {
			input := make([]byte, size)
			for i := range input {
				input[i] = "abcdefghij\n"[random.IntN(11)]
			}
			file, err := os.Create(filepath.Join(t.TempDir(), "log"))
			if err != nil {
				t.Fatal(err)
			}
			log := &cappedLog{file: file, maxSize: maxSize}
			for remaining := input; len(remaining) > 0; {
				count, err := log.Write(remaining[:min(len(remaining), 1+random.IntN(maxWriteSize))])
				remaining = remaining[count:]
				if err != nil || len(log.tail) > maxSize {
					t.Fatalf("err = %v, len(tail) = %d", err, len(log.tail))
				}
			}
			if err := log.Close(); err != nil || file.Close() != nil {
				t.Fatal(err)
			}
			actual, _ := os.ReadFile(file.Name())
			if size <= maxSize && bytes.Equal(actual, input) {
				continue
			}
			parts := markerPattern.FindSubmatch(actual)
			if size <= maxSize || parts == nil || len(actual) > maxSize || len(parts[3]) < maxSize/4 ||
				!bytes.Equal(parts[1], input[:maxSize/2]) || !bytes.HasSuffix(input, parts[3]) ||
				string(parts[2]) != strconv.Itoa(size-len(parts[1])-len(parts[3])) {
				t.Fatalf("size = %d, maxWriteSize = %d: %q", size, maxWriteSize, actual)
			}
		}
	}
}
