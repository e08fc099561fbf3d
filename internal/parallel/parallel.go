// Package parallel spreads independent pieces of work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and waits for all. Progress,
// unless nil, is called after each, never by two goroutines at once. A panic in
// work is passed on to the caller, who may recover from it.
func Each(count int, progress func(done, total int), work func(i int)) {
	AtMost(runtime.GOMAXPROCS(0), count, progress, work)
}

// Collect does the tasks, at most limit at a time, and returns their results in
// order. A limit of 0 is the number of processors.
func Collect[T any](limit int, tasks []func() T) []T {
	results := make([]T, len(tasks))
	AtMost(cmp.Or(limit, runtime.GOMAXPROCS(0)), len(tasks), nil, func(i int) { results[i] = tasks[i]() })
	return results
}

// AtMost is Each for work that waits, with limit pieces at a time.
func AtMost(limit, count int, progress func(done, total int), work func(i int)) {
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		mutex   sync.Mutex
		done    int
		panics  = make(chan any, 1)
	)
	share := func() {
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
	}
	for range min(count, limit) - 1 {
		workers.Go(share)
	}
	// The caller takes a share, so that a single piece starts no goroutine.
	share()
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
