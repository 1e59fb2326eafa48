package run

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"
)

// DrainVariable is set in the environment of the process that Detach starts, which must then call DrainPipes.
const DrainVariable = "HANDOFF_DRAIN"

// FindBackgroundPIDs lists the command's descendants that are still running. It misses those that cleared their
// environment, and all of them on a system that does not expose the environments of processes.
func (o *Result) FindBackgroundPIDs() (backgroundPIDs []string) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		if environment, _ := (&process.Process{Pid: pid}).Environ(); slices.Contains(environment, o.marker) {
			backgroundPIDs = append(backgroundPIDs, strconv.Itoa(int(pid)))
		}
	}
	return backgroundPIDs
}

// Detach passes the command's pipes to a detached copy of this program, started with args, that copies them to log
// until they close. Background processes can then write without SIGPIPE and do not hold this program's output open.
// A nil log discards the output.
func (o *Result) Detach(log *os.File, args ...string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(executable, args...)
	// The root directory keeps the process from holding the checkout or its mount point open.
	cmd.Dir, cmd.Env = filepath.VolumeName(executable)+string(filepath.Separator), append(os.Environ(), DrainVariable+"=1")
	// Windows passes only the three standard handles, so they carry the read ends of both pipes and the log.
	cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = o.streams[0].pipe, o.streams[1].pipe, newDetachedAttributes()
	if log != nil {
		cmd.Stderr = log
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// DrainPipes copies the pipes that Detach passed to the log, with secrets masked, until both are closed.
func DrainPipes() error {
	r := startRelay([2]*stream{{pipe: os.Stdin, out: io.Discard}, {pipe: os.Stdout, out: io.Discard}}, os.Stderr)
	r.copyUntilEnd()
	return r.closeLog()
}
