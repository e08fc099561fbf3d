package run

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader"
)

// base is the input as it was before the change.
type base struct {
	*workspace
	difference basefiles.Difference
	files      disk.FS
	pairing
}

// findBase comes before the loading, so that a wrong revision is told at once.
func (w *workspace) findBase() (*base, error) {
	if slices.Contains(w.Load.Paths, "-") {
		return nil, errors.New("--base compares files, and standard input has no base; write the manifests to a folder")
	}
	difference, err := basefiles.Of(w.Base, w.given.Load.Paths, w.fence())
	if err != nil {
		return nil, fmt.Errorf("--base %w", err)
	}
	if difference.Folder != "" {
		w.Load.Exclude = append(w.Load.Exclude, config.LiteralGlob(difference.Folder))
	}
	if w.Load.Renderer != nil {
		w.Load.Renderer.Remember()
	}
	return w.newBase(difference)
}

func (w *workspace) newBase(difference basefiles.Difference) (*base, error) {
	files, err := disk.New(difference.Replace, difference.Absent...)
	files.Fence = w.fence()
	return &base{difference: difference, files: files}, err
}

func (b *base) lacks(path string) bool { return !b.files.Exists(b.files.Abs(path)) }

// open prepares to read the base with its own inventories. It leaves out the paths,
// values files and environments that the change has brought.
func (b *base) open(w *workspace, settings *config.Config) (err error) {
	in := w.given
	in.Base = ""
	in.Config = settings
	in.Load.Replace = b.difference.Replace
	in.Load.Absent = b.difference.Absent
	in.Load.Paths = slices.DeleteFunc(slices.Clone(in.Load.Paths), b.lacks)
	in.Load.Values = slices.DeleteFunc(slices.Clone(in.Load.Values), b.lacks)
	in.Environments = slices.DeleteFunc(
		slices.Clone(in.Environments),
		func(name string) bool { return in.Config.CheckEnvironment(name) != nil },
	)
	inventories := maps.Clone(w.inventories)
	maps.DeleteFunc(inventories, func(path string, _ *loader.Inventory) bool {
		_, edited := b.files.Replace[b.files.Abs(path)]
		return edited
	})
	b.workspace, err = prepareWith(in, inventories)
	return err
}

// loadBase reads the base with its own config and lock.
func (w *workspace) loadBase() (err error) {
	b := w.base
	settings := w.baseConfig(b)
	if err := b.open(w, settings); err != nil {
		return err
	}
	// What the change excludes still runs, so it must not count as removed.
	for _, glob := range w.Config.Exclude {
		if !slices.Contains(settings.Exclude, glob) {
			b.Load.Exclude = append(b.Load.Exclude, glob)
			w.remarks = append(
				w.remarks,
				fmt.Sprintf("the change excludes %s, so that is not checked", b.files.Show(glob)),
			)
		}
	}
	allNew := len(b.given.Load.Paths) == 0 && len(w.given.Load.Paths) > 0 ||
		len(b.Environments) == 0 && len(w.Environments) > 0
	if w.Fetch && !allNew {
		lock, lockErr := b.files.Read(b.files.Abs(b.Load.Lock))
		if lockErr != nil {
			lock, _ = b.files.Fence.ReadFile(b.Load.Lock) // Without any lock, everything is resolved anew.
		}
		b.trust = w.trust
		_, err = b.fetch(lock)
	}
	if err == nil && !allNew {
		b.loaded, err = b.read(b.Load.Replace, w.progress("Rendering the base"))
	}
	b.pair(w)
	w.remarks = append(w.remarks, b.unread(w.problems())...)
	return err
}

// baseConfig is the work tree's own, if the change does not touch that.
func (w *workspace) baseConfig(b *base) *config.Config {
	files, path := b.files, w.Config.Path
	if path == "" {
		path = config.FileName
	}
	data, edited := files.Replace[files.Abs(path)]
	if !edited {
		// A config that the change brings says how to read the base too.
		return w.Config
	}
	settings, err := config.Parse(path, data, RuleIDs())
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		w.remarks = union(
			w.remarks,
			[]string{"the config of the base does not load, so today's was used for it: " + reason},
		)
		return w.Config
	}
	return settings
}

// fetch gets the base's sources by a copy of a lock, and leaves the work tree's alone.
func (b *base) fetch(pins []byte) (fetched loader.Fetched, err error) {
	folder, err := os.MkdirTemp("", "schedlint-")
	if err != nil {
		return fetched, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	lock := b.Load.Lock
	scratch := filepath.Join(folder, LockFile)
	if len(pins) > 0 {
		if err := os.WriteFile(scratch, pins, 0o600); err != nil {
			return fetched, err
		}
	}
	b.Load.Lock, b.Load.Fence = scratch, new(b.fence().Exempting(folder))
	fetched, err = b.workspace.fetch(false)
	if data, readErr := os.ReadFile(scratch); readErr == nil {
		b.Load.Replace[b.files.Abs(lock)] = data
		b.Load.Absent = slices.DeleteFunc(
			slices.Clone(b.Load.Absent),
			func(path string) bool { return path == b.files.Abs(lock) },
		)
	}
	b.Load.Lock = lock
	return fetched, err
}

// unread words the failures to load that only the base has.
func (b *base) unread(now []finding.Finding) (remarks []string) {
	own := slices.DeleteFunc(b.problems(), func(f finding.Finding) bool {
		return !isLoadError(f) ||
			slices.ContainsFunc(now, func(other finding.Finding) bool { return keyOf(other) == keyOf(f) })
	})
	for _, f := range byCause(fold(own)) {
		remarks = append(
			remarks,
			fmt.Sprintf(
				"the base does not load at %s, so what that deploys counts as new: %s",
				f.Location.Path,
				f.Message,
			),
		)
	}
	return remarks
}
