package run

import (
	"bytes"
	"fmt"
	"os"
)

// MaxLogSize is the size limit of a log in bytes.
const MaxLogSize = 8 << 20

// cappedLog keeps the start and the end of its input in a file of at most maxSize bytes.
// It writes through until the file is full, so that the log can be followed during the run.
type cappedLog struct {
	file          *os.File
	maxSize, size int64
	// tail holds the most recent input, at most maxSize bytes.
	tail []byte
}

func (l *cappedLog) Write(data []byte) (int, error) {
	available := min(int64(len(data)), max(l.maxSize-l.size, 0))
	l.size += int64(len(data))
	if l.size > l.maxSize/2 {
		l.tail = append(l.tail, data...)
	}
	if int64(len(l.tail)) > l.maxSize {
		l.tail = append(l.tail[:0], l.tail[int64(len(l.tail))-l.maxSize/2:]...)
	}
	if available == 0 {
		return len(data), nil
	}
	_, err := l.file.Write(data[:available])
	return len(data), err
}

// Close replaces the second half of an overflowing log with a marker and the end of the input. It leaves the file open.
func (l *cappedLog) Close() error {
	if l.size <= l.maxSize {
		return nil
	}
	const maxMarkerSize, maxPartialLine = 100, 1024
	headSize := l.maxSize / 2
	tail := l.tail[int64(len(l.tail))-(headSize-maxMarkerSize):]
	tail = tail[bytes.IndexByte(tail[:min(len(tail)-1, maxPartialLine)], '\n')+1:]
	marker := fmt.Appendf(nil, "\n[handoff: %d bytes omitted; a log is limited to %d bytes]\n", l.size-headSize-int64(len(tail)), l.maxSize)
	if err := l.file.Truncate(headSize); err != nil {
		return err
	}
	_, err := l.file.WriteAt(append(marker, tail...), headSize)
	return err
}
