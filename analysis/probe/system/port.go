package system

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/net"

	"handoff/analysis/fact"
)

// socketsTimeout limits lsof, which gopsutil runs on systems without procfs.
const socketsTimeout = 5 * time.Second

func listSockets(ctx context.Context) ([]net.ConnectionStat, error) {
	ctx, cancel := context.WithTimeout(ctx, socketsTimeout)
	defer cancel()
	// The cheaper ConnectionsWithoutUids is implemented only on Linux.
	sockets, err := net.ConnectionsWithContext(ctx, "tcp")
	if err != nil {
		return nil, fmt.Errorf("cannot read the socket table: %w", err)
	}
	return sockets, ctx.Err()
}

func (b batch) findListener(ctx context.Context, port int) (fact.Listener, error) {
	sockets, err := b.getSockets()
	if err != nil {
		return fact.Listener{}, err
	}
	var listener fact.Listener
	for _, socket := range sockets {
		if socket.Status != "LISTEN" || int(socket.Laddr.Port) != port {
			continue
		}
		listener.Listening = true
		if owner, err := b.getProcess(ctx, int(socket.Pid)); err == nil && owner.Alive {
			listener.Process = owner
			break
		}
	}
	if !listener.Listening && runtime.GOOS == "darwin" && port < 1024 && os.Getuid() != 0 {
		return listener, fmt.Errorf("port %d may belong to a system service, whose sockets are hidden from this user", port)
	}
	return listener, nil
}
