//go:build differential && !linux

package controlplane

import "os/exec"

// dieWithParent needs Linux. Elsewhere only Stop and the context end a process.
func dieWithParent(*exec.Cmd) {}
