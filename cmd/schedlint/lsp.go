package main

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lsp"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
)

func (a *app) serveEditor() (run.Verdict, error) {
	if slices.Contains(slices.Concat(a.operands, a.flags.nodes), standardStream) {
		return run.Incomplete, usagef("standard input is the editor's, and can hold no manifests or nodes")
	}
	if err := a.flags.checkRules(); err != nil {
		return run.Incomplete, err
	}
	// One renderer serves all checks, so that each renders and decodes only what has been edited.
	var renderer *loader.Renderer
	lint := func(dir disk.Dir, open map[string][]byte) (run.LintOptions, error) {
		a.dir = dir
		a.unsaved = open
		in, err := a.input(nil)
		if err != nil {
			return run.LintOptions{}, err
		}
		if renderer == nil {
			renderer = a.newRenderer(in)
		}
		in.Load.Renderer = renderer
		return a.lintOptions(in)
	}
	// The renderer's children end with this process, when their pipes close.
	return run.Clean, lsp.Serve(
		a.ctx,
		a.stdin,
		a.stdout,
		lsp.Options{Dir: a.dir, Version: currentVersion(), Lint: lint},
	)
}
