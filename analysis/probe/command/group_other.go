//go:build !unix

package command

import "os/exec"

// configureProcessGroup does nothing on systems without process groups, where cancellation kills only the process itself.
func configureProcessGroup(*exec.Cmd) {}
