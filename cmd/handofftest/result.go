package handofftest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// Result is the output and exit status of a command. Its assertions return it for chaining.
type Result struct {
	Stdout, Stderr string
	Status         int

	args []string
	t    testing.TB
}

func (r Result) String() string {
	return fmt.Sprintf("%q exited with status %d\n-- stdout --\n%s-- stderr --\n%s", r.args, r.Status, r.Stdout, r.Stderr)
}

// ExpectStatus stops the test unless the exit status equals status.
func (r Result) ExpectStatus(status int) Result {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("expected status %d, but %s", status, r)
	}
	return r
}

// ExpectStdout asserts that standard output contains each of texts.
func (r Result) ExpectStdout(texts ...string) Result {
	r.t.Helper()
	return r.expectSubstrings("stdout does not contain", r.Stdout, true, texts)
}

// ExpectStderr asserts that standard error contains each of texts.
func (r Result) ExpectStderr(texts ...string) Result {
	r.t.Helper()
	return r.expectSubstrings("stderr does not contain", r.Stderr, true, texts)
}

// ExpectOmitted asserts that neither stream contains any of texts.
func (r Result) ExpectOmitted(texts ...string) Result {
	r.t.Helper()
	return r.expectSubstrings("the output contains", r.Stdout+r.Stderr, false, texts)
}

// ExpectSilence asserts exit status 0 and no output.
func (r Result) ExpectSilence() {
	r.t.Helper()
	if r.Status != 0 || r.Stdout+r.Stderr != "" {
		r.t.Errorf("expected no output, but %s", r)
	}
}

// Decode unmarshals standard output as JSON into target.
func (r Result) Decode(target any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), target); err != nil {
		r.t.Fatalf("%v: %s", err, r)
	}
}

func (r Result) expectSubstrings(failureMessage, output string, shouldContain bool, texts []string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(output, text) != shouldContain {
			r.t.Errorf("%s %q: %s", failureMessage, text, r)
		}
	}
	return r
}
