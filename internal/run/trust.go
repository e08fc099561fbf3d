package run

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/config"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/loader"
)

// NothingTrusted is the value of Input.Untrusted for a change that has no base.
const NothingTrusted = "\x00"

// newTrust is nil if the files are the user's own, and no change.
func (w *workspace) newTrust() *loader.Trust {
	revision := cmp.Or(w.Untrusted, w.Base)
	switch revision {
	case "":
		return nil
	case NothingTrusted:
		return &loader.Trust{Hosts: w.AllowedHosts, Names: func(string) (bool, error) { return false, nil }}
	}
	// Each step costs more than the last, and most changes name no new source.
	trusted := sync.OnceValues(func() (*base, error) { return w.trustedBase(revision) })
	pinned := sync.OnceValues(func() ([]string, error) {
		b, err := trusted()
		if err != nil {
			return nil, err
		}
		return loader.Pinned(b.Load)
	})
	named := sync.OnceValues(func() (loader.Fetched, error) {
		b, _ := trusted()                                 // It has served pinned.
		lock, _ := b.files.Read(b.files.Abs(b.Load.Lock)) // Without one, everything is resolved anew.
		return b.fetch(lock)
	})
	return &loader.Trust{Hosts: w.AllowedHosts, Names: func(source string) (bool, error) {
		if names, err := pinned(); err != nil || slices.Contains(names, source) {
			return err == nil, err
		}
		fetched, err := named()
		return slices.Contains(fetched.Names, source), err
	}}
}

// trustedBase is the base without all that a comparison would take from the change: its
// config, its lock, and the links and submodules that it has touched.
func (w *workspace) trustedBase(revision string) (*base, error) {
	difference, err := basefiles.Of(revision, w.given.Load.Paths, w.fence())
	if err != nil {
		return nil, fmt.Errorf("cannot tell which sources are trusted by %w", err)
	}
	difference.Absent = append(difference.Absent, difference.Borrowed...)
	b, err := w.newBase(difference)
	if err != nil {
		return nil, err
	}
	settings := w.baseConfig(b)
	if settings == w.Config && b.files.Touch(b.files.Abs(w.Config.Path), false) {
		settings = &config.Config{Path: w.Config.Path}
	}
	whole := *w
	// A new folder may name what an old one does.
	if slices.ContainsFunc(w.given.Load.Paths, b.lacks) {
		whole.given.Load.Paths = nil
	}
	return b, b.open(&whole, settings)
}
