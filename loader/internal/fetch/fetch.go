// Package fetch downloads remote sources into the cache, and pins them in the
// lock. It is the only package that uses the network.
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

// sideBySide is how many downloads run at once.
const sideBySide = 8

// Options say what to fetch, and where to.
type Options struct {
	Files disk.FS
	// Store has the cache and the mappings; its pins are read from Lock.
	Store remote.Store
	Lock  string
	// Load lists the sources that are named, given those that are at hand.
	Load func(remote.Store) ([]remote.Use, error)
	// Update resolves every source again. Prune drops the pins that nothing uses,
	// if it returns true once everything has been loaded.
	Update   bool
	Prune    func() bool
	Progress func(done, total int)
	// Trust is nil if every source is trusted.
	Trust *Trust
}

// Result says what became of the sources.
type Result struct {
	// Downloaded and AtHand count sources.
	Downloaded, AtHand int
	Failures           []*problem.Problem
	// Names has each source that was asked for, as remote.Key.Name gives it.
	Names []string
}

// Run fetches until what has arrived names nothing new.
func Run(ctx context.Context, options Options) (Result, error) {
	var result Result
	store := options.Store
	pins, broken := remote.ReadLock(options.Files, options.Lock)
	if broken != nil && !options.Update {
		return Result{Failures: []*problem.Problem{broken}}, nil
	}
	store.Pins = pins
	if options.Update {
		store.Pins = remote.Lock{}
	}
	clients := newClients(store, options.Trust)
	clients.own.dropDamaged()
	seen := map[remote.Key]bool{}
	for {
		uses, err := options.Load(store)
		if err != nil {
			return result, err
		}
		var missing []remote.Use
		for _, use := range uses {
			if !seen[use.Key()] && use.Path == "" {
				missing = append(missing, use)
			} else if !seen[use.Key()] {
				result.AtHand++
			}
			seen[use.Key()] = true
		}
		arrived, err := result.download(ctx, clients, missing, options.Progress)
		if err != nil {
			return result, err
		}
		if !arrived {
			break
		}
	}
	for key := range seen {
		result.Names = append(result.Names, key.Name())
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	maps.DeleteFunc(store.Pins, func(key remote.Key, _ remote.Pin) bool { return !seen[key] })
	return result, saveLock(ctx, options, store.Pins, len(result.Failures) == 0 && options.Prune())
}

// download pins what arrives in the clients' store, and reports whether anything did.
func (r *Result) download(
	ctx context.Context,
	c clients,
	uses []remote.Use,
	progress func(done, total int),
) (arrived bool, err error) {
	chosen := make([]*client, len(uses))
	for i, use := range uses {
		chosen[i], err = c.choose(use.Source)
		if err != nil {
			return false, err
		}
	}
	got := make([]remote.Lock, len(uses))
	errs := make([]error, len(uses))
	parallel.AtMost(
		sideBySide,
		len(uses),
		progress,
		func(i int) { got[i], errs[i] = chosen[i].get(ctx, uses[i].Source) },
	)
	for i, use := range uses {
		if errs[i] != nil {
			r.Failures = append(r.Failures, chosen[i].failure(use, errs[i]))
			continue
		}
		maps.Copy(c.own.store.Pins, got[i])
		r.Downloaded, arrived = r.Downloaded+1, true
	}
	return arrived, nil
}

// saveLock adds to the lock as it is now, since another fetch may have written it.
func saveLock(ctx context.Context, options Options, pins remote.Lock, prune bool) error {
	if len(pins) == 0 && !options.Files.Exists(options.Lock) {
		return nil
	}
	if err := os.MkdirAll(options.Store.Cache, 0o755); err != nil {
		return err
	}
	turn := flock.New(filepath.Join(options.Store.Cache, "writing.lock"))
	if _, err := turn.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock the cache: %w", err)
	}
	defer turn.Close()
	before, broken := remote.ReadLock(options.Files, options.Lock)
	lock := maps.Clone(before)
	if prune {
		clear(lock)
	}
	maps.Copy(lock, pins)
	if broken == nil && maps.Equal(lock, before) {
		return nil
	}
	return atomicfile.WriteBytes(options.Lock, lock.Text())
}
