package main

import (
	"bufio"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"strings"
	"testing"

	"handoff/cmd/handofftest"
	"handoff/lsp/lsptest"
)

func TestServerFramingAndExitStatus(t *testing.T) {
	_, sh := newFixture(t)
	for status, last := range []string{"shutdown", "unknown"} {
		cmd := sh.Command("lsp", "--stdio", "--offline")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		replies := textproto.NewReader(bufio.NewReader(out))
		send := func(members string) {
			body := `{"jsonrpc": "2.0", ` + members + `}`
			fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(body), body)
		}
		receive := func() string {
			header, err := replies.ReadMIMEHeader()
			size, _ := strconv.Atoi(header.Get("Content-Length"))
			body := make([]byte, size)
			if _, _ = io.ReadFull(replies.R, body); err != nil || size == 0 {
				t.Fatalf("actual the header %v (%v)", header, err)
			}
			return string(body)
		}
		send(`"id": 1, "method": "initialize", "params": {"capabilities": {}}`)
		if reply := receive(); !strings.Contains(reply, handofftest.Version) {
			t.Errorf("no version in %s", reply)
		}
		send(`"id": 2, "method": "` + last + `"`)
		receive()
		send(`"method": "exit"`)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("after %s expected status %d, actual %v", last, status, err)
		}
	}
}

func TestServerListsCreatableContracts(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile(".handoff.toml", `template = "team.md"`)
	repo.WriteFile("team.md", "# Notes\n\n## Weather\n")
	sh.Dir = sh.Home
	capabilities := lsptest.NewProcessClient(t, sh.Command("lsp", "--offline")).Initialize(lsptest.Params(t, "neovim", repo.Dir))
	const expected = "map[contracts:[bullets compact freeform lineage paired template]]"
	if actual := fmt.Sprint(capabilities["experimental"]); actual != expected {
		t.Errorf("experimental = %s, expected %s", actual, expected)
	}
}
