package main

import (
	"fmt"
	"net"
	"os"
	"testing"
)

func TestSandboxHidesProcessesAndPorts(t *testing.T) {
	repo, sh := newFixture(t)
	unshare := func(args ...string) []string { return append([]string{"--user", "--map-root-user", "--fork"}, args...) }
	if err := sh.ToolCommand("unshare", unshare("--pid", "--net", "--mount-proc", "true")...).Run(); err != nil {
		t.Skipf("cannot create namespaces: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	repo.WriteFile("HANDOFF.md", buildHandoff("## Running processes", "", fmt.Sprintf("- The importer runs as PID %d.", os.Getpid()),
		fmt.Sprintf("- The server is listening on port %d.", listener.Addr().(*net.TCPAddr).Port)))
	checkIn := func(script string, flags ...string) []string {
		return unshare(append(flags, "sh", "-c", script+"; exit $?")...)
	}

	sh.Run("check").ExpectStdout("2 hold,")
	sh.RunCommand(sh.ToolCommand("unshare", checkIn("handoff check", "--pid", "--net", "--mount-proc")...)).
		ExpectStatus(0).ExpectStdout("2 unknown", "sandbox")
	sh.RunCommand(sh.ToolCommand("unshare", checkIn("handoff check", "--net")...)).ExpectStatus(0).ExpectStdout("1 holds", "1 unknown")
	// The namespace is older than the file, as in a container in which the handoff was written.
	sh.RunCommand(sh.ToolCommand("unshare", checkIn("sleep 0.1; touch HANDOFF.md; handoff check", "--pid", "--net", "--mount-proc")...)).
		ExpectStatus(1).ExpectStdout("2 differ,")
}
