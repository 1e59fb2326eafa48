package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"handoff/lsp/lsptest"
)

// brokenLink ends the edited line, because marksman publishes diagnostics only when one changes position.
const brokenLink = " [[no-such-note]]\n\n"

// session is a server process with one open document.
type session struct {
	*lsptest.Client
	document *lsptest.Document
	pid      int
	// cursorOffset is the position of the next edit. startupTime runs from process start to the first diagnostics.
	cursorOffset int
	startupTime  time.Duration
}

// openSession retries another tool's server once, because about 1 in 300 rumdl starts never responds.
func (b *bench) openSession(program []string, path string) (s *session) {
	if program[0] != b.handoff {
		defer func() {
			if recover() != nil {
				b.stopServers()
				s = b.startSession(program, path)
			}
		}()
	}
	return b.startSession(program, path)
}

func (b *bench) startSession(program []string, path string) *session {
	text := string(must(os.ReadFile(path)))
	cursorOffset := len(text)/2 + strings.Index(text[len(text)/2:], "\n\n") + len("\n\n")
	text = text[:cursorOffset] + "Note" + brokenLink + text[cursorOffset:]
	rootQuery := exec.Command("git", "-C", filepath.Dir(path), "rev-parse", "--show-toplevel")
	server := exec.Command(program[0], program[1:]...)
	server.Dir = strings.TrimSpace(string(must(rootQuery.Output())))
	// The Helix capabilities select push diagnostics, which every server supports.
	params := lsptest.Params(b, "helix", server.Dir)

	start := time.Now()
	s := &session{Client: lsptest.NewProcessClient(b, server), cursorOffset: cursorOffset + len("Note")}
	s.Initialize(params)
	s.document, s.pid = s.Open(lsptest.URI(path), text), server.Process.Pid
	s.startupTime = s.waitForDiagnostics().Sub(start)
	return s
}

// waitForDiagnostics returns the arrival time of the first publishDiagnostics notification.
func (s *session) waitForDiagnostics() (receivedAt time.Time) {
	s.WaitForMessage("diagnostics", func(messages []lsptest.Message) bool {
		index := slices.IndexFunc(messages, func(message lsptest.Message) bool { return message.Method == "textDocument/publishDiagnostics" })
		if index >= 0 {
			receivedAt = messages[index].ReceivedAt
		}
		return index >= 0
	})
	return receivedAt
}

// waitUntilIdle sleeps until the server's initial verification has finished.
func (s *session) waitUntilIdle() {
	time.Sleep(3 * time.Second)
	s.ClearMessages()
}

// timeKeystroke inserts one character, and returns the latency of the resulting diagnostics.
func (s *session) timeKeystroke() time.Duration {
	const input = " and then the worker picks it up"
	time.Sleep(20 * time.Millisecond)
	s.ClearMessages()
	start := time.Now()
	s.document.Edit(s.cursorOffset, s.cursorOffset, input[s.cursorOffset%len(input):][:1])
	s.cursorOffset++
	return s.waitForDiagnostics().Sub(start)
}

