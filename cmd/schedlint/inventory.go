package main

import (
	"io"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/report"
)

func (a *app) inventory() (run.Verdict, error) {
	reports, err := a.confinedOutputs()
	if err != nil {
		return run.Incomplete, err
	}
	if err := a.checkNoInputIsReplaced(reports, a.inputPaths(), nil); err != nil {
		return run.Incomplete, err
	}
	loaded, err := a.readNodes()
	if err != nil {
		return run.Incomplete, err
	}
	for _, problem := range loaded.Problems {
		a.sayAt(problem.Location, problem.Message+"; "+problem.Remedy)
	}
	if loaded.Inventory == nil {
		return run.Incomplete, nil
	}
	short, remarks := inventory.Shorten(loaded.Inventory)
	for _, remark := range remarks {
		a.say("%s.", remark)
	}
	return run.Clean, a.write(reports, func(w io.Writer, options report.Options) (err error) {
		text := short
		if options.Format == report.JSON {
			text, err = inventory.AsJSON(short)
		}
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}

// nodeOperands are paths, or standardStream.
func (a *app) nodeOperands() ([]string, error) {
	switch {
	case len(a.operands) > 0:
		return a.operands, nil
	case isTerminal(a.stdin):
		return nil, usagef("name a kubectl dump, or pipe one in")
	}
	return []string{standardStream}, nil
}

func (a *app) readNodes() (inventory.Loaded, error) {
	paths, err := a.nodeOperands()
	if err != nil {
		return inventory.Loaded{}, err
	}
	renderer := loader.NewRenderer()
	defer renderer.Close()
	return run.Inventory(run.Input{
		Dir:         a.dir,
		Context:     a.ctx,
		Load:        loader.Options{Stdin: a.stdin, Confinement: &a.confinement, Renderer: renderer},
		Nodes:       paths,
		NodeOptions: a.flags.nodeOptions(),
	})
}
