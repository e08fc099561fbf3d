// Package parallel spreads independent pieces of work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and waits for all. Progress,
// unless nil, is called after each, never by two goroutines at once.
func Each(count int, progress func(done, total int), work func(i int)) {
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		mutex   sync.Mutex
		done    int
	)
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
				if progress != nil {
					mutex.Lock()
					done++
					progress(done, count)
					mutex.Unlock()
				}
			}
		})
	}
	workers.Wait()
}
