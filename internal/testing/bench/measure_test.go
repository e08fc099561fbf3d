//go:build linux

package bench_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cost is the wall time and the peak memory of a program.
type cost struct {
	time      time.Duration
	mebibytes int64
}

// measure returns the median cost of several runs of a command in a folder.
// The command is split at spaces, and the files are added to it.
func measure(b *testing.B, runs int, folder, command string, files ...string) cost {
	// A child starts out with this process's peak memory, so that is reset.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Log(err)
	}
	return median(runs, func() cost { return run(b, folder, command, files...) })
}

func median(runs int, runOnce func() cost) cost {
	costs := make([]cost, runs)
	for i := range costs {
		costs[i] = runOnce()
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	return costs[runs/2]
}

func run(b *testing.B, folder, command string, files ...string) cost {
	words := append(strings.Fields(command), files...)
	process := exec.Command(words[0], words[1:]...)
	process.Dir = folder
	// Every run starts with an empty cache, unless it names one.
	process.Env = append(os.Environ(), "SCHEDLINT_CACHE="+b.TempDir())
	start := time.Now()
	err := process.Run()
	elapsed := time.Since(start)
	if err != nil && !isResult(words[0], err) {
		b.Fatalf("%s: %v", command, err)
	}
	kibibytes := process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return cost{time: elapsed, mebibytes: kibibytes / 1024}
}

// isResult reports whether a linter's status says only what it found. With 2, schedlint has not done its job.
func isResult(program string, err error) bool {
	exit, isExit := errors.AsType[*exec.ExitError](err)
	return isExit && (exit.ExitCode() == 1 || exit.ExitCode() == 2 && program != "schedlint")
}
