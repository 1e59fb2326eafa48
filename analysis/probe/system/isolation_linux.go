package system

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"handoff/analysis/fact"
	"handoff/analysis/probe/files"
)

// The kernel gives its initial namespaces fixed inode numbers. Older kernels have none for the network namespace.
const (
	initialPIDNamespace     = "pid:[4026531836]"
	initialNetworkNamespace = "net:[4026531833]"
)

// sandboxPrograms are the first process of a namespace that exists for one command. The kernel truncates a name to 15 bytes.
var sandboxPrograms = []string{"bwrap", "firejail", "nsjail", "minijail0", "codex-linux-san", "handoff"}

// measureIsolation distinguishes a sandbox from a container in which the file at path was written by the age of the namespace.
func measureIsolation(path string) (info fact.IsolationInfo) {
	written := time.Now()
	if metadata, err := files.ReadMetadata(path, true); err == nil {
		written = time.Unix(0, metadata.ChangeTime)
	}
	pidNamespace, _ := os.Readlink("/proc/self/ns/pid")
	info.HidesProcesses = pidNamespace != initialPIDNamespace && startsSandbox(1, written)
	if networkNamespace, _ := os.Readlink("/proc/self/ns/net"); networkNamespace == initialNetworkNamespace {
		return info
	}
	if sharesNetworkNamespace(1) {
		info.HidesPorts = info.HidesProcesses
		return info
	}
	firstPID := int32(os.Getpid())
	for ancestor := range walkAncestors(context.Background(), &process.Process{Pid: firstPID}) {
		if !sharesNetworkNamespace(ancestor.Pid) {
			break
		}
		firstPID = ancestor.Pid
	}
	info.HidesPorts = startsSandbox(firstPID, written)
	return info
}

// sharesNetworkNamespace compares an entry of /proc/PID/net, which unlike /proc/PID/ns needs no ptrace access. It is true on an error.
func sharesNetworkNamespace(pid int32) bool {
	own, ownErr := os.Stat("/proc/self/net/dev")
	other, otherErr := os.Stat(fmt.Sprintf("/proc/%d/net/dev", pid))
	return ownErr != nil || otherErr != nil || os.SameFile(own, other)
}

// startsSandbox reports whether pid, the first process of a namespace, is a sandbox program, is unreadable or started after written.
func startsSandbox(pid int32, written time.Time) bool {
	// See starttime in proc_pid_stat(5). gopsutil adds it to a boot time in whole seconds, which is too coarse here.
	const startTimeIndex, clockTick = 19, 10 * time.Millisecond
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
	startTicks, ok := readStatField(pid, startTimeIndex)
	var uptime unix.Timespec
	if !ok || slices.Contains(sandboxPrograms, strings.TrimSpace(string(name))) || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return true
	}
	return time.Duration(uptime.Nano())-time.Duration(startTicks+1)*clockTick < time.Since(written)
}
