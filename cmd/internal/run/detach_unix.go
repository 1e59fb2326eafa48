//go:build unix

package run

import "syscall"

// newDetachedAttributes starts a new session, which receives no signal from the terminal.
func newDetachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
