package main

import (
	"fmt"
	"io"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/report"
)

func (a *app) inventory() (run.Verdict, error) {
	files, err := a.confinedOutputs()
	if err != nil {
		return run.Incomplete, err
	}
	if err := files.spare(a.operands, nil); err != nil {
		return run.Incomplete, err
	}
	path, data, err := a.readDump()
	if err != nil {
		return run.Incomplete, err
	}
	state, problems := inventory.Read(path, data)
	for _, problem := range problems {
		a.say("schedlint: %s:%d: %s; %s", problem.Location.Path, problem.Location.Line, problem.Message, problem.Remedy)
	}
	if state == nil {
		return run.Incomplete, nil
	}
	text, remarks := inventory.Shorten(state)
	for _, remark := range remarks {
		a.say("%s.", remark)
	}
	return run.Clean, a.write(files, func(w io.Writer, _ report.Options) error {
		_, err := w.Write(text)
		return err
	})
}

// dumpOperand is a path, or standardStream.
func (a *app) dumpOperand() (string, error) {
	switch {
	case len(a.operands) > 0:
		return a.operands[0], nil
	case isTerminal(a.stdin):
		return "", usagef("name a kubectl dump, or pipe one in")
	}
	return standardStream, nil
}

func (a *app) readDump() (path string, data []byte, err error) {
	path, err = a.dumpOperand()
	switch {
	case err != nil:
		return "", nil, err
	case path == standardStream:
		path = "<stdin>"
		data, err = source.ReadAll(a.stdin)
	default:
		data, err = a.fence.ReadFile(path)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the dump: %w", err)
	}
	return path, data, nil
}
