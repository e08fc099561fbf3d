package main

import (
	"errors"
	"slices"
	"time"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
)

const progressTick = 300 * time.Millisecond

func (f flags) readConfig() (*config.Config, error) {
	path := f.config
	if path == "" {
		path, _ = config.Find()
	}
	if path == "" {
		return &config.Config{}, nil
	}
	return config.Read(path, run.RuleIDs())
}

// withInput runs the part of a command that loads and checks. Whatever it
// started has ended, and the terminal is clear, when it returns.
func (a *app) withInput(work func(run.Input) error) error {
	settings, err := a.flags.readConfig()
	if err != nil {
		return err
	}
	renderer := loader.NewRenderer()
	defer renderer.Close()
	f := a.flags
	in := run.Input{Config: settings, Nodes: f.nodes, Environments: f.environments, Base: f.base, Fetch: f.fetch, Load: loader.Options{
		Paths: a.operands, Stdin: a.stdin, Exclude: f.exclude, Together: f.together,
		Values: f.values, Set: f.set, ReleaseName: f.releaseName, Namespace: f.namespace,
		KubeVersion: f.kubeVersion, APIVersions: f.apiVersions, Renderer: renderer, CacheDir: f.cacheDir,
	}}
	typing := (slices.Contains(a.operands, standardStream) || f.nodes == standardStream) && isTerminal(a.stdin)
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
