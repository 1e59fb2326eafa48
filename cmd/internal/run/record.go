package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"handoff/analysis/redact"
)

// Limits on reading after the command has exited. They apply only if a background process keeps a pipe open.
const (
	// drainTimeout does not include time spent blocked on a slow consumer of the output.
	drainTimeout = 500 * time.Millisecond
	// maxDrainBytes exceeds what two pipes can buffer, so all of the command's own output is relayed.
	maxDrainBytes = 3 << 20
)

// Result is the result of a recorded command.
type Result struct {
	ExitStatus int
	EndedAt    time.Time
	Duration   time.Duration
	// EndsMidLine is true if the output does not end with a newline.
	EndsMidLine bool
	// LogErr is set if the log is incomplete.
	LogErr error
	// HasOpenOutput is true if a background process still holds the command's standard output or error. See Detach.
	HasOpenOutput bool

	streams [2]*stream
	// marker is an environment entry that only the command and its descendants have.
	marker string
}

// stream is the command's standard output or error.
type stream struct {
	pipe               *os.File
	out                io.Writer
	log                io.WriteCloser
	endsMidLine, atEOF bool
}

// chunk is the result of one read from a stream.
type chunk struct {
	stream *stream
	data   []byte
	err    error
}

// relay copies two streams to their outputs and to one log.
type relay struct {
	streams     [2]*stream
	chunks      chan chunk
	readerCount int
	log         *cappedLog
	logErr      error
}

// RecordCommand runs args, passes its output through unchanged, and writes it to log with secrets masked. log may be nil.
func RecordCommand(args []string, log *os.File) (Result, error) {
	stdoutReader, stdout, stdoutErr := os.Pipe()
	stderrReader, stderr, stderrErr := os.Pipe()
	if err := errors.Join(stdoutErr, stderrErr); err != nil {
		return Result{}, err
	}
	startTime := time.Now()
	marker := fmt.Sprintf("HANDOFF_RUN_%d=%d", os.Getpid(), startTime.UnixNano())
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, stdout, stderr, append(os.Environ(), marker)
	wait, err := StartCommand(cmd)
	_, _ = stdout.Close(), stderr.Close()
	if err != nil {
		return Result{}, err
	}
	r := startRelay([2]*stream{{pipe: stdoutReader, out: os.Stdout}, {pipe: stderrReader, out: os.Stderr}}, log)
	exited := make(chan Result, 1)
	go func() { exited <- Result{ExitStatus: wait(), EndedAt: time.Now(), Duration: time.Since(startTime)} }()
	result := r.copyUntilExit(exited)
	r.copyBuffered()
	r.stopReaders()
	result.streams, result.marker, result.LogErr = r.streams, marker, r.closeLog()
	result.HasOpenOutput = !r.streams[0].atEOF || !r.streams[1].atEOF
	result.EndsMidLine = r.streams[0].endsMidLine || r.streams[1].endsMidLine && isOutputShared()
	return result, nil
}

// isOutputShared reports whether standard output and standard error are the same file.
func isOutputShared() bool {
	stdout, stdoutErr := os.Stdout.Stat()
	stderr, stderrErr := os.Stderr.Stat()
	return stdoutErr == nil && stderrErr == nil && os.SameFile(stdout, stderr)
}

func startRelay(streams [2]*stream, log *os.File) *relay {
	r := &relay{streams: streams, chunks: make(chan chunk), readerCount: len(streams), log: &cappedLog{file: log, maxSize: MaxLogSize}}
	for _, s := range streams {
		s.log = redact.NewWriter(r.log)
		go func() {
			for buffer := make([]byte, 64<<10); ; {
				count, err := s.pipe.Read(buffer)
				r.chunks <- chunk{s, slices.Clone(buffer[:count]), err}
				if err != nil {
					return
				}
			}
		}()
	}
	return r
}

func (r *relay) writeChunk(next chunk) {
	s := next.stream
	if len(next.data) > 0 {
		_, _ = s.out.Write(next.data)
		s.endsMidLine = next.data[len(next.data)-1] != '\n'
		if r.logErr == nil {
			_, r.logErr = s.log.Write(next.data)
		}
	}
	if next.err != nil {
		r.readerCount--
		s.atEOF = !errors.Is(next.err, os.ErrDeadlineExceeded)
	}
}

func (r *relay) copyUntilExit(exited <-chan Result) Result {
	for {
		select {
		case result := <-exited:
			return result
		case next := <-r.chunks:
			r.writeChunk(next)
		}
	}
}

// copyBuffered copies until both streams end, or drainTimeout or maxDrainBytes is reached.
func (r *relay) copyBuffered() {
	for timeout, byteCount := drainTimeout, 0; r.readerCount > 0 && byteCount < maxDrainBytes; {
		startTime := time.Now()
		select {
		case next := <-r.chunks:
			timeout -= time.Since(startTime)
			byteCount += len(next.data)
			r.writeChunk(next)
		case <-time.After(timeout):
			return
		}
	}
}

// stopReaders interrupts pending reads, so that another process can continue them without loss.
// On Windows pipes have no deadlines, and the reads end with this process.
func (r *relay) stopReaders() {
	for _, s := range r.streams {
		if s.pipe.SetReadDeadline(time.Now()) != nil {
			return
		}
	}
	r.copyUntilEnd()
}

func (r *relay) copyUntilEnd() {
	for r.readerCount > 0 {
		r.writeChunk(<-r.chunks)
	}
}

func (r *relay) closeLog() error {
	return cmp.Or(r.logErr, r.streams[0].log.Close(), r.streams[1].log.Close(), r.log.Close())
}
