package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"handoff/analysis/probe/command"
	"handoff/analysis/redact"
)

const (
	// maxOutputBytes limits buffered output, and maxRecordBytes one record of streamed output.
	maxOutputBytes  = 128 << 20
	maxRecordBytes  = 1 << 20
	maxStderrBytes  = 8 << 10
	maxReasonLength = 200
)

var (
	errUnexpectedOutput = errors.New("unexpected output from git: check that git is version 2.39 or later")
	errOutputTooLarge   = errors.New("git output exceeds the size limit")
	errShallowClone     = errors.New("this clone is shallow: run `git fetch --unshallow`")
	errPartialClone     = errors.New("this partial clone has not downloaded the files that are needed")
	errCommitNotFound   = errors.New("no such commit in this repository")
	errNotRepository    = errors.New("not in a git repository")
	// errStopReading is returned by a read callback to terminate git early, without an error.
	errStopReading = errors.New("stop reading")
)

// invocation holds the arguments and input of one git process.
type invocation struct {
	args         []string
	stdin        string
	allowNoMatch bool
	// flushPerCommit makes git flush after each commit, so that the reader can stop a long walk early.
	flushPerCommit bool
}

func newInvocation(args ...string) invocation { return invocation{args: args} }

// newSearch returns an invocation for which exit status 1 means an empty result.
func newSearch(args ...string) invocation { return invocation{args: args, allowNoMatch: true} }

func (c invocation) withArgs(args ...string) invocation {
	c.args = slices.Concat(c.args, args)
	return c
}

// withStdin returns c with items as its standard input, each followed by terminator.
func (c invocation) withStdin(items []string, terminator string) invocation {
	if len(items) > 0 {
		c.stdin = strings.Join(items, terminator) + terminator
	}
	return c
}

// streamOutput runs c and passes its stdout to read. read must not start git, because the caller holds r.semaphore.
func (r *repo) streamOutput(c invocation, read func(*bufio.Reader) error) error {
	select {
	case r.semaphore <- struct{}{}:
		defer func() { <-r.semaphore }()
	case <-r.ctx.Done():
		return describeContextError(r.ctx)
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.timeout)
	defer cancel()

	cmd := command.New(ctx, "git", slices.Concat(hardeningFlags, c.args)...)
	cmd.Dir, cmd.Env = r.root, buildEnvironment(r.root)
	if !c.flushPerCommit {
		cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	}
	stderr := &command.LimitedBuffer{Limit: maxStderrBytes}
	cmd.Stderr = stderr
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return classifyFailure(ctx, err, "")
	}
	// A child process can keep the pipe open after git exits.
	defer context.AfterFunc(ctx, func() { stdout.Close() })()
	// Kill and reap the process on every return path, including a panic in read. A second Wait has no effect.
	defer func() {
		cancel()
		_ = cmd.Wait()
	}()

	readErr := read(bufio.NewReaderSize(stdout, 32<<10))
	isTruncated := errors.Is(readErr, io.ErrUnexpectedEOF)
	if readErr != nil && !isTruncated && ctx.Err() == nil {
		if errors.Is(readErr, errStopReading) {
			return nil
		}
		return readErr
	}
	err = cmd.Wait()
	switch {
	case ctx.Err() != nil, err != nil && (!c.allowNoMatch || cmd.ProcessState.ExitCode() != 1):
		return classifyFailure(ctx, err, string(stderr.Bytes))
	case isTruncated:
		return errUnexpectedOutput
	}
	return nil
}

// readOutput runs c to completion and returns its stdout.
func (r *repo) readOutput(c invocation) (string, error) {
	var out strings.Builder
	err := r.streamOutput(c, func(reader *bufio.Reader) error {
		_, err := io.Copy(&out, io.LimitReader(reader, maxOutputBytes))
		if out.Len() == maxOutputBytes {
			return errOutputTooLarge
		}
		return err
	})
	return out.String(), err
}

// readRecords runs c to completion and splits its stdout into records, each of which must end with terminator.
func (r *repo) readRecords(c invocation, terminator string) ([]string, error) {
	out, err := r.readOutput(c)
	if err != nil || out == "" {
		return nil, err
	}
	out, isTerminated := strings.CutSuffix(out, terminator)
	if !isTerminated {
		return nil, errUnexpectedOutput
	}
	return strings.Split(out, terminator), nil
}

// scanRecords streams the stdout of c, and calls visit for each record that ends with terminator.
func (r *repo) scanRecords(c invocation, terminator byte, visit func(string) error) error {
	return r.streamOutput(c, func(reader *bufio.Reader) error {
		for {
			if _, err := reader.Peek(1); errors.Is(err, io.EOF) {
				return nil
			}
			record, err := readRecord(reader, terminator)
			if err == nil {
				err = visit(record)
			}
			if err != nil {
				return err
			}
		}
	})
}

func readRecord(reader *bufio.Reader, terminator byte) (string, error) {
	var prefix []byte
	for len(prefix) < maxRecordBytes {
		part, err := reader.ReadSlice(terminator)
		if err == nil {
			return string(prefix) + string(part[:len(part)-1]), nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return "", io.ErrUnexpectedEOF
		}
		prefix = append(prefix, part...)
	}
	return "", errOutputTooLarge
}

func describeContextError(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("git timed out")
	}
	return errors.New("the git command was cancelled")
}

// classifyFailure converts err and the stderr of a failed git process to a user-facing error.
func classifyFailure(ctx context.Context, err error, stderr string) error {
	stderrContains := func(substrings ...string) bool {
		return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(stderr, substring) })
	}
	switch {
	case ctx.Err() != nil:
		return describeContextError(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git was not found: install git 2.39 or later and put it on PATH")
	case stderrContains("dubious ownership"):
		return errors.New("another user owns this repository: if you trust it, run `git config --global --add safe.directory` with its path")
	case stderrContains("not a git repository", "cannot use bare repository"):
		return errNotRepository
	case stderrContains("promisor remote", "lazy fetching", "fetch.parallel"):
		return errPartialClone
	case stderrContains("bad object", "bad revision", "unknown revision", "Invalid symmetric difference"):
		return errCommitNotFound
	case stderrContains("usage: git"):
		return errors.New("this git is too old: install 2.39 or later")
	}
	detail := err.Error()
	for line := range strings.Lines(stderr) {
		if message, isFatal := strings.CutPrefix(line, "fatal: "); isFatal {
			detail = strings.TrimSpace(message)
		}
	}
	return fmt.Errorf("git failed: %.*s", maxReasonLength, sanitizeText(detail))
}

// sanitizeText replaces invalid UTF-8 in text and redacts secrets.
func sanitizeText(text string) string {
	return redact.Text(strings.ToValidUTF8(text, "\uFFFD"))
}
