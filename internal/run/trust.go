package run

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/config"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader"
)

// NothingTrusted is the value of Input.Untrusted for a change that has no base.
const NothingTrusted = "\x00"

// newTrust trusts the sources that the base names. It is nil if the files are the user's own, and no change.
func (w *workspace) newTrust() *loader.Trust {
	revision := cmp.Or(w.Untrusted, w.Base)
	switch revision {
	case "":
		return nil
	case NothingTrusted:
		return &loader.Trust{Hosts: w.AllowedHosts, Names: func(string) (bool, error) { return false, nil }}
	}
	// Most changes name no new source, so the base's lock is asked before the base is loaded.
	openBase := sync.OnceValues(func() (*base, error) { return w.trustedBase(revision) })
	pinnedByBase := sync.OnceValues(func() ([]string, error) {
		b, err := openBase()
		if err != nil {
			return nil, err
		}
		return loader.Pinned(b.Load)
	})
	namedByBase := sync.OnceValues(func() ([]string, error) {
		b, _ := openBase()     // pinnedByBase has reported any error.
		lock, _ := b.ownLock() // Without one, everything is resolved anew.
		fetched, err := b.fetchWithLock(lock)
		return fetched.Names, err
	})
	isTrusted := func(source string) (bool, error) {
		names, err := pinnedByBase()
		if err == nil && !slices.Contains(names, source) {
			names, err = namedByBase()
		}
		return slices.Contains(names, source), err
	}
	return &loader.Trust{Hosts: w.AllowedHosts, Names: isTrusted}
}

// trustedBase is the base without all that a comparison would take from the change: its
// config, its lock, and the links and submodules that it has touched.
func (w *workspace) trustedBase(revision string) (*base, error) {
	difference, err := basefiles.Of(revision, w.given.Load.Paths, w.confinement())
	if err != nil {
		return nil, fmt.Errorf("cannot tell which sources are trusted by %w", err)
	}
	difference.Absent = append(difference.Absent, difference.FromWorkTree...)
	b := w.newBase(difference)
	settings := w.baseConfig(b)
	if settings == w.Config && b.files.Touch(b.files.Abs(w.Config.Path), false) {
		settings = &config.Config{Path: w.Config.Path}
	}
	in := w.given
	// A new folder may name a source that an old one does, so the whole project is asked.
	if !lists.All(in.Load.Paths, b.hasPath) {
		in.Load.Paths = nil
	}
	return b, b.open(in, settings, w.inventories)
}
