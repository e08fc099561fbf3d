//go:build !race

package render

import "syscall"

// limitMemory has the kernel refuse what one allocation could take before the watchdog
// looks again. The margin is for freed pages, which the runtime keeps mapped.
func limitMemory(bytes uint64) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		limit.Cur = min(bytes+256<<20, limit.Max)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit) // The watchdog remains.
	}
}
