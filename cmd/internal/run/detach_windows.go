package run

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// newDetachedAttributes detaches the process from the console, so that it receives no control event.
func newDetachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
