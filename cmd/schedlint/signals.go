package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
)

// dieOnSignal lets a signal end the program only once no file is half written, and says which were
// changed. It cancels the run, which kills the renderers that are at work. The idle ones end by
// themselves when their pipe closes.
func (a *app) dieOnSignal(cancel context.CancelFunc) {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		s := <-caught
		signal.Stop(caught)
		// Writing is halted first, so that nothing is saved from work that was cut short.
		changed := atomicfile.Halt()
		cancel()
		for _, path := range changed {
			a.say("schedlint: interrupted after changing %s", path)
		}
		dieOf(s)
	}()
}

// dieOf raises the signal again, because a shell tells a death by signal from an exit. Where that
// fails, as on Windows, it exits with the status that a shell would show.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(s.(syscall.Signal)))
}
