//go:build !linux

package system

// getListeningPorts returns nil: the socket table is too expensive to poll here, so only the exit of a listener is detected.
func getListeningPorts() map[int]bool { return nil }
