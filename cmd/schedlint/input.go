package main

import (
	"errors"
	"os"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/report"
)

// inputPaths lists the paths of the command line that are read. Some may be empty.
func (in invocation) inputPaths() []string {
	f := in.flags
	varFiles := inventory.Inputs{f.nodeOptions()}.Files()
	return slices.Concat(in.operands, f.values, f.nodes, varFiles, []string{f.config, f.baseline, f.base})
}

// input reads the config, and makes sure that the reports may be written.
func (a *app) input(reports outputs) (run.Input, error) {
	configPath := a.flags.config
	if configPath == "" {
		configPath, _ = config.Find(a.dir)
	}
	settings, err := a.confine(configPath, reports)
	if err != nil {
		return run.Input{}, err
	}
	if err := a.checkConfined(reports); err != nil {
		return run.Input{}, err
	}
	named := slices.Concat(a.inputPaths(), settings.NodeFiles(), []string{configPath, settings.Baseline})
	searched := append([]string{"."}, a.operands...)
	if err := a.checkNoInputIsReplaced(reports, named, searched); err != nil {
		return run.Input{}, err
	}
	return run.Input{
		Dir:          a.dir,
		Context:      a.ctx,
		Load:         a.loaderOptions(),
		Config:       settings,
		Nodes:        lists.Without(a.flags.nodes, ""),
		NodeOptions:  a.flags.nodeOptions(),
		Environments: a.flags.environments,
		Base:         baseInHook(a.flags.base),
		Fetch:        a.flags.fetch,
		Untrusted:    a.flags.untrusted,
		AllowedHosts: a.flags.allowedHosts,
	}, nil
}

func (a *app) loaderOptions() loader.Options {
	return loader.Options{
		Paths:       a.operands,
		Stdin:       a.stdin,
		Exclude:     a.flags.exclude,
		Together:    a.flags.together,
		Values:      a.flags.values,
		Set:         a.flags.set,
		ReleaseName: a.flags.releaseName,
		Namespace:   a.flags.namespace,
		KubeVersion: a.flags.kubeVersion,
		APIVersions: a.flags.apiVersions,
		CacheDir:    a.flags.cacheDir,
		Confinement: &a.confinement,
	}
}

func (a *app) newRenderer(in run.Input) *loader.Renderer {
	if a.flags.noCache {
		return loader.NewRenderer()
	}
	options := in.Load
	options.Dir = string(a.dir)
	return loader.NewCachingRenderer(options)
}

// withInput runs the part of a command that loads and checks. Whatever it
// started has ended, and the terminal is clear, when it returns.
func (a *app) withInput(reports outputs, work func(run.Input) error) error {
	in, err := a.input(reports)
	if err != nil {
		return err
	}
	in.Load.Renderer = a.newRenderer(in)
	defer in.Load.Renderer.Close()
	readsStdin := slices.Contains(slices.Concat(a.operands, a.flags.nodes), standardStream)
	isTyping := readsStdin && isTerminal(a.stdin)
	if isCapableTerminal(a.stderr) && !isTyping {
		progress := startProgress(a.stderr, progressTick)
		defer progress.stop()
		in.Progress = progress.update
	}
	if err := work(in); err != nil {
		return err
	}
	// Work that was cut short must not be reported.
	return a.ctx.Err()
}

// errorIfEmpty returns an error if the input held no object, and nothing else
// says why. It follows the report, which is written all the same.
func errorIfEmpty(findings []finding.Finding, skipped []finding.Skipped) error {
	if len(findings) == 0 && slices.Contains(skipped, finding.Skipped{Reason: report.NothingFound}) {
		return errors.New(report.NothingFound + "; name a folder or file with manifests, a chart or a kustomization")
	}
	return nil
}

// baseInHook is what runs now, given --base. In a hook that pre-commit runs before a push, HEAD already has the
// change, so it stands for what the remote has. That is nothing if the whole history is pushed.
func baseInHook(base string) string {
	from := os.Getenv("PRE_COMMIT_FROM_REF")
	isPush := from != "" || os.Getenv("PRE_COMMIT_REMOTE_NAME") != ""
	if base == "HEAD" && isPush {
		return from
	}
	return base
}
