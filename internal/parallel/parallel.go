// Package parallel spreads independent pieces of work over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and waits for all. Progress,
// unless nil, is called after each, never by two goroutines at once. A panic in
// work is passed on to the caller, who may recover from it.
func Each(count int, progress func(done, total int), work func(i int)) {
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		mutex   sync.Mutex
		done    int
		panics  = make(chan any, 1)
	)
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer forward(panics)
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
	if len(panics) > 0 {
		panic(<-panics)
	}
}

// forward hands over the first panic, and drops any further ones.
func forward(panics chan<- any) {
	if cause := recover(); cause != nil {
		select {
		case panics <- cause:
		default:
		}
	}
}
