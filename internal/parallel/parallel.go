// Package parallel spreads independent pieces of work over the processors. Each function
// waits for all its work, and passes a panic in it on to the caller, who may recover from it.
// A Memo lets the pieces share what they work out.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count. Progress, unless it is nil, is
// called after each, and never by two goroutines at once.
func Each(count int, progress func(done, total int), work func(i int)) {
	AtMost(runtime.GOMAXPROCS(0), count, progress, work)
}

// AtMost is Each with a limit of its own on the pieces in progress, for work that mostly waits.
func AtMost(limit, count int, progress func(done, total int), work func(i int)) {
	var (
		taken      atomic.Int64
		done       int
		doneMutex  sync.Mutex
		firstPanic = make(chan any, 1)
	)
	nextIndex := func() int { return int(taken.Add(1)) - 1 }
	worker := func() {
		defer keepFirstPanic(firstPanic)
		for i := nextIndex(); i < count; i = nextIndex() {
			work(i)
			if progress != nil {
				doneMutex.Lock()
				done++
				progress(done, count)
				doneMutex.Unlock()
			}
		}
	}
	// The caller is one of the workers, so that a single piece starts no goroutine.
	var others sync.WaitGroup
	for range min(count, limit) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	if len(firstPanic) > 0 {
		panic(<-firstPanic)
	}
}

// keepFirstPanic must be deferred. It recovers from a panic, and sends it unless the channel is full.
func keepFirstPanic(first chan<- any) {
	if cause := recover(); cause != nil {
		select {
		case first <- cause:
		default:
		}
	}
}