// readPeakMemory returns VmHWM on Linux, and the current RSS elsewhere.
func (s *session) readPeakMemory() string {
	bytes := must(must(process.NewProcess(int32(s.pid))).MemoryInfo()).RSS
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid)); err == nil {
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		must(fmt.Sscan(rest, &bytes))
		bytes <<= 10
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

func (b *bench) describeFile(path string) string {
	kind := "given"
	if strings.HasPrefix(path, b.tempDirectory) {
		kind = "generated"
	}
	return fmt.Sprintf("%d KB, %s", (must(os.Stat(path)).Size()+500)/1000, kind)
}

func (b *bench) serverCommand() []string { return []string{b.handoff, "lsp", "--offline"} }

// serverResult contains the measurements of one server on one document.
type serverResult struct {
	name, memory         string
	startups, keystrokes durations
}

// compareServers interleaves the measurements of programs, so that changes in machine load affect all equally.
func (b *bench) compareServers(path string, startCount, keystrokeCount int, programs ...[]string) []serverResult {
	results, sessions := make([]serverResult, len(programs)), make([]*session, len(programs))
	for range startCount {
		for i, program := range programs {
			results[i].startups = append(results[i].startups, b.openSession(program, path).startupTime)
			b.stopServers()
			// Subprocesses of the previous server must exit before the next measurement.
			time.Sleep(200 * time.Millisecond)
		}
	}
	defer b.stopServers()
	// A retry in openSession stops all servers, so programs[0], which is handoff, starts last.
	for i, program := range slices.Backward(programs) {
		sessions[i] = b.openSession(program, path)
		sessions[i].waitUntilIdle()
	}
	for range keystrokeCount {
		for i, s := range sessions {
			results[i].keystrokes = append(results[i].keystrokes, s.timeKeystroke())
		}
	}
	for i, s := range sessions {
		results[i].name, results[i].memory = filepath.Base(programs[i][0]), s.readPeakMemory()
	}
	return results
}

func (b *bench) benchmarkServers(paths []string) {
	printHeader("Handoff", "Server", "Keystroke", "p95", "Ratio", "Start", "Ratio", "Peak memory")
	for _, path := range paths {
		results := b.compareServers(path, 21, 200, b.serverCommand(), []string{b.rumdl, "server"})
		if b.marksman != "" {
			results = append(results, b.compareServers(path, 3, 10, []string{b.marksman, "server"})...)
		}
		for _, r := range results {
			printRow(b.describeFile(path), r.name, formatMilliseconds(r.keystrokes.median()), formatMilliseconds(r.keystrokes.percentile(95)),
				formatRatio(r.keystrokes.median(), results[0].keystrokes.median()),
				formatMilliseconds(r.startups.median()), formatRatio(r.startups.median(), results[0].startups.median()), r.memory)
		}
	}
}

func (b *bench) benchmarkRequests(paths []string) {
	printHeader("Handoff", "Hover, uncached (p95)", "Completion", "Code actions", "Insert working tree", "Inlay hints", "Links",
		"Symbols")
	for _, path := range paths {
		s := b.openSession(b.serverCommand(), path)
		s.waitUntilIdle()
		rangeParams := s.document.Params()
		rangeParams["range"] = lsptest.Object{"start": s.document.Position(0), "end": s.document.Position(len(s.document.Text))}
		timeMedian := func(operation func()) string { return formatMilliseconds(sampleDurations(21, operation).median()) }
		timeRequest := func(method string) string { return timeMedian(func() { s.Call(method, rangeParams, nil) }) }
		insert := s.document.Action(s.cursorOffset, "working tree")
		printRow(b.describeFile(path), s.timeHovers(),
			timeMedian(func() { s.document.Complete(s.cursorOffset) }),
			timeMedian(func() { s.document.Actions(s.cursorOffset) }),
			timeMedian(func() { s.Call("codeAction/resolve", insert, nil) }),
			timeRequest("textDocument/inlayHint"), timeRequest("textDocument/documentLink"), timeRequest("textDocument/documentSymbol"))
		b.stopServers()
	}
}

// timeHovers times hovers on commits and paths, each after the cached facts have expired.
func (s *session) timeHovers() string {
	const count, factExpiry = 20, 2100 * time.Millisecond
	ids := regexp.MustCompile("`([0-9a-f]{7,40}|[\\w./-]+/[\\w.-]+\\.\\w+)`").FindAllStringSubmatchIndex(s.document.Text, -1)
	var samples durations
	for i := range min(count, len(ids)) {
		time.Sleep(factExpiry)
		samples = append(samples, sampleDurations(1, func() { s.document.Hover(ids[i*len(ids)/min(count, len(ids))][2]) })...)
	}
	if samples == nil {
		return "no ids"
	}
	return formatMilliseconds(samples.median()) + " (" + formatMilliseconds(samples.percentile(95)) + ")"
}
