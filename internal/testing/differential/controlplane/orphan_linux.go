//go:build differential

package controlplane

import (
	"os/exec"
	"syscall"
)

// dieWithParent ends the process even if the test is killed or times out.
func dieWithParent(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
