package loader

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// MayDiffer reports whether Load could give anything else without the Replace and Absent of its
// options. It renders nothing, and errs toward true.
func MayDiffer(ctx context.Context, options Options) bool {
	edited, err := options.files()
	if err != nil {
		return true
	}
	actual := disk.New(edited.Confinement, nil)
	changed := edited.Paths()
	// A generator of Argo CD may make an application of each folder.
	movesFolder := func(file string) bool {
		return !edited.HasFiles(filepath.Dir(file)) || !actual.HasFiles(filepath.Dir(file))
	}
	isNamed := func(path string) bool { return slices.Contains(changed, actual.Abs(path)) }
	if slices.ContainsFunc(changed, movesFolder) ||
		slices.ContainsFunc(slices.Concat(options.Paths, options.Values), isNamed) {
		return true
	}
	shared := sources.Options{Table: sources.Table, Files: actual, Remotes: options.store(actual)}
	loader, err := sources.NewLoader(ctx, shared)
	top, isInRepository := actual.Repository(actual.Base)
	return err != nil || !isInRepository || loader.Finder.MayRead(top, changed)
}
