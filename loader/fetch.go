package loader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fetch"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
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

// Trust says which sources get the user's logins, and may be at a private address.
type Trust = fetch.Trust

// Fetched says what became of the remote sources.
type Fetched struct {
	Downloaded, AtHand int
	// Failures has a load-error for each source that could not be had.
	Failures []Finding
	// Problems are the other load-errors. What does not load may name further sources.
	Problems []Finding
	// Names tells the sources apart, whatever their versions, as Trust asks for them.
	Names []string
}

// Fetch downloads the remote sources that Load would need into the cache, and
// pins them in the lock.
func Fetch(ctx context.Context, options Options, how FetchOptions) (Fetched, error) {
	files, err := options.files()
	if err != nil {
		return Fetched{}, err
	}
	store, lock := options.store(files)
	if store.Cache == "" {
		return Fetched{}, errors.New("this user has no cache folder; name one with --cache-dir or SCHEDLINT_CACHE")
	}
	cache := cmp.Or(options.CacheDir, fetch.UsualCache())
	if err := errors.Join(
		files.Fence.Exempting(cache).Check(cache),
		files.Fence.Check(cmp.Or(options.Lock, lock)),
	); err != nil {
		return Fetched{}, err
	}
	var fetched Fetched
	var piped []byte
	if options.Stdin != nil && slices.Contains(options.Paths, "-") {
		piped, err = source.ReadAll(options.Stdin)
		if err != nil {
			return fetched, err
		}
	}
	result, err := fetch.Run(ctx, fetch.Options{
		Files: files, Store: store, Lock: lock, Update: how.Update, Progress: how.Progress, Trust: how.Trust,
		Prune: func() bool { return how.Prune && len(fetched.Problems) == 0 },
		Load: func(store remote.Store) ([]remote.Use, error) {
			options.Stdin = bytes.NewReader(piped)
			loaded, err := options.load(files, store)
			fetched.Problems = slices.DeleteFunc(loaded.Problems, func(f Finding) bool {
				return f.Rule != finding.LoadError || f.SharedCause == problem.FetchCause
			})
			return loaded.Uses, err
		},
	})
	fetched.Downloaded = result.Downloaded
	fetched.AtHand = result.AtHand
	fetched.Names = result.Names
	for _, failure := range result.Failures {
		fetched.Failures = append(fetched.Failures, (&trace.Files{FS: files}).Finding(failure))
	}
	return fetched, err
}

// Pinned gives the names of the sources in the lock, as Fetched has them. A broken lock has none.
func Pinned(options Options) (names []string, err error) {
	files, err := options.files()
	if err != nil {
		return nil, err
	}
	_, lock := options.store(files)
	pins, _ := remote.ReadLock(files, lock)
	for key := range pins {
		names = append(names, key.Name())
	}
	return names, nil
}
