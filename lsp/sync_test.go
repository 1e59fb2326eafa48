package lsp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"handoff/lsp/lsptest"
)

func applyRandomEdit(random *rand.Rand, text *lsptest.Document, from int, fragments []string) {
	boundary := func(offset int) int {
		offset = min(offset, len(text.Text))
		for offset < len(text.Text) && (!utf8.RuneStart(text.Text[offset]) || text.Text[offset-1:offset+1] == "\r\n") {
			offset++
		}
		return offset
	}
	start := boundary(from + random.IntN(len(text.Text)-from+1))
	text.Edit(start, boundary(start+random.IntN(8)), fragments[random.IntN(len(fragments))])
}

func TestIncrementalEditsMatchFullTextDiagnostics(t *testing.T) {
	for seed, encoding := range []string{"utf-8", "utf-16", "utf-32"} {
		var s *server
		f := connectServer(t, func(created *server) { s = created })
		params := lsptest.Params(t, "", f.repo.Dir)
		params["capabilities"] = object{"general": object{"positionEncodings": []string{"utf-7", encoding}}}
		f.Initialize(params)
		fragments := []string{
			"", "a", " ", "é", "😀", "漢", "\n", "\r\n", "\r", "\n## 1. Goal\n", "\n## Next steps\n", "- ", "`", "[TODO: 😀]",
			"\n\n😀 Fixed in " + missingSHA + ".\n\n", strings.Repeat("long ", 2000),
		}
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		waitForFinalDiagnostics := func(text *lsptest.Document) []lsptest.Diagnostic {
			text.Save()
			waitUntil(t, "the facts of the last version", func() bool {
				latest := s.latestSnapshot(text.URI)
				if latest == nil || latest.version != text.Version {
					return false
				}
				published := &latest.buffer.published
				published.mu.Lock()
				defer published.mu.Unlock()
				return published.view != nil && published.view.Input.Doc == latest.file().Doc
			})
			// The response is ordered after all published diagnostics.
			text.Hover(0)
			if actual := s.latestSnapshot(text.URI).text; actual != text.Text {
				t.Fatalf("%s: the server has %q, not %q", encoding, actual, text.Text)
			}
			return text.Diagnostics().Diagnostics
		}
		findings := 0
		for round := range 6 {
			name := fmt.Sprint(round, "/notes.md")
			edited := f.openFile(name, incompleteHandoff)
			for range 60 {
				applyRandomEdit(random, edited, edited.Find("-->\n")+len("-->\n"), fragments)
			}
			actual := waitForFinalDiagnostics(edited)
			edited.Close()
			opened := f.openFile(name, edited.Text)
			if expected := waitForFinalDiagnostics(opened); !reflect.DeepEqual(actual, expected) {
				t.Fatalf("%s, round %d:\n%+v\nwant\n%+v", encoding, round, actual, expected)
			}
			opened.Close()
			findings += len(actual)
		}
		if findings == 0 {
			t.Errorf("%s: there was no finding to compare", encoding)
		}
		text := f.openFile("HANDOFF.md", freeformHeader+"😀 é Fixed in "+missingSHA+".\n")
		for _, d := range text.WaitForRule("commit-missing", true).Diagnostics {
			if d.Code == "commit-missing" && text.Slice(d.Range) != missingSHA {
				t.Errorf("%s: the finding is on %q", encoding, text.Slice(d.Range))
			}
		}
	}
}

func TestTenThousandEditsLeakNoResources(t *testing.T) {
	f := startServer(t, "vscode", func(s *server) { s.debounceDelay = time.Millisecond })
	base := freeformHeader + "HEAD: " + f.head + "\n\nSee `src/upload.go`.\n\n"
	text := f.openFile("HANDOFF.md", base)
	random := rand.New(rand.NewPCG(1, 2))
	runEdits := func(rounds int) {
		for range rounds {
			for range 250 {
				applyRandomEdit(random, text, len(base), []string{"a", " ", "\n", fmt.Sprintf(" Fixed in %07x ", random.Uint32()>>4)})
				if random.IntN(4) == 0 {
					text.Diagnostics()
				}
			}
			f.repo.Commit("Work on")
			text.Hover(text.Find(f.head))
			text.Close()
			f.ClearMessages()
			text = f.openFile("HANDOFF.md", base)
			text.Diagnostics()
		}
	}
	measureUsage := func() (heap uint64, goroutines, files int) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		open, _ := os.ReadDir("/proc/self/fd")
		return stats.HeapAlloc, runtime.NumGoroutine(), len(open)
	}
	runEdits(4)
	text.WaitForRule("head-moved", true)
	heap, goroutines, files := measureUsage()
	runEdits(36)
	text.WaitForRule("head-moved", true)
	waitUntil(t, "memory, goroutine and descriptor counts to return to the baseline", func() bool {
		h, g, f := measureUsage()
		return h < heap+2<<20 && g <= goroutines+3 && f <= files+3
	})
}

func BenchmarkKeystroke(b *testing.B) {
	for _, size := range []int{7_000, 250_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			f := startServer(b, "vscode")
			body := incompleteHandoff + "\n## 2. Completed work\n\n"
			for i := 0; len(body) < size; i++ {
				body += fmt.Sprintf("- Step %d moved the retry loop into `src/upload.go` in commit %s, so that a dropped connection is tried again.\n",
					i, f.head)
			}
			text := f.openFile("HANDOFF.md", body)
			f.waitForStatus(text, func(s status) bool { return s.Holds > 0 })
			for offset := text.Find("Retry failed"); b.Loop(); f.ClearMessages() {
				text.Edit(offset, offset+1, string('a'+text.Version%26))
				text.Diagnostics()
			}
		})
	}
}
