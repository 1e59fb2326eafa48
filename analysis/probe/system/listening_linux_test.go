package system

import (
	"net"
	"os"
	"testing"
)

func TestListeningPorts(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	port, open := listener.Addr().(*net.TCPAddr).Port, getListeningPorts()
	listener.Close()
	if open == nil && os.Getenv("HANDOFF_TEST_ALL") != "1" {
		t.Skip("this kernel has no sock_diag")
	}
	if closed := getListeningPorts(); !open[port] || closed[port] {
		t.Errorf("port %d: %v while open, %v once closed", port, open, closed)
	}
}
