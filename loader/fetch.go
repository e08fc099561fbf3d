package loader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fetch"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// FetchOptions say what to do with the lock.
type FetchOptions struct {
	// Update resolves every version range and branch again.
	Update bool
	// Prune drops the pins that nothing uses, unless some input does not load.
	Prune bool
	// Progress, if set, is told of each download that is done.
	Progress func(done, total int)
	// Trust is for a change that anyone may have written. If it is nil, every source gets
	// the user's logins, and may be at any address.
	Trust *Trust
}

// Fetched says what became of the remote sources.
type Fetched struct {
	Downloaded, AtHand int
	// Failures has a load-error for each source that could not be had.
	Failures []finding.Finding
	// Problems are the other load-errors. What does not load may name further sources.
	Problems []finding.Finding
	// Names tells the sources apart, whatever their versions, as Trust asks for them.
	Names []string
	// Environments are those of Result.
	Environments []string
}

// Fetch downloads the remote sources that Load would need into the cache, and
// pins them in the lock.
func Fetch(ctx context.Context, options Options, how FetchOptions) (Fetched, error) {
	files, err := options.files()
	if err != nil {
		return Fetched{}, err
	}
	if err := options.checkWritable(files); err != nil {
		return Fetched{}, err
	}
	// Each round of downloads loads the input again, so standard input is kept.
	var stdin []byte
	if options.Stdin != nil && slices.Contains(options.Paths, "-") {
		stdin, err = source.ReadAll(options.Stdin)
		if err != nil {
			return Fetched{}, err
		}
	}

	var fetched Fetched
	listUses := func(store remote.Store) ([]remote.Use, error) {
		options.Stdin = bytes.NewReader(stdin)
		loaded, err := runPipeline(ctx, options, files, store, sources.Table)
		fetched.Problems = lists.Filter(loaded.Problems, outlastsFetching)
		fetched.Environments = loaded.Environments
		return loaded.uses, err
	}
	result, err := fetch.Run(ctx, fetch.Options{
		Files:    files,
		Store:    options.store(files),
		Lock:     options.lockPath(files),
		Load:     listUses,
		Update:   how.Update,
		Prune:    func() bool { return how.Prune && len(fetched.Problems) == 0 },
		Progress: how.Progress,
		Trust:    how.Trust,
	})
	fetched.Downloaded = result.Downloaded
	fetched.AtHand = result.AtHand
	fetched.Names = result.Names
	for _, failure := range result.Failures {
		fetched.Failures = append(fetched.Failures, findingOf(files, failure))
	}
	return fetched, err
}

// checkWritable refuses a cache or a lock that a link leads out of the confinement.
func (o Options) checkWritable(files disk.FS) error {
	cache := o.cacheDir()
	if cache == "" {
		return errors.New("this user has no cache folder; name one with --cache-dir or SCHEDLINT_CACHE")
	}
	lock := cmp.Or(o.Lock, o.lockPath(files))
	return errors.Join(files.Confinement.Exempting(cache).Check(cache), files.Confinement.Check(lock))
}

// outlastsFetching reports whether a finding is a load-error that no download would cure.
func outlastsFetching(f finding.Finding) bool {
	return f.Rule == finding.LoadError && f.SharedCause != problem.FetchCause
}

// Pinned gives the names of the sources in the lock, as Fetched has them. A broken lock has none.
func Pinned(options Options) (names []string, err error) {
	files, err := options.files()
	if err != nil {
		return nil, err
	}
	pins, _ := remote.ReadLock(files, options.lockPath(files))
	for key := range pins {
		names = append(names, key.Name())
	}
	return names, nil
}
