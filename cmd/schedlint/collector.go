package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector trades memory for time where that is cheap. The first garbage
// collection comes at about 48 MiB, and each one sets the pace for the next.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		setPace(1200)
	}
}

func setPace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		setPace(paceFor(live[0].Value.Uint64()))
	}, struct{}{})
}

// paceFor lets a middling heap triple between collections, since marking it is
// what makes a large repository slow. A small run stays small enough for a
// hook, and a huge one within a CI runner's memory.
func paceFor(liveBytes uint64) int {
	if liveBytes > 64<<20 && liveBytes < 384<<20 {
		return 200
	}
	return 100
}
