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
}

// Result says what became of the sources.
type Result struct {
	// Downloaded and AtHand count sources.
	Downloaded, AtHand int
	Failures           []*problem.Problem
}

// Run fetches until what has arrived names nothing new.
func Run(ctx context.Context, options Options) (Result, error) {
	var result Result
	store := options.Store
	pins, broken := remote.ReadLock(options.Files, options.Lock)
	if broken != nil && !options.Update {
		return Result{Failures: []*problem.Problem{broken}}, nil
	}
	if store.Pins = pins; options.Update {
		store.Pins = remote.Lock{}
	}
	client := newClient(store)
	client.dropDamaged()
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
		if !result.download(ctx, client, missing, options.Progress) {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	maps.DeleteFunc(store.Pins, func(key remote.Key, _ remote.Pin) bool { return !seen[key] })
	return result, saveLock(ctx, options, store.Pins, len(result.Failures) == 0 && options.Prune())
}

// download pins what arrives in the client's store, and reports whether anything did.
func (r *Result) download(ctx context.Context, c *client, uses []remote.Use, progress func(done, total int)) (arrived bool) {
	got, errs := make([]remote.Lock, len(uses)), make([]error, len(uses))
	parallel.AtMost(sideBySide, len(uses), progress, func(i int) { got[i], errs[i] = c.get(ctx, uses[i].Source) })
	for i, use := range uses {
		if errs[i] != nil {
			r.Failures = append(r.Failures, problem.At(use.File, use.Line, "cannot fetch %s: %s", use.Source, describe(errs[i])).Fix("%s", remedyFor(use.Source, errs[i])))
			continue
		}
		maps.Copy(c.store.Pins, got[i])
		r.Downloaded, arrived = r.Downloaded+1, true
	}
	return arrived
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
	if maps.Copy(lock, pins); broken == nil && maps.Equal(lock, before) {
		return nil
	}
	return atomicfile.WriteBytes(options.Lock, lock.Text())
}
