// Package loader turns paths into units: the sets of Kubernetes objects that
// are deployed together. It reads plain manifests, renders Helm charts and
// Kustomize overlays, and follows the objects of Flux and Argo CD. Only Fetch
// touches the network.
//
// A load has four stages, each a package under internal: discover finds what there is, sources
// reads or renders it, follow loads what GitOps objects deploy, and units groups the result.
// Before the grouping, excuse sets aside what nothing deploys and is not meant to load as it stands.
// pipeline.go runs them in turn.
package loader

import (
	"context"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Load reads and renders. Broken input is listed in Result.Problems and hides
// nothing else; the error is for options that make no sense.
func Load(options Options) (Result, error) { return LoadContext(context.Background(), options) }

// LoadContext is Load that stops, and returns the context's error, once ctx is canceled. The units
// of a load that has returned do not depend on ctx.
func LoadContext(ctx context.Context, options Options) (Result, error) {
	return loadWith(ctx, options, sources.Table)
}

func loadWith(ctx context.Context, options Options, table []sources.Source) (Result, error) {
	files, err := options.files()
	if err != nil {
		return Result{}, err
	}
	store := options.store(files)
	var brokenLock *problem.Problem
	store.Pins, brokenLock = remote.ReadLock(files, options.lockPath(files))
	result, err := runPipeline(ctx, options, files, store, table)
	if err == nil && brokenLock != nil {
		result.Problems = append(result.Problems, findingOf(files, brokenLock))
	}
	return result, err
}

func findingOf(files disk.FS, failure *problem.Problem) finding.Finding {
	return (&trace.Files{FS: files}).Finding(failure)
}
