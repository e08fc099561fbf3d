package main

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyOnLongRunsAndClearsItself(t *testing.T) {
	for duration, want := range map[time.Duration]string{
		progressTick / 2:     "",
		progressTick * 3 / 2: "\rRendering 1/2...\r                \r",
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal bytes.Buffer
			progress := startProgress(&terminal, progressTick)
			progress.update("Rendering", 1, 2)
			time.Sleep(duration)
			progress.stop()
			if terminal.String() != want {
				t.Errorf("after %v: %q", duration, terminal.String())
			}
		})
	}
}
