// Command schedlint says whether the pods of Kubernetes manifests will be
// scheduled, before anything is deployed.
package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
)

func main() {
	if loader.ServeRenderer() {
		return
	}
	if os.Getenv("GOGC") == "" {
		// Marking the heap is much of the time that a large repository takes.
		debug.SetGCPercent(200)
	}
	a := &app{name: programName(os.Args[0]), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	a.dieTidily()
	os.Exit(int(a.execute(os.Args[1:])))
}

// programName is what the user types to start this program.
func programName(path string) string {
	if strings.HasPrefix(filepath.Base(path), "kubectl-") {
		return "kubectl schedlint"
	}
	return "schedlint"
}

// app is one run of the program.
type app struct {
	name           string
	stdin          io.Reader
	stdout, stderr io.Writer
	invocation
	// fence is known once the input has been settled.
	fence disk.Fence
}

func (a *app) execute(args []string) run.Verdict {
	if len(args) > 0 && args[0] == completeCommand {
		a.complete(args[1:])
		return run.Clean
	}
	var err error
	a.invocation, err = parse(args)
	if err != nil {
		return a.fail(err)
	}
	switch {
	case a.flags.help:
		a.printHelp(a.command)
		return run.Clean
	case a.flags.version:
		a.command = findCommand("version")
	}
	verdict, err := a.command.run(a)
	if err != nil {
		return a.fail(err)
	}
	return verdict
}
