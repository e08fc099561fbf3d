//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner keeps a run as root, as in a container, from taking a user's file
// away. Other users may not give files away, so a failure is expected.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}

func mayWrite(path string) bool {
	const write = 2
	return syscall.Access(path, write) == nil
}
