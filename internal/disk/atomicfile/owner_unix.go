//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives the new file the owner of the old one, so that a run as root, as in a container,
// does not take a user's file away. Only root may do that, so a failure is expected.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func mayWrite(path string) bool {
	const write = 2
	return syscall.Access(path, write) == nil
}
