package main

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
)

const progressTick = 300 * time.Millisecond

// inputPaths lists the paths of the command line that are read.
func (in invocation) inputPaths() []string {
	f := in.flags
	return slices.Concat(in.operands, f.values, []string{f.nodes, f.config, f.baseline, f.base})
}

func (a *app) input(reports outputs) (in run.Input, err error) {
	f, configPath := a.flags, a.flags.config
	if configPath == "" {
		configPath, _ = config.Find()
	}
	settings, err := a.confine(configPath, reports)
	err = cmp.Or(err, a.checkPaths(reports.files()))
	if err != nil {
		return in, err
	}
	in = run.Input{
		Config: settings, Nodes: f.nodes, Environments: f.environments, Base: f.base,
		Fetch: f.fetch, Untrusted: f.untrusted, AllowedHosts: f.allowedHosts,
		Load: loader.Options{
			Paths: a.operands, Stdin: a.stdin, Exclude: f.exclude, Together: f.together,
			Values: f.values, Set: f.set, ReleaseName: f.releaseName, Namespace: f.namespace,
			KubeVersion: f.kubeVersion, APIVersions: f.apiVersions, CacheDir: f.cacheDir, Fence: &a.fence,
		},
	}
	return in, reports.spare(
		append(a.inputPaths(), configPath, in.Config.Baseline, in.Config.Nodes),
		append([]string{"."}, a.operands...),
	)
}

// withInput runs the part of a command that loads and checks. Whatever it
// started has ended, and the terminal is clear, when it returns.
func (a *app) withInput(reports outputs, work func(run.Input) error) error {
	in, err := a.input(reports)
	if err != nil {
		return err
	}
	in.Load.Renderer = loader.NewRenderer()
	defer in.Load.Renderer.Close()
	typing := (slices.Contains(a.operands, standardStream) || a.flags.nodes == standardStream) && isTerminal(a.stdin)
	if isCapableTerminal(a.stderr) && !typing {
		progress := startProgress(a.stderr, progressTick)
		defer progress.stop()
		in.Progress = progress.update
	}
	return work(in)
}

// emptiness returns an error if the input held no object, and nothing else
// says why. It follows the report, which is written all the same.
func emptiness(findings []finding.Finding, skipped []finding.Skipped) error {
	if len(findings) == 0 && slices.Contains(skipped, finding.Skipped{Reason: run.NothingFound}) {
		return errors.New(run.NothingFound + "; name a folder or file with manifests, a chart or a kustomization")
	}
	return nil
}
