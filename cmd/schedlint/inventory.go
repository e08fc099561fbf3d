package main

import (
	"fmt"
	"io"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/report"
)

func (a *app) inventory() (run.Verdict, error) {
	reports, err := a.confinedOutputs()
	if err != nil {
		return run.Incomplete, err
	}
	if err := a.checkNoInputIsReplaced(reports, a.operands, nil); err != nil {
		return run.Incomplete, err
	}
	path, data, err := a.readDump()
	if err != nil {
		return run.Incomplete, err
	}
	dump, problems := inventory.Read(path, data)
	for _, problem := range problems {
		a.sayAt(problem.Location, problem.Message+"; "+problem.Remedy)
	}
	if dump == nil {
		return run.Incomplete, nil
	}
	short, remarks := inventory.Shorten(dump)
	for _, remark := range remarks {
		a.say("%s.", remark)
	}
	return run.Clean, a.write(reports, func(w io.Writer, _ report.Options) error {
		_, err := w.Write(short)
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
	if err != nil {
		return "", nil, err
	}
	if path == standardStream {
		path = disk.Stdin
		data, err = source.ReadAll(a.stdin)
	} else {
		data, err = a.confinement.ReadFile(path)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the dump: %w", err)
	}
	return path, data, nil
}
