//go:build !linux || race

package render

// limitMemory leaves it to the watchdog: only Linux counts mapped memory against a limit on data.
func limitMemory(uint64) {}
