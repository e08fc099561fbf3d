package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
)

// dieTidily lets a signal end the program only once no file is half written, and says
// which were changed.
// The renderers end by themselves when their pipe closes.
func (a *app) dieTidily() {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		s := <-caught
		signal.Stop(caught)
		for _, path := range atomicfile.Halt() {
			a.say("schedlint: interrupted after changing %s", path)
		}
		// A shell tells a death by signal from an exit. Windows has none.
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(128 + int(s.(syscall.Signal)))
	}()
}
