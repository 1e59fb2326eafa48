package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"handoff/analysis/probe/git/gittest"
	"handoff/lsp/lsptest"
)

const (
	freeformHeader    = "<!-- handoff: freeform -->\n# Handoff\n\n"
	incompleteHandoff = "<!-- handoff: compact -->\n# Session handoff: retry uploads\n\n## 1. Goal\n\nRetry failed uploads.\n"
	missingSHA        = "9a7c3e1"
	infiniteDelay     = time.Hour
)

// fixture is a client, its server, and a repository with one commit.
type fixture struct {
	*lsptest.Client
	t    testing.TB
	repo *gittest.Repo
	head string
	logs *observer.ObservedLogs
}

// connectServer returns an uninitialized, offline server whose debounce ends only on a save.
func connectServer(t testing.TB, options ...func(*server)) *fixture {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	f := &fixture{t: t, repo: gittest.New(t)}
	f.repo.WriteFile("src/upload.go", "package upload\n\nfunc Retry() {}\n")
	f.head = f.repo.Commit("Add the uploader")[:10]
	core, logs := observer.New(zap.DebugLevel)
	s := newServer(Options{Version: "1.0", Offline: true, Log: zap.New(core)})
	s.debounceDelay, f.logs = infiniteDelay, logs
	for _, change := range options {
		change(s)
	}
	f.Client = lsptest.NewPipeClient(t, func(ctx context.Context, in io.Reader, out io.Writer) (int, error) { return s.serve(ctx, in, out) })
	return f
}

// startServer initializes a server with status notifications, and fails the test if the server logs a panic.
func startServer(t testing.TB, client string, options ...func(*server)) *fixture {
	f := connectServer(t, options...)
	params := lsptest.Params(t, client, f.repo.Dir)
	params["initializationOptions"] = object{"status": true}
	f.Initialize(params)
	t.Cleanup(func() {
		for _, entry := range f.logs.FilterFieldKey("stack").All() {
			t.Errorf("the server panicked: %v", entry.ContextMap())
		}
	})
	return f
}

func forEachClient(t *testing.T, test func(*testing.T, *fixture)) {
	for _, client := range append(lsptest.Editors(), "") {
		t.Run(client, func(t *testing.T) { test(t, startServer(t, client)) })
	}
}

func (f *fixture) openFile(name, text string) *lsptest.Document {
	return f.Open(lsptest.URI(f.repo.Path(name)), text)
}

func (f *fixture) waitForMethod(method string) {
	f.t.Helper()
	f.WaitForMessage(method, func(messages []lsptest.Message) bool {
		return slices.ContainsFunc(messages, func(m lsptest.Message) bool { return m.Method == method })
	})
}

func (f *fixture) waitForStatus(text *lsptest.Document, predicate func(status) bool) {
	f.t.Helper()
	f.WaitForMessage("a status", func(messages []lsptest.Message) bool {
		for _, message := range slices.Backward(messages) {
			var actual status
			if message.Method == methodStatus && json.Unmarshal(message.Params, &actual) == nil && string(actual.URI) == text.URI {
				return predicate(actual)
			}
		}
		return false
	})
}

func typeAtEnd(text *lsptest.Document, characters string) {
	for _, character := range characters {
		text.Edit(len(text.Text), len(text.Text), string(character))
		text.Diagnostics()
	}
}

func assertErrorCode[C ~int32](t *testing.T, err error, code C) {
	t.Helper()
	if wire, ok := errors.AsType[*jsonrpc2.Error](err); !ok || int32(wire.Code) != int32(code) {
		t.Errorf("got %v, expected code %d", err, code)
	}
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", description)
		}
	}
}
