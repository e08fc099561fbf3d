// Command schedlint says whether the pods of Kubernetes manifests will be
// scheduled, before anything is deployed.
//
// commands.go lists the subcommands and flags.go the flags; parsing, help and completion all derive
// from those two. Each subcommand is a method of app, in a file of its name. It turns the flags
// into a call of package run (input.go, confine.go), and writes the reports (output.go).
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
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
	dir, _ := os.Getwd() // Some commands need none, and the others report that it cannot be found.
	ctx, cancel := context.WithCancel(context.Background())
	a := &app{
		ctx:    ctx,
		dir:    disk.Dir(dir),
		name:   programName(os.Args[0]),
		stdin:  os.Stdin,
		stdout: os.Stdout,
		stderr: os.Stderr,
	}
	a.dieOnSignal(cancel)
	verdict := a.execute(os.Args[1:])
	if ctx.Err() != nil {
		select {} // The signal is about to end the program.
	}
	os.Exit(int(verdict))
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
	// ctx is canceled by a signal.
	ctx context.Context
	// dir is the working folder.
	dir            disk.Dir
	name           string
	stdin          io.Reader
	stdout, stderr io.Writer

	invocation
	// confinement is set by confine.
	confinement disk.Confinement
	// unsaved has the text of the files that are open in an editor, by their paths free of links.
	unsaved map[string][]byte
}

func (a *app) execute(args []string) run.Verdict {
	if len(args) > 0 && args[0] == completeCommand {
		a.complete(args[1:])
		return run.Clean
	}
	var err error
	a.invocation, err = parse(a.dir, args)
	if err != nil {
		return a.fail(err)
	}
	switch {
	case a.flags.help:
		a.printHelp(a.command)
		return run.Clean
	case a.flags.version:
		a.command, _ = findCommand("version")
	}
	verdict, err := a.command.run(a)
	if err != nil {
		return a.fail(err)
	}
	return verdict
}

// say writes a line on standard error, with the control characters of users' text made harmless.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, text.Line(fmt.Sprintf(format, args...)))
}

// sayAt writes a message about a line of the input.
func (a *app) sayAt(at source.Location, message string) {
	a.say("schedlint: %s:%d: %s", at.Path, at.Line, message)
}

func (a *app) fail(err error) run.Verdict {
	if a.ctx.Err() != nil {
		return run.Incomplete // The user has interrupted the run, and needs no telling.
	}
	for _, cause := range text.Causes(err) {
		a.say("schedlint: %v", cause)
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		a.say("Run '%s --help' for usage.", a.calledAs(a.command))
	}
	return run.Incomplete
}

// calledAs gives the program's name, with that of the command if the user has typed one.
func (a *app) calledAs(c command) string {
	if a.isNamed {
		return a.name + " " + c.name
	}
	return a.name
}
