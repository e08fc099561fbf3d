// Package fetch downloads remote sources into the cache, and pins them in the
// lock. It is the only package that uses the network.
//
// Run loads the repository, downloads what is missing, and repeats, since a
// download may name further sources. A client gets each source by its protocol:
// git.go, registry.go, index.go for Helm repositories, or http.go. It is checked
// before it enters the cache (cache.go). A source that only an untrusted change
// names goes to a client that has no logins and reaches only public addresses
// (trust.go, public.go).
package fetch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Options say what to fetch, and where to.
type Options struct {
	Files disk.FS
	// Store has the cache and the mappings; its pins are read from Lock.
	Store remote.Store
	Lock  string
	// Load lists the sources that the repository names, as far as it can be loaded with the store.
	Load func(remote.Store) ([]remote.Use, error)
	// Update resolves every source again.
	Update bool
	// Prune says whether to drop the pins that nothing uses. It is asked once everything has been loaded.
	Prune    func() bool
	Progress func(done, total int)
	// Trust is nil if every source is trusted.
	Trust *Trust
}

// Result says what became of the sources.
type Result struct {
	// Downloaded counts the sources that arrived, and AtHand those that were mapped or cached already.
	Downloaded, AtHand int
	Failures           []*problem.Problem
	// Names has each source that was asked for, as remote.Key.Name gives it.
	Names []string
}

// Run fetches until what has arrived names nothing new.
func Run(ctx context.Context, options Options) (Result, error) {
	pins, unreadable := remote.ReadLock(options.Files, options.Lock)
	if unreadable != nil && !options.Update {
		return Result{Failures: []*problem.Problem{unreadable}}, nil
	}
	if options.Update {
		pins = remote.Lock{}
	}
	store := options.Store
	store.Pins = pins
	f := fetcher{options: options, store: store, clients: newClients(store, options.Trust), seen: map[remote.Key]bool{}}
	f.clients.trusted.dropDamaged()
	removeAbandonedScratch(store.Cache)
	if err := f.fetchAll(ctx); err != nil {
		return f.result, err
	}
	for key := range f.seen {
		f.result.Names = append(f.result.Names, key.Name())
	}
	if err := ctx.Err(); err != nil {
		return f.result, err
	}
	maps.DeleteFunc(pins, func(key remote.Key, _ remote.Pin) bool { return !f.seen[key] })
	prune := len(f.result.Failures) == 0 && options.Prune()
	return f.result, saveLock(ctx, options, pins, prune)
}

// fetcher is the state of one Run.
type fetcher struct {
	options Options
	// store shares its pins with the clients, and gains one for each source that arrives.
	store   remote.Store
	clients clients
	// seen holds the sources that have been named so far.
	seen   map[remote.Key]bool
	result Result
}

func (f *fetcher) fetchAll(ctx context.Context) error {
	for {
		uses, err := f.options.Load(f.store)
		if err != nil {
			return err
		}
		before := f.result.Downloaded
		if err := f.download(ctx, f.newlyMissing(uses)); err != nil {
			return err
		}
		if f.result.Downloaded == before {
			return nil
		}
	}
}

// newlyMissing marks the sources as seen, and returns those of the new ones that must be downloaded.
func (f *fetcher) newlyMissing(uses []remote.Use) (missing []remote.Use) {
	for _, use := range uses {
		if f.seen[use.Key()] {
			continue
		}
		f.seen[use.Key()] = true
		if use.Path == "" {
			missing = append(missing, use)
		} else {
			f.result.AtHand++
		}
	}
	return missing
}

// download gets sources in parallel. A failure of one goes into the result, and is no error.
func (f *fetcher) download(ctx context.Context, uses []remote.Use) error {
	chosen := make([]*client, len(uses))
	for i, use := range uses {
		client, err := f.clients.choose(use.Source)
		if err != nil {
			return err
		}
		chosen[i] = client
	}
	pins := make([]remote.Lock, len(uses))
	errs := make([]error, len(uses))
	get := func(i int) { pins[i], errs[i] = chosen[i].get(ctx, uses[i].Source) }
	parallel.AtMost(parallelDownloads, len(uses), f.options.Progress, get)
	for i, use := range uses {
		if errs[i] != nil {
			f.result.Failures = append(f.result.Failures, chosen[i].failure(use, errs[i]))
			continue
		}
		maps.Copy(f.store.Pins, pins[i])
		f.result.Downloaded++
	}
	return nil
}

// saveLock reads the lock again before it adds to it, since another fetch may have written it meanwhile.
func saveLock(ctx context.Context, options Options, pins remote.Lock, prune bool) error {
	if len(pins) == 0 && !options.Files.Exists(options.Lock) {
		return nil
	}
	if err := os.MkdirAll(options.Store.Cache, 0o755); err != nil {
		return err
	}
	const retryDelay = 20 * time.Millisecond
	mutex := flock.New(filepath.Join(options.Store.Cache, "writing.lock"))
	if _, err := mutex.TryLockContext(ctx, retryDelay); err != nil {
		return fmt.Errorf("cannot lock the cache: %w", err)
	}
	defer mutex.Close()
	before, unreadable := remote.ReadLock(options.Files, options.Lock)
	lock := maps.Clone(before)
	if prune {
		clear(lock)
	}
	maps.Copy(lock, pins)
	if unreadable == nil && maps.Equal(lock, before) {
		return nil
	}
	return atomicfile.WriteBytes(options.Lock, lock.Text())
}
