package system

import (
	"encoding/binary"
	"syscall"

	"golang.org/x/sys/unix"
)

// diagRequest is a netlink header and the kernel's inet_diag_req_v2; see sock_diag(7).
type diagRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	_                [48]byte
}

// getListeningPorts returns the listening TCP ports cheaply enough to poll, or nil if
// the kernel lacks sock_diag. Reading /proc/net/tcp, as gopsutil does, walks
// the whole table of connections and takes milliseconds even when it is empty.
func getListeningPorts() map[int]bool {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(socket)
	ports := map[int]bool{}
	if !addListeners(ports, socket, unix.AF_INET) || !addListeners(ports, socket, unix.AF_INET6) {
		return nil
	}
	return ports
}

func addListeners(ports map[int]bool, socket int, family uint8) bool {
	const listenState, portOffset = 10, 4
	request, err := binary.Append(nil, binary.NativeEndian, diagRequest{
		Header: unix.NlMsghdr{
			Len: uint32(binary.Size(diagRequest{})), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP,
		},
		Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << listenState,
	})
	if err != nil || unix.Sendto(socket, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return false
	}
	for buffer := make([]byte, 8<<10); ; {
		n, err := unix.Read(socket, buffer)
		if err != nil {
			return false
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return false
		}
		for _, message := range messages {
			if message.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				// The last message holds an error number.
				return message.Header.Type == unix.NLMSG_DONE && binary.NativeEndian.Uint32(message.Data) == 0
			}
			ports[int(binary.BigEndian.Uint16(message.Data[portOffset:]))] = true
		}
	}
}
